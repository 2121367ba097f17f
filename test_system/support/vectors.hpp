// Vectors in all eight formats beside their exact values.
#pragma once

#include "support/oracle.hpp"

namespace lafem::test {

using VectorFormats = testing::Types<Half, BFloat16, float, double, C, Z, Fixed16, ComplexFixed16>;

template <class T>
std::vector<Exact> exact_values(const DenseVector<T>& x) {
  const auto entries = x.to_vector();
  return {entries.begin(), entries.end()};
}

/// A random vector, and the values that it had when it was made.
template <class T>
struct Sample {
  Sample(const Context& context, Index size, unsigned seed)
      : v(context, random_entries<detail::Plain<T>>(size, seed)) {}
  const Exact& operator[](Index i) const { return values[i]; }

  DenseVector<T> v;
  std::vector<Exact> values = exact_values(v);
};

/// As matches(), where Fixed16 may also be off by half a step of each part.
template <class T, class Formula>
testing::AssertionResult holds(const DenseVector<T>& x, double roundings, const Formula& exact) {
  const auto got = x.to_vector();
  if constexpr (!detail::is_fixed<T>) {
    return matches(got, roundings, exact);
  } else {
    for (Index first = 0; first < x.size(); first += 32) {
      std::vector<Exact> block;
      double largest = 0;
      for (Index i = first; i < std::min(x.size(), first + 32); ++i)
        largest = std::max(largest, block.emplace_back(exact(i)).magnitude());
      const double half_step = 1.54e-5 * largest * (detail::ComplexEntry<T> ? std::sqrt(2.0) : 1);
      for (std::size_t k = 0; k < block.size(); ++k) {
        auto verdict = is_within(got[first + k], block[k],
                                 error_bound<detail::Plain<T>>(block[k], roundings + 1) + half_step);
        if (!verdict) return verdict << " (entry " << first + k << " of " << x.size() << ")";
      }
    }
    return testing::AssertionSuccess();
  }
}

/// Whether a sum in double is right, whose terms were each rounded so often in T's arithmetic.
template <class T, class Term>
testing::AssertionResult sums_to(const Exact& got, Index count, double roundings, const Term& term) {
  const Exact exact = sum_over(count, term);
  return is_within(got, exact, (roundings * roundoff<T> + double(count + 6) * double_roundoff) * exact.scale);
}

}  // namespace lafem::test
