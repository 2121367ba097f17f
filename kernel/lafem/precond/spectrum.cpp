#include <lafem/arch/axpby.hpp>
#include <lafem/arch/axpy.hpp>
#include <lafem/arch/component.hpp>
#include <lafem/arch/engine/array.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/arch/krylov/cg.hpp>
#include <lafem/precond/spectrum.hpp>
#include <lafem/runtime/collective.hpp>
#include <lafem/solver/measure.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

/// Once <r, D^-1 r> has fallen by this factor, CG has converged, and its later coefficients are noise.
constexpr double converged_fall = 1e-10;

/// Of a symmetric tridiagonal matrix, by bisection on the signs of its pivots.
double largest_of_tridiagonal(const std::vector<double>& diagonal, const std::vector<double>& beside_squared,
                              double high) {
  double low = 0;
  for (int step = 0; step < 30; ++step) {
    const double middle = (low + high) / 2;
    double pivot = 1;
    for (std::size_t i = 0; i < diagonal.size() && pivot > 0; ++i)
      pivot = middle - diagonal[i] - beside_squared[i] / pivot;
    (pivot > 0 ? high : low) = middle;
  }
  return high;
}

struct CgSums {
  Cell rho;  ///< <r, D^-1 r>
  Cell pq;   ///< <p, A p>
};

enum class Start { random, diagonal };

/// Returns the sums of each step of CG, preconditioned by M or else by Jacobi. It waits only at the end, so
/// the sums after a breakdown mean nothing.
std::vector<CgSums> cg_sums(const Operator& a, const Operator* m, const VectorView& inverse_diagonal,
                            int steps, Start start = Start::random) {
  const Context& context = a.context;
  const WorkColumns work(context, a.rows, inverse_diagonal.format, 3);
  const VectorView r = work[0];
  const VectorView p = work[1];
  const VectorView q = work[2];
  if (start == Start::diagonal) run<arch::ComponentInverse>(context, Factor::of(1), inverse_diagonal, r);
  else run<arch::RandomResidual>(context, entries_before(context, a.rows), inverse_diagonal, r);
  arch::fill(context, p, Factor::of(0));

  const Array<CgSums> sums(context, steps);
  for (CgSums *const first = sums.data(), *s = first; s < first + steps; ++s) {
    const Factor alpha = s == first ? Factor::of(0) : Factor::quotient(&s[-1].rho, &s[-1].pq);
    const Factor beta = s == first ? Factor::of(0) : Factor::quotient(&s->rho, &s[-1].rho);
    if (m == nullptr) {
      run<arch::JacobiResidual>(context, alpha, s == first ? p : q, inverse_diagonal, r, &s->rho);
      run<arch::JacobiDirection>(context, beta, inverse_diagonal, r, p);
    } else {
      if (s != first) run<arch::Axpy>(context, -alpha, q, r);
      m->multiply(context, {q, r});
      arch::dot(Queue::own_kernels(context), &s->rho, r, q);
      arch::axpby(context, p, q, Factor::of(1), beta);
    }
    a.multiply(context, Product{q, p}.with_dot(&s->pq, p));
  }
  return sums.to_vector();
}

int steps_for_largest(const Operator& a) { return total(a.context, a.rows) > 1 << 18 ? 8 : 14; }

/// CG's coefficients give the Lanczos matrix.
double largest_by_lanczos(const std::vector<CgSums>& sums, double bound) {
  constexpr double margin = 1.1;
  std::vector<double> diagonal;
  std::vector<double> beside_squared;
  double last_rho = 0;
  double alpha = 1;
  for (const auto& [rho, pq] : sums) {
    if (!(rho.re > converged_fall * last_rho)) break;
    if (!(pq.re > 0)) return bound;
    const double beta = diagonal.empty() ? 0 : rho.re / last_rho;
    diagonal.push_back(pq.re / rho.re + beta / alpha);
    beside_squared.push_back(beta / (alpha * alpha));
    alpha = rho.re / pq.re;
    last_rho = rho.re;
  }
  return diagonal.empty() ? bound
                          : std::min(bound, margin * largest_of_tridiagonal(diagonal, beside_squared, bound));
}

}  // namespace

double largest_eigenvalue(const Operator& a, const VectorView& inverse_diagonal, double bound) {
  return largest_by_lanczos(cg_sums(a, nullptr, inverse_diagonal, steps_for_largest(a)), bound);
}

double largest_eigenvalue(const Operator& a, const Operator& m, const VectorView& inverse_diagonal,
                          double bound) {
  return largest_by_lanczos(cg_sums(a, &m, inverse_diagonal, steps_for_largest(a)), bound);
}

/// Each step of CG adds rho^2 / pq to <r, A^-1 r> (Strakos and Tichy, 2002).
double mean_inverse_eigenvalue(const Operator& a, const VectorView& inverse_diagonal) {
  const std::vector<CgSums> sums = cg_sums(a, nullptr, inverse_diagonal, 12);
  double mean = 0;
  for (const auto& [rho, pq] : sums) {
    if (!(rho.re > converged_fall * sums[0].rho.re && pq.re > 0)) break;
    mean += rho.re / sums[0].rho.re * (rho.re / pq.re);
  }
  return mean;
}

double spectral_radius(const Operator& a, const ApproximateInverse& m) {
  constexpr int steps = 10;  // which bring the estimate for a Laplacian within a tenth
  const WorkColumns work(a.context, a.rows, m.format, 2);
  arch::fill_random(a.context, work[0], 1);
  double norm = norm_of(a.context, work[0]);
  for (int step = 0; step < steps && norm > 0; ++step) {
    a.multiply(a.context, {work[1], work[0], Factor::of(1 / norm)});
    m.apply(a.context, work[0], work[1]);
    norm = norm_of(a.context, work[0]);
  }
  return norm > 0 ? norm : 1;
}

/// The residual diag(A) belongs to a smooth error. Eight steps leave 1e-4 of its squares for a mass matrix of
/// the lowest order and 2e-3 for a quadratic one, and remove none of them for a Laplacian.
bool is_near_its_diagonal(const Operator& a, const VectorView& inverse_diagonal) {
  const auto falls = [&](int steps, double share) {
    const std::vector<CgSums> sums = cg_sums(a, nullptr, inverse_diagonal, steps + 1, Start::diagonal);
    return std::ranges::any_of(
        sums, [&](const CgSums& later) { return magnitude(later.rho) < share * magnitude(sums[0].rho); });
  };
  return falls(2, 0.7) && falls(8, 1e-2);
}

/// A semidefinite matrix ends CG with a curvature of rounding errors, of either sign.
bool has_negative_curvature(const Operator& a, const VectorView& inverse_diagonal) {
  constexpr double least_telling = 1e-8;
  const std::vector<CgSums> sums = cg_sums(a, nullptr, inverse_diagonal, 30);
  for (const auto& [rho, pq] : sums) {
    if (!(rho.re > least_telling * sums[0].rho.re && rho.re * least_telling < sums[0].rho.re)) break;
    if (!(pq.re > least_telling * rho.re)) return pq.re < -least_telling * rho.re;
  }
  return false;
}

}  // namespace lafem::detail
