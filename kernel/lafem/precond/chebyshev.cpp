#include <lafem/arch/axpby.hpp>
#include <lafem/arch/axpy.hpp>
#include <lafem/arch/engine/array.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/arch/krylov/cg.hpp>
#include <lafem/precond/chebyshev.hpp>
#include <lafem/runtime/collective.hpp>
#include <lafem/solver/measure.hpp>

#include <algorithm>
#include <cmath>
#include <map>

namespace lafem::detail {
namespace {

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

/// Of each step of CG from a random residual, with M or else with Jacobi. It waits only at the end, so after
/// a breakdown they mean nothing.
std::vector<CgSums> cg_sums(const Operator& a, const Operator* m, const VectorView& inverse_diagonal,
                            int steps) {
  const Context& context = a.context;
  const WorkColumns work(context, a.rows, inverse_diagonal.format, 3);
  const VectorView r = work[0];
  const VectorView p = work[1];
  const VectorView q = work[2];
  run<arch::RandomResidual>(context, entries_before(context, a.rows), inverse_diagonal, r);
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

class Polynomial final : public ApproximateInverse {
 public:
  explicit Polynomial(Chebyshev steps)
      : ApproximateInverse(steps.a->context, steps.a->rows, steps.inverse_diagonal.format),
        steps_(std::move(steps)) {
    reserve(1);
  }

  void reserve(int count) override { spares_.try_emplace(count, context, size, format, count); }

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const override {
    ColumnsView x = z;
    ColumnsView spare = spares_.at(z.count);
    if (steps_.degree % 2 == 0) std::swap(x, spare);
    steps_.smooth(queue, x, spare, r, true, dot);
  }

  bool can_record() const override { return steps_.a->can_record(); }

 private:
  Chebyshev steps_;
  std::map<int, WorkColumns> spares_;
};

/// CG's coefficients give the Lanczos matrix.
double largest_by_lanczos(const std::vector<CgSums>& sums, double bound) {
  constexpr double margin = 1.1;
  std::vector<double> diagonal;
  std::vector<double> beside_squared;
  double last_rho = 0;
  double alpha = 1;
  for (const auto& [rho, pq] : sums) {
    if (!(rho.re > 1e-10 * last_rho)) break;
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
    if (!(rho.re > 1e-10 * sums[0].rho.re && pq.re > 0)) break;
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

ChebyshevStep::ChebyshevStep(double largest, double ratio, int step) : gain(2 / (largest * (1 + 1 / ratio))) {
  const double centre = largest * (1 + 1 / ratio) / 2;
  const double radius = largest - centre;
  for (double rho = radius / centre; step > 0; --step) {
    gain = 2 / (2 * centre - radius * rho);
    const double last_rho = std::exchange(rho, gain * radius / 2);
    momentum = rho * last_rho;
  }
}

void Chebyshev::smooth(const Queue& queue, ColumnsView& x, ColumnsView& spare, const ColumnsView& b,
                       bool from_zero, Cell* dot) const {
  for (int step = 0; step < degree; ++step) {
    const auto [gain, momentum] = ChebyshevStep(largest, ratio, step);
    Cell* const last_dot = step + 1 == degree ? dot : nullptr;
    if (step == 0 && from_zero) {
      for (int j = 0; j < x.count; ++j)
        run<arch::Weigh>(queue, Factor::of(gain), inverse_diagonal, b[j], x[j]);
      take_dot(queue, Product{x, b}.with_dot(last_dot, b));
      continue;
    }
    Product product = product_of(spare, x, -gain, b.data, gain).with_dot(last_dot, b);
    product.weights = inverse_diagonal.data;
    product.keep_x = 1 + momentum;
    product.keep_y = step == 1 && from_zero ? 0 : -momentum;
    a->multiply(queue, product);
    std::swap(x, spare);
  }
}

Inverse make_chebyshev(Chebyshev steps) { return std::make_shared<Polynomial>(std::move(steps)); }

}  // namespace lafem::detail
