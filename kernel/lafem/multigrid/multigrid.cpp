// The public multigrid cycle, and the user's parts in it.
#include <lafem/container/containers.hpp>
#include <lafem/global/split_algebra.hpp>
#include <lafem/multigrid/multigrid.hpp>
#include <lafem/multigrid/multigrid_setup.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/precond/composition.hpp>
#include <lafem/precond/part_operator.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {
namespace detail {
namespace {

/// A level's matrix as the user knows it: without the scale, and in the user's format.
SharedOperator users_matrix(SurveyedMatrix& a, const MatrixTraits& traits) {
  if (!a.has_entries()) return scaled(a.matrix.in(Precision::full), {1 / traits.scale, 0});
  const SplitCsr& level = a.matrix.split();
  return std::make_shared<SplitOperator>(
      (traits.scale == 1 ? level : scaled_copy(level, {1 / traits.scale, 0})).in_format(traits.format));
}

template <class T>
class OwnCoarsening final : public Coarsening {
 public:
  using Function = decltype(precond::MultigridParts<T>::coarsening);

  OwnCoarsening(Function function, const MatrixTraits& traits, Index coarse_rows)
      : function_(std::move(function)), traits_(traits), coarse_rows_(coarse_rows) {}

  std::unique_ptr<Transfer> coarsen(SurveyedMatrix& a, int level, Precision /*precision*/) override {
    if (a.rows() <= coarse_rows_) return nullptr;
    const auto transfers = function_(Containers::linear_operator<T>(users_matrix(a, traits_)), level);
    if (!transfers) return nullptr;
    const Operator& p = body_of(transfers->prolongation);
    const Operator* const r = transfers->restriction ? &body_of(*transfers->restriction) : nullptr;
    check_transfers(level, a.inverse_diagonal.size, p, r);
    if (const Index coarse = total(a.context, p.columns); coarse == 0 || coarse >= a.rows())
      fail("multigrid: the coarsening takes level {} from {} rows to {}", level, a.rows(), coarse);
    return galerkin_transfer(a, p, r, traits_.noise());
  }

 private:
  Function function_;
  MatrixTraits traits_;
  Index coarse_rows_;
};

/// A smoother or a coarse solver that a function of the user's makes.
class OwnSetup final : public Setup {
 public:
  using Make = std::function<SharedOperator(const SharedOperator& a)>;

  OwnSetup(std::shared_ptr<SurveyedMatrix> a, const MatrixTraits& traits, Make make)
      : a_(std::move(a)), traits_(traits), make_(std::move(make)) {}

  Inverse inverse(const LevelPrecisions& precisions) override {
    if (!m_) m_ = make_(matrix_ = users_matrix(*a_, traits_));
    common_device("multigrid", a_->context, m_->context);
    if (m_->rows != matrix_->rows || m_->columns != matrix_->rows)
      fail("multigrid: a level has {} rows, and its smoother or coarse solver is {} x {}", matrix_->rows,
           m_->rows, m_->columns);
    return users_inverse(m_, 1 / traits_.scale, vectors_in(precisions.usual, wide_format(traits_.format)));
  }

  void refresh() override {
    const auto* const part = dynamic_cast<const PartOperator*>(m_.get());
    if (part != nullptr && part->is_made_from(*matrix_)) part->refresh(matrix_ = users_matrix(*a_, traits_));
    else m_ = nullptr;
  }

 private:
  std::shared_ptr<SurveyedMatrix> a_;
  const MatrixTraits& traits_;
  Make make_;
  SharedOperator matrix_;
  SharedOperator m_;
};

template <class T, class Function>
OwnParts::MakeSetup setups_by(const Function& function) {
  return [function](std::shared_ptr<SurveyedMatrix> a, const MatrixTraits& traits, int level) {
    return std::make_unique<OwnSetup>(std::move(a), traits, [function, level](const SharedOperator& matrix) {
      return SharedOperator(Containers::body(function(Containers::linear_operator<T>(matrix), level)));
    });
  };
}

template <class T>
OwnParts untyped(const precond::MultigridParts<T>& parts, Index coarse_rows) {
  OwnParts own;
  if (parts.coarsening)
    own.coarsening = [function = parts.coarsening, coarse_rows](const MatrixTraits& traits) {
      return std::make_unique<OwnCoarsening<T>>(function, traits, coarse_rows);
    };
  if (parts.smoother) own.smoother = setups_by<T>(parts.smoother);
  if (parts.coarse_solver)
    own.coarse_solver = setups_by<T>(
        [function = parts.coarse_solver](const LinearOperator<T>& a, int /*level*/) { return function(a); });
  return own;
}

}  // namespace
}  // namespace detail

template <detail::ArithmeticEntry T>
precond::Part<T> precond::multigrid(const LinearOperator<T>& a, const SolveOptions& options,
                                    const MultigridParts<std::type_identity_t<T>>& parts) {
  using namespace detail;
  const auto make = [own = untyped(parts, options.multigrid.coarse_rows)](const ScaledMatrix& matrix,
                                                                          const SolveOptions& settings) {
    return make_multigrid_setup(matrix.working, matrix, settings, own);
  };
  return Containers::around<Part<T>>(
      PartOperator::make(Containers::body(a), options, Preconditioner::multigrid,
                         {.make_setup = make,
                          .has_own_coarse_solver = bool(parts.coarse_solver),
                          .has_own_parts = parts.coarsening || parts.smoother || parts.coarse_solver}));
}

#define LAFEM_INSTANTIATE_MULTIGRID(T)                                                        \
  template precond::Part<T> precond::multigrid(const LinearOperator<T>&, const SolveOptions&, \
                                               const MultigridParts<T>&);
LAFEM_INSTANTIATE_MULTIGRID(float)
LAFEM_INSTANTIATE_MULTIGRID(double)
LAFEM_INSTANTIATE_MULTIGRID(std::complex<float>)
LAFEM_INSTANTIATE_MULTIGRID(std::complex<double>)

}  // namespace lafem
