#include <lafem/runtime/device.hpp>
#include <lafem/runtime/scalar.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

template <detail::DoublePrecision V>
Scalar<V>::Scalar(const Context& context, V value)
    : context_(context), cell_(context, 1, sizeof(detail::Cell)) {
  set(value);
}

template <detail::DoublePrecision V>
V Scalar<V>::get() const {
  detail::Cell value{};
  detail::device_of(context_)->copy_and_wait(&value, cell(), sizeof value);
  return detail::from_cell<V>(value);
}

template <detail::DoublePrecision V>
void Scalar<V>::set(V value) {
  const detail::Cell widened = detail::to_cell(value);
  detail::device_of(context_)->copy(cell(), &widened, sizeof widened);
}

template <detail::DoublePrecision V>
detail::Cell* Scalar<V>::cell() const {
  if (cell_.data() == nullptr) detail::fail("a Scalar is used after it was moved from");
  return cell_.as<detail::Cell>();
}

template <detail::DoublePrecision V>
Coefficient<V> Scalar<V>::divide(const Coefficient<V>& dividend) const {
  Coefficient<V> quotient = dividend;
  if (detail::Scalars::factor("Scalar division", context_, dividend).denominator != nullptr) {
    detail::fail("Scalar division: a coefficient can be divided by one Scalar only");
  }
  quotient.factor_.denominator = cell();
  quotient.context_ = &context_;
  return quotient;
}

template class Scalar<double>;
template class Scalar<std::complex<double>>;

}  // namespace lafem
