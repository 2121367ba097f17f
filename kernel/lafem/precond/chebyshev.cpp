#include <lafem/arch/krylov/steps.hpp>
#include <lafem/precond/chebyshev.hpp>

#include <map>

namespace lafem::detail {
namespace {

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

}  // namespace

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
