#include <lafem/solver/dense_inverse.hpp>

#include <cmath>
#include <numeric>

namespace lafem::detail {
namespace {

/// Among the rows and columns from k on. The largest diagonal entry wins unless another in its row or column
/// is much larger, or it is noise; only then are all searched.
template <class W>
std::pair<Index, Index> find_pivot(const std::vector<W>& a, Index n, Index k, double noise) {
  std::pair<Index, Index> best{k, k};
  double most = 0;
  const auto offer = [&](Index i, Index j) {
    const double size = abs2(a[i + j * n]) * (i == j ? 16 : 1);
    if (size > most) best = {i, j}, most = size;
  };
  for (Index i = k; i < n; ++i) offer(i, i);
  const Index leader = best.first;
  for (Index i = k; i < n; ++i) offer(i, leader), offer(leader, i);
  if (best.first == best.second && magnitude(a[leader + leader * n]) > noise) return best;
  for (Index j = k; j < n; ++j) {
    for (Index i = k; i < n; ++i) offer(i, j);
  }
  return best;
}

template <class W>
void eliminate(std::vector<W>& a, Index n, Index k) {
  W* const column = a.data() + k * n;
  const W inverse = cast<W>(1.0) / column[k];
  for (Index j = 0; j < n; ++j) {
    if (j == k) continue;
    const W above = inverse * a[k + j * n];
    for (Index i = 0; i < n; ++i) a[i + j * n] -= column[i] * above;
    a[k + j * n] = above;
  }
  for (Index i = 0; i < n; ++i) column[i] = i == k ? inverse : -(column[i] * inverse);
}

}  // namespace

template <class W>
std::vector<W> generalised_inverse(std::vector<W> a, Index n, double noise) {
  std::vector<double> scales(n);
  for (Index i = 0; i < n; ++i) {
    double size = magnitude(a[i + i * n]);
    for (Index j = 0; a[i + i * n] == W{} && j < n; ++j) size = larger(size, magnitude(a[i + j * n]));
    scales[i] = size > 0 ? 1 / std::sqrt(size) : 0;
  }
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) a[i + j * n] = (scales[i] * scales[j]) * a[i + j * n];
  }

  std::vector<Index> rows(n);
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Index> columns = rows;
  Index rank = 0;
  for (; rank < n; ++rank) {
    const auto [row, column] = find_pivot(a, n, rank, noise);
    if (!(magnitude(a[row + column * n]) > noise)) break;
    for (Index j = 0; j < n; ++j) std::swap(a[rank + j * n], a[row + j * n]);
    for (Index i = 0; i < n; ++i) std::swap(a[i + rank * n], a[i + column * n]);
    std::swap(rows[rank], rows[row]);
    std::swap(columns[rank], columns[column]);
    eliminate(a, n, rank);
  }

  std::vector<W> inverse(n * n);
  for (Index j = 0; j < rank; ++j) {
    for (Index i = 0; i < rank; ++i)
      inverse[columns[i] + rows[j] * n] = (scales[columns[i]] * scales[rows[j]]) * a[i + j * n];
  }
  return inverse;
}

template std::vector<double> generalised_inverse(std::vector<double>, Index, double);
template std::vector<Cell> generalised_inverse(std::vector<Cell>, Index, double);

}  // namespace lafem::detail
