#include <lafem/arch/copy.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/global/split_algebra.hpp>
#include <lafem/multigrid/aggregation.hpp>
#include <lafem/multigrid/coarsening.hpp>
#include <lafem/precond/composition.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail {
namespace {

/// A real matrix may serve a complex level, but a real function cannot.
void check_field(const Operator& given, const SurveyedMatrix& a, bool has_entries) {
  common_device("multigrid", a.context, given.context);
  const bool is_complex = is_complex_format(a.inverse_diagonal.format);
  if (is_complex_format(given.format) && !is_complex)
    fail("multigrid: a transfer or a level's operator is complex, and the matrix is real");
  if (!is_complex_format(given.format) && is_complex && !has_entries)
    fail("multigrid: a matrix-free transfer or level's operator is real, and the matrix is complex");
}

SplitCsr entries_of_transfer(const Operator& transfer, const SurveyedMatrix& a) {
  check_field(transfer, a, true);
  const std::optional<SplitCsr> entries = split_entries(transfer);
  if (!entries || !a.has_entries())
    fail("multigrid: {} is matrix-free, and Galerkin products need its entries; give the levels' operators",
         entries ? "a level" : "a transfer");
  return entries->changed([&](const CsrStorage& part) {
    CsrStorage copy = part.with_values(a.inverse_diagonal.format);
    arch::copy(part.context, copy.value_view(), part.value_view());
    return copy;
  });
}

/// The user has given the coarse level's matrix too.
class GivenTransfer final : public Transfer {
 public:
  GivenTransfer(const SurveyedMatrix& fine, const SharedOperator& p, const SharedOperator& r,
                SharedOperator coarse, double scale)
      : p_(working(p, fine)), r_(working(r, fine)), coarse_(std::move(coarse)), scale_(scale) {}

  SharedOperator prolongation(Precision precision) override { return p_.in(precision); }
  SharedOperator restriction(Precision precision) override { return r_.in(precision); }

  std::shared_ptr<SurveyedMatrix> coarse_level(SurveyedMatrix& fine) override {
    return std::make_shared<SurveyedMatrix>(working(coarse_, fine, scale_));
  }
  void refresh(SurveyedMatrix& coarse, SurveyedMatrix& fine) override {
    coarse.set_values(working(coarse_, fine, scale_));
  }

 private:
  static WorkingMatrix working(const SharedOperator& a, const SurveyedMatrix& fine, double factor = 1) {
    check_field(*a, fine, true);
    WorkingMatrix matrix = WorkingMatrix::of(a, fine.inverse_diagonal.format, factor);
    check_field(*a, fine, matrix.has_entries());
    return matrix;
  }

  WorkingMatrix p_;
  WorkingMatrix r_;
  SharedOperator coarse_;
  double scale_;
};

class GivenLevels final : public Coarsening {
 public:
  GivenLevels(const MultigridOptions& options, const MatrixTraits& traits)
      : options_(options), traits_(traits) {}

  std::unique_ptr<Transfer> coarsen(SurveyedMatrix& a, int level, Precision /*precision*/) override {
    if (level >= std::ssize(options_.prolongations)) return nullptr;
    traits_.announce(fmt::format("forming multigrid level {}", level + 1));
    const SharedOperator& p = Containers::body(options_.prolongations[level]);
    const SharedOperator r =
        options_.restrictions.empty() ? nullptr : Containers::body(options_.restrictions[level]);
    if (options_.operators.empty()) return galerkin_transfer(a, *p, r.get(), traits_.noise());
    return std::make_unique<GivenTransfer>(a, p, r ? r : transpose_of(p, true),
                                           Containers::body(options_.operators[level]), traits_.scale);
  }

 private:
  const MultigridOptions& options_;
  MatrixTraits traits_;
};

class SmoothedAggregation final : public Coarsening {
 public:
  SmoothedAggregation(const SolveOptions& options, const MatrixTraits& traits, FinestLevel& finest,
                      bool may_narrow)
      : options_(options), traits_(traits), finest_(finest), may_narrow_(may_narrow) {}

  std::unique_ptr<Transfer> coarsen(SurveyedMatrix& a, int level, Precision precision) override {
    if (a.rows() <= options_.multigrid.coarse_rows || !a.has_entries()) return nullptr;
    traits_.announce(fmt::format("coarsening multigrid level {}, of {} rows", level, a.rows()));
    const SplitBlocks& fine = a.matrix.stored();
    const Modes modes = modes_ ? std::move(*modes_) : first_modes(fine, level);
    modes_.reset();
    const JacobiStep step = level == 0 ? finest_.jacobi_step(precision)
                                       : JacobiStep{a.largest_eigenvalue(traits_.hermitian, precision)};
    // A CPU multiplies by the transfers as they are, and so needs no second copy of them.
    const bool narrows = may_narrow_ && fine.context.backend() == Backend::generic;
    const Format values = vectors_in(narrows ? precision : Precision::full, fine.own.format);
    release_temporaries(fine.own.blocks);
    std::optional<Aggregated> made = aggregate(a, step, modes, options_.multigrid.strength, values);
    if (!made) return nullptr;
    release_temporaries(fine.own.blocks);
    modes_ = std::move(made->coarse_modes);
    if (made->nodes)
      return GalerkinTransfer::of_nodes(fine, made->prolongation, *made->nodes, traits_.noise());
    return std::make_unique<GalerkinTransfer>(fine, made->prolongation, std::nullopt, traits_.noise());
  }

 private:
  /// Below levels of the user's, the unknowns are taken to come node by node if their number allows it.
  Modes first_modes(const SplitBlocks& matrix, int level) const {
    const BlockMatrix& a = matrix.own;
    const bool fits =
        traits_.nodes.are_adjacent() ? on_all(matrix.context, a.rows % traits_.nodes.size == 0) : level == 0;
    const Nodes nodes = fits ? traits_.nodes : Nodes{};
    if (std::optional<Modes> given = Modes::given(matrix, nodes, options_, traits_.users_order))
      return *given;
    return level == 0 && fits ? finest_.modes() : Modes::constant(a.context, a.rows, nodes, a.format);
  }

  const SolveOptions& options_;
  MatrixTraits traits_;
  FinestLevel& finest_;
  bool may_narrow_;
  std::optional<Modes> modes_;  // of the next level
};

}  // namespace

std::unique_ptr<Coarsening> given_levels(const MultigridOptions& options, const MatrixTraits& traits) {
  return std::make_unique<GivenLevels>(options, traits);
}

std::unique_ptr<Coarsening> smoothed_aggregation(const SolveOptions& options, const MatrixTraits& traits,
                                                 FinestLevel& finest, bool may_narrow) {
  return std::make_unique<SmoothedAggregation>(options, traits, finest, may_narrow);
}

std::unique_ptr<Transfer> galerkin_transfer(const SurveyedMatrix& a, const Operator& prolongation,
                                            const Operator* restriction, double noise) {
  const LocalTransfer p = as_prolongation(entries_of_transfer(prolongation, a));
  return std::make_unique<GalerkinTransfer>(
      a.matrix.split(), p,
      restriction != nullptr ? std::optional(as_restriction(entries_of_transfer(*restriction, a)))
                             : std::nullopt,
      noise);
}

}  // namespace lafem::detail
