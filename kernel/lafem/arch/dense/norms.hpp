#pragma once

#include <lafem/arch/engine/accumulators.hpp>
#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/engine/matrix_view.hpp>

namespace lafem::detail::arch {

enum class MatrixNorm { frobenius, largest_entry, column_sums, row_sums };

/// Measures each run of `length` entries down the columns or, for row sums, along the rows. The results
/// form a smaller matrix with the same norm.
template <class S>
struct ShrinkMatrix {
  static constexpr const char* name = "matrix_norm";
  using Types = StorageTypes;
  static constexpr Index length = 64;
  MatrixView a;
  MatrixView shrunk;
  MatrixNorm norm;

  LAFEM_HOST_DEVICE void operator()(Index place) const {
    const bool along_row = norm == MatrixNorm::row_sums;
    const Index row = place % shrunk.rows * (along_row ? 1 : length);
    const Index column = place / shrunk.rows * (along_row ? length : 1);
    const Index count = smaller(length, along_row ? a.columns - column : a.rows - row);
    const S* const first = static_cast<const S*>(a.data) + row + column * a.ld;

    Norm<S> squares{};
    double size = 0;
    for (Index k = 0; k < count; ++k) {
      const auto value = cast<Compute<S>>(first[along_row ? k * a.ld : k]);
      if (norm == MatrixNorm::frobenius) squares.add(value);
      else if (norm != MatrixNorm::largest_entry) size += magnitude(value);
      else if (exceeds(magnitude(value), size)) size = magnitude(value);
    }
    static_cast<double*>(shrunk.data)[place] = norm == MatrixNorm::frobenius ? squares.result().re : size;
  }
};

/// Summed in double. The result's real part is the norm; NaN if any entry is.
void matrix_norm(const Queue& queue, Cell* result, const MatrixView& a, MatrixNorm norm);

}  // namespace lafem::detail::arch
