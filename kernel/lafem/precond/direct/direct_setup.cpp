#include <lafem/arch/copy.hpp>
#include <lafem/arch/krylov/steps.hpp>
#include <lafem/arch/norm.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/arch/sparse/direct_tasks.hpp>
#include <lafem/container/sparse/unfused_operator.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/precond/direct/direct_setup.hpp>
#include <lafem/precond/direct/local_pivots.hpp>
#include <lafem/util/config.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/host_memory.hpp>

#include <cmath>

namespace lafem::detail {
namespace {

/// The last pivot of a singular matrix is a sum of about n rounding errors with random signs.
double null_pivot_bound(Index n) { return 8 * 0x1p-52 * std::sqrt(double(n)); }

/// A factorisation in double precision does about so many flops in the time that a substitution takes for
/// each entry of the factors: 50 Gflop/s against 0.7 billion entries a second, on two cores.
constexpr double flops_per_substituted_entry = 75;

/// Factors in float save half of the dense arithmetic, which runs at about 60 Gflop/s on two cores, and need
/// three more substitutions of 0.7 microseconds a row. That pays from so many flops for each row.
constexpr double flops_worth_float = 2 * 60e9 * 3 * 0.7e-6;

/// So many are needed even where float serves well, each gaining about three digits.
constexpr Index least_iterations_in_float = 8;

WorkVector in_format(const Context& context, const WorkVector& v, Format format) {
  WorkVector copy(context, v.size, format);
  arch::copy(context, copy, v);
  return copy;
}

/// z = C (R A C)^-1 R r. Each R r is brought near norm 1 on the way, so that it fits into float.
class FactoredInverse final : public ApproximateInverse {
 public:
  FactoredInverse(const SplitCsr& a, const Equilibration& scales, std::shared_ptr<SparseFactors> factors,
                  Format factor_format)
      : ApproximateInverse(a.context, a.own.rows, a.own.format),
        rows_(in_format(context, scales.rows, format)),
        columns_(in_format(context, scales.columns, format)),
        factors_(std::move(factors)),
        factor_format_(factor_format) {}

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const override {
    if (queue.has_halted()) return;
    substitute(queue, z, r, false);
    sum_dot(queue, dot, r, z);
  }

  /// z = R (R A C)^-T C r
  bool apply_transposed(const Queue& queue, const ColumnsView& z, const ColumnsView& r) const override {
    substitute(queue, z, r, true);
    return true;
  }

  bool can_record() const override { return false; }

 private:
  void substitute(const Queue& queue, const ColumnsView& z, const ColumnsView& r, bool transposed) const {
    const Queue own = Queue::own_kernels(queue);
    const Scratch::Loan x = scratch_.borrow(size, factor_format_, z.count);
    const Scratch::Loan cells = scratch_.borrow(z.count, Format::complex128);
    auto* const units = static_cast<Cell*>(cells.data);
    for (int j = 0; j < z.count; ++j) {
      run<arch::Weigh>(own, Factor::of(1), transposed ? columns_ : rows_, r[j], z[j]);
      arch::norm2(own, units + j, z[j]);
      for_each(own, 1, arch::RoundToUnit{units + j});
      arch::scale(own, x[j], z[j], Factor::quotient(nullptr, units + j));
    }
    factors_->solve(x, transposed);
    for (int j = 0; j < z.count; ++j) {
      arch::scale(own, z[j], x[j], Factor::quotient(units + j, nullptr));
      run<arch::Weigh>(own, Factor::of(1), transposed ? rows_ : columns_, z[j], z[j]);
    }
  }

  WorkVector rows_;
  WorkVector columns_;
  std::shared_ptr<SparseFactors> factors_;
  Format factor_format_;
  Scratch scratch_{context};
};

}  // namespace

/// A build without MUMPS always asks for it, so that having a direct solver does not depend on the matrix.
bool DirectSetup::pivots_on_host(const SurveyedMatrix& a, const DirectOptions& options) {
  return LAFEM_HAS_MUMPS == 0 || ranks_of(a.context) != nullptr || a.survey.zero_diagonal.found() ||
         options.ordering == Ordering::minimum_degree;
}

/// What slips under the bound on the asymmetry is made up for by the refinement.
const Equilibration& DirectSetup::equilibration() {
  return equilibration_ ? *equilibration_
                        : equilibration_.emplace(a_->matrix.split(), traits_.assembly_noise());
}

void DirectSetup::choose_library() {
  const SplitCsr& a = a_->matrix.split();
  traits_.announce("ordering the unknowns");
  std::string why_not;
  if (a.context.backend() == Backend::cuda) factors_ = make_cudss_factors(a, options_.ordering, why_not);
  if (factors_) return;
  if (!why_not.empty()) library_note_ = fmt::format("the direct solver runs on the host: {}", why_not);
  factors_ = pivots_on_host(*a_, options_)
                 ? make_mumps_factors(a, equilibration().symmetry, options_.ordering)
                 : make_supernodal_factors(a, is_iterated_on_);
}

void DirectSetup::change_to_mumps(Precision precision) {
  factors_ = make_mumps_factors(a_->matrix.split(), equilibration().symmetry, options_.ordering);
  cost_ = {};
  analyse(precision);
}

bool DirectSetup::suits_single() {
  const double flops = factors_->rough_flops() * (equilibration().symmetry.any() ? 1 : 2);
  return !a_->is_small() && flops > flops_worth_float * double(a_->rows()) &&
         on_all(a_->context, !has_tiny_local_pivots(a_->matrix.split().own.on_host().view()));
}

const DirectCost& DirectSetup::analyse(Precision precision) {
  if (!factors_) choose_library();
  if (precision == Precision::mixed) {
    analyse(suits_single() ? Precision::single : Precision::full);
    const bool is_short = cost_.precision == Precision::full && double(cost_.bytes) > allowed_bytes();
    return is_short && double(cost_.bytes) / 2 <= allowed_bytes() ? analyse(Precision::single) : cost_;
  }
  const Format wide = wide_format(traits_.format);
  const Symmetries symmetry = equilibration().symmetry;
  analyse_as({precision == Precision::full ? wide : single_format(wide), symmetry,
              symmetry.hermitian && !a_->survey.not_positive.found() && !is_indefinite_});
  return cost_;
}

void DirectSetup::analyse_as(const FactorKind& kind) {
  if (kind == kind_ && !cost_.library.empty()) return;
  inverse_ = nullptr;
  cost_ = {};
  scaled_ = equilibration().scaled(a_->matrix.split(), kind.format);
  cost_ = factors_->analyse(*scaled_, kind);
  cost_.precision = kind.format == wide_format(kind.format) ? Precision::full : Precision::single;
  kind_ = kind;
}

double DirectSetup::allowed_bytes() const {
  const auto available = double(factors_->available_bytes());
  return options_.memory_limit > 0 ? std::min(options_.memory_limit, available) : available;
}

void DirectSetup::check_memory() const {
  const double allowed = allowed_bytes();
  if (double(cost_.bytes) <= allowed) return;
  fail<ResourceError>(
      "the direct solver needs {} for factors in {} precision, and {}", byte_text(double(cost_.bytes)),
      to_string(cost_.precision),
      allowed == options_.memory_limit
          ? fmt::format("its limit is {}", byte_text(allowed))
          : fmt::format("{} of {} are available{}", byte_text(allowed), factors_->memory_name(),
                        cost_.library != "cuDSS" ? host_memory_limit() : ""));
}

Index DirectSetup::iterations_worth_stepping_up() const {
  if (cost_.precision == Precision::full || 2 * double(cost_.bytes) > allowed_bytes()) return 0;
  return larger(least_iterations_in_float,
                std::lround(cost_.flops / double(cost_.factor_entries + 1) / flops_per_substituted_entry));
}

Pivots DirectSetup::factor() {
  check_memory();
  traits_.announce(fmt::format("factoring: {:.2g} flops in {}", cost_.flops, byte_text(double(cost_.bytes))));
  const SplitCsr scaled = scaled_ ? *scaled_ : equilibration().scaled(a_->matrix.split(), kind_.format);
  scaled_.reset();
  // In float, sound pivots of an ill-conditioned matrix are as small as null ones.
  return factors_->factor(scaled, cost_.precision == Precision::full ? null_pivot_bound(a_->rows()) : 0);
}

bool DirectSetup::prepare_sturdier_factors() {
  if (cost_.library == "lafem") {
    change_to_mumps(cost_.precision);
  } else if (kind_.may_be_definite) {
    is_indefinite_ = true;
    analyse(cost_.precision);
  } else if (cost_.precision == Precision::single) {
    report_.notes.emplace_back("stepped up from float to double precision: the factorisation broke down");
    analyse(Precision::full);
  } else if (cost_.library != "MUMPS") {
    library_note_ = "the direct solver runs on the host: the matrix needs more pivoting than cuDSS does";
    change_to_mumps(Precision::full);
  } else {
    return false;
  }
  return true;
}

Inverse DirectSetup::inverse(const LevelPrecisions& precisions) {
  if (a_->rows() == 0) return make_identity(a_->context, 0, wide_format(traits_.format));
  analyse(precisions.usual);
  if (inverse_) return inverse_;
  report_ = {};
  Pivots pivots = factor();
  while (pivots.broke_down && prepare_sturdier_factors()) pivots = factor();
  if (!library_note_.empty()) report_.notes.push_back(library_note_);
  if (pivots.broke_down)
    throw Unusable{SolveStatus::singular, -1, "the factorisation broke down, so the matrix is singular"};
  report_.null_pivots = std::move(pivots.null);
  return inverse_ =
             std::make_shared<FactoredInverse>(a_->matrix.split(), equilibration(), factors_, kind_.format);
}

void DirectSetup::refresh() {
  equilibration_.reset();
  scaled_.reset();
  inverse_ = nullptr;
}

}  // namespace lafem::detail
