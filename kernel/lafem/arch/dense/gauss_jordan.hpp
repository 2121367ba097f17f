#pragma once

#include <lafem/arch/dense/batch.hpp>
#include <lafem/arch/dense/factorize.hpp>

namespace lafem::detail {

/// |re| + |im|, which is as good as the modulus for choosing a pivot.
template <class T>
LAFEM_HOST_DEVICE Real<T> taxicab(T x) {
  return larger(real(x), -real(x)) + larger(imag(x), -imag(x));
}

/// Gauss-Jordan elimination with row swaps on matrix `which`, in `work`, whose columns are `ld` apart. A team
/// of threads shares the rows; it has `rank`, `size` and `sync()`. A singular matrix leaves its output as it
/// was.
template <class S, class Team>
LAFEM_HOST_DEVICE void invert_one(const BatchInversion& job, Index which, Compute<S>* work, int ld,
                                  const Team& team) {
  using T = Compute<S>;
  const int n = job.n;
  const S* const input = static_cast<const S*>(job.matrices) + which * n * n;
  const auto each_of_mine = [&](const auto& visit) {
    for (int i = team.rank; i < n; i += team.size) visit(i);
  };
  for (int j = 0; j < n; ++j) each_of_mine([&](int i) { work[i + j * ld] = cast<T>(input[i + j * n]); });
  unsigned char origin[max_batch_side];  // of each row
  for (int i = 0; i < n; ++i) origin[i] = static_cast<unsigned char>(i);

  for (int k = 0; k < n; ++k) {
    T* const column = work + k * ld;
    team.sync();
    int best = k;
    for (int i = k + 1; i < n; ++i)
      best = taxicab(column[i]) > taxicab(column[best]) || !is_finite(column[i]) ? i : best;
    if (arch::is_lost<T>(magnitude(column[best]), magnitude(cast<T>(input[origin[best] + k * n])))) {
      job.failure->note(which * max_batch_side + k);
      return;
    }
    const T inverse_pivot = cast<T>(1.0F) / column[best];
    const unsigned char moved = origin[best];
    origin[best] = origin[k];
    origin[k] = moved;

    team.sync();
    each_of_mine([&](int j) {  // the pivot's row is swapped into place, and divided
      const T from_best = work[best + j * ld];
      work[best + j * ld] = work[k + j * ld];
      work[k + j * ld] = j == k ? inverse_pivot : inverse_pivot * from_best;
    });
    team.sync();
    for (int j = 0; j < n; ++j) {
      if (j == k) continue;
      const T above = work[k + j * ld];
      each_of_mine([&](int i) {
        if (i != k) work[i + j * ld] -= column[i] * above;
      });
    }
    each_of_mine([&](int i) {
      if (i != k) column[i] = -(column[i] * inverse_pivot);
    });
  }

  team.sync();  // the input may be the output
  S* const output = static_cast<S*>(job.inverses) + which * n * n;
  for (int j = 0; j < n; ++j)
    each_of_mine([&](int i) { output[i + origin[j] * n] = cast<S>(work[i + j * ld]); });
}

}  // namespace lafem::detail
