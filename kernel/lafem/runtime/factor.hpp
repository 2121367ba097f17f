#pragma once

#include <lafem/scalar/format.hpp>

namespace lafem::detail {

/// The place of one coefficient or one reduction's result, real or complex.
using Cell = Complex<double>;

/// How the results of several ranks become one.
enum class Merge {
  sum,
  norm,
  least,     ///< with its position as the imaginary part
  greatest,  ///< likewise
  greatest_value,
};

/// A coefficient as kernels take it: a constant, times a quotient of cells in device memory that is
/// formed when the kernel runs. Either cell may be missing.
struct Factor {
  Cell constant;
  const Cell* numerator = nullptr;
  const Cell* denominator = nullptr;

  static LAFEM_HOST_DEVICE Factor of(double value) { return {{value, 0}}; }
  static LAFEM_HOST_DEVICE Factor quotient(const Cell* above, const Cell* below) {
    return {{1, 0}, above, below};
  }

  LAFEM_HOST_DEVICE bool is_constant() const { return numerator == nullptr && denominator == nullptr; }

  /// Formed in double precision, then rounded to T.
  template <class T>
  LAFEM_HOST_DEVICE T value() const {
    using W = Wide<T>;
    W result = cast<W>(constant);
    if (numerator != nullptr) result = result * cast<W>(*numerator);
    if (denominator != nullptr) result = result / cast<W>(*denominator);
    return cast<T>(result);
  }

  LAFEM_HOST_DEVICE Factor operator-() const { return {-constant, numerator, denominator}; }
};

}  // namespace lafem::detail
