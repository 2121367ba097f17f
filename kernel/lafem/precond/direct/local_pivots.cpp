#include <lafem/precond/direct/local_pivots.hpp>

#include <algorithm>
#include <complex>
#include <vector>

namespace lafem::detail {
namespace {

/// A patch holds all edges around a vertex of a tetrahedral mesh, with room to spare. All of them take a
/// millisecond.
constexpr Index patch_size = 96;
constexpr Index patches = 8;

/// So small a pivot has lost all but two of float's digits, and the whole matrix is worse conditioned than a
/// patch.
constexpr double tiny_pivot = 0x1p-17;

/// Breadth first.
std::vector<Column> patch_around(const CsrView& a, Column seed) {
  std::vector<Column> patch{seed};
  for (std::size_t next = 0; next < patch.size(); ++next) {
    for (Index k = a.offsets[patch[next]]; k < a.offsets[patch[next] + 1] && std::ssize(patch) < patch_size;
         ++k) {
      if (std::ranges::find(patch, a.indices[k]) == patch.end()) patch.push_back(a.indices[k]);
    }
  }
  return patch;
}

template <class Value>
bool has_tiny_pivot(const CsrView& a, const std::vector<Column>& patch) {
  const std::size_t n = patch.size();
  std::vector<Value> dense(n * n);
  for (std::size_t k = 0; k < n * n; ++k) {
    if (const Index place = a.find(patch[k / n], patch[k % n]); place >= 0) dense[k] = a.value<Value>(place);
  }
  std::vector<double> diagonal(n);
  for (std::size_t i = 0; i < n; ++i) diagonal[i] = std::abs(dense[i * n + i]);
  if (std::ranges::min(diagonal) == 0) return false;

  for (std::size_t k = 0; k < n; ++k) {
    const Value pivot = dense[k * n + k];
    if (std::abs(pivot) < tiny_pivot * diagonal[k]) return true;
    for (std::size_t i = k + 1; i < n; ++i) {
      const Value factor = dense[i * n + k] / pivot;
      for (std::size_t j = k + 1; j < n; ++j) dense[i * n + j] -= factor * dense[k * n + j];
    }
  }
  return false;
}

}  // namespace

bool has_tiny_local_pivots(const CsrView& a) {
  for (Index k = 0; k < patches && a.rows > 0; ++k) {
    const auto patch = patch_around(a, static_cast<Column>((2 * k + 1) * a.rows / (2 * patches)));
    if (is_complex_format(a.format) ? has_tiny_pivot<std::complex<double>>(a, patch)
                                    : has_tiny_pivot<double>(a, patch))
      return true;
  }
  return false;
}

}  // namespace lafem::detail
