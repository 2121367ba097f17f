#include <lafem/precond/adapters.hpp>
#include <lafem/precond/direct/direct_setup.hpp>
#include <lafem/precond/incomplete_lu.hpp>
#include <lafem/precond/jacobi.hpp>
#include <lafem/precond/setup.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lafem::detail {
namespace {

/// A preconditioner that each rank makes alone, from its own rows. If one cannot, all throw its Unusable.
Inverse on_own_block(const SplitCsr& a, const std::function<Inverse()>& make) {
  Inverse m;
  Unusable fault{SolveStatus::converged, 0, ""};
  try {
    m = make();
  } catch (const Unusable& own) {
    fault = own;
  }
  const std::vector<SolveStatus> all = all_gather(a.context, fault.status);
  const auto first =
      std::ranges::find_if(all, [](SolveStatus status) { return status != SolveStatus::converged; });
  if (first == all.end()) return m;
  const auto rank = static_cast<int>(first - all.begin());
  broadcast_all(a.context, fault.fault, rank);
  throw Unusable{*first, broadcast(a.context, a.rows.first() + fault.row, rank), fault.fault};
}

/// For a preconditioner that keeps nothing from one set of values to the next.
class FromValues final : public Setup {
 public:
  explicit FromValues(std::function<Inverse(Precision)> make) : make_(std::move(make)) {}

  Inverse inverse(const LevelPrecisions& precisions) override { return make_(precisions.usual); }

 private:
  std::function<Inverse(Precision)> make_;
};

class ChebyshevSetup final : public Setup {
 public:
  ChebyshevSetup(std::shared_ptr<SurveyedMatrix> a, bool hermitian, int degree, double ratio)
      : a_(std::move(a)),
        hermitian_(hermitian),
        degree_(degree),
        ratio_(hermitian ? ratio : Chebyshev::unsymmetric_ratio) {}

  Inverse inverse(const LevelPrecisions& precisions) override {
    require_diagonal(*a_);
    return make_chebyshev(a_->smoother(hermitian_, precisions.usual, ratio_, degree_));
  }

  bool distrust_estimates() override { return a_->distrust_estimate(); }

 private:
  std::shared_ptr<SurveyedMatrix> a_;
  bool hermitian_;
  int degree_;
  double ratio_;
};

/// It keeps the places of the diagonal, and the order in which rows can be eliminated.
class Ilu0Setup final : public Setup {
 public:
  explicit Ilu0Setup(std::shared_ptr<SurveyedMatrix> a) : a_(std::move(a)) {}

  Inverse inverse(const LevelPrecisions& /*precisions*/) override {
    const SplitCsr& a = a_->matrix.split();
    return on_own_block(a, [&] {
      if (!factors_) factors_ = IncompleteLu::on_pattern_of(a.own);
      factors_->eliminate(a.own);
      return factors_;
    });
  }

 private:
  std::shared_ptr<SurveyedMatrix> a_;
  std::shared_ptr<IncompleteLu> factors_;
};

Inverse threshold_ilu_of(const SplitCsr& a, double drop_tolerance, double fill, bool gathers) {
  const CsrStorage part = gathers ? whole_on_first(a) : a.own;
  const Inverse m = on_own_block(a, [&] { return make_threshold_ilu(part, drop_tolerance, fill); });
  return gathers ? gathering(a, m) : m;
}

}  // namespace

std::string row_text(Index row, std::string_view fault) {
  return row < 0 ? std::string(fault) : fmt::format("row {} ({} counting from 1) {}", row, row + 1, fault);
}

void require_diagonal(const SurveyedMatrix& a) {
  if (a.survey.zero_diagonal.found())
    throw Unusable{SolveStatus::zero_diagonal, a.survey.zero_diagonal.value,
                   "has a zero diagonal, which Jacobi cannot invert"};
}

std::unique_ptr<Setup> make_chebyshev_setup(std::shared_ptr<SurveyedMatrix> a, bool hermitian, int degree,
                                            double ratio) {
  return std::make_unique<ChebyshevSetup>(std::move(a), hermitian, degree, ratio);
}

std::unique_ptr<Setup> make_one_level_setup(std::shared_ptr<SurveyedMatrix> a, const MatrixTraits& traits,
                                            const SolveOptions& options, bool gathers) {
  const auto from_values = [](const auto& make) { return std::make_unique<FromValues>(make); };
  const auto vectors = [wide = wide_format(traits.format)](Precision in) { return vectors_in(in, wide); };
  switch (options.preconditioner) {
    case Preconditioner::jacobi:
      return from_values([=, definite = options.method == Method::minres](Precision precision) {
        require_diagonal(*a);
        return make_jacobi(a->context, a->inverse_diagonal, vectors(precision), definite);
      });
    case Preconditioner::block_jacobi:
      return from_values([a, block_size = traits.block_size()](Precision precision) {
        return on_own_block(a->matrix.split(),
                            [&] { return make_block_jacobi(a->matrix.csr(), block_size, precision); });
      });
    case Preconditioner::chebyshev:
      // A polynomial of degree k can damp eigenvalues down to about 1 / k^2 of the largest, and CG copes with
      // a range four times as wide.
      return make_chebyshev_setup(std::move(a), traits.hermitian, options.chebyshev_degree,
                                  4 * abs2(double(options.chebyshev_degree)));
    case Preconditioner::ilu0: return std::make_unique<Ilu0Setup>(std::move(a));
    case Preconditioner::ilu:
      return from_values([a, traits, drop = options.drop_tolerance, fill = options.fill, gathers](Precision) {
        traits.announce(fmt::format("factoring incompletely, with the drop tolerance {:g}", drop));
        return threshold_ilu_of(a->matrix.split(), drop, fill, gathers);
      });
    case Preconditioner::direct: return std::make_unique<DirectSetup>(std::move(a), traits, options.direct);
    default:
      return from_values([=](Precision precision) {
        return make_identity(a->context, a->inverse_diagonal.size, vectors(precision));
      });
  }
}

}  // namespace lafem::detail
