#pragma once

#include <lafem/arch/dense/operands.hpp>
#include <lafem/arch/engine/for_each.hpp>

namespace lafem::detail::arch {

/// Copies a block of a triangular matrix, writing out the zeros and the unit diagonal that are not stored, so
/// that gemm can take it. The copy may be the block itself. Each index takes 16 bytes of a column.
template <class S>
struct PackTriangle {
  static constexpr const char* name = "pack_triangle";
  using Types = StorageTypes;
  static constexpr Index width = 16 / sizeof(S);
  struct alignas(16) Pack {
    S entry[width];
  };

  MatrixView to;
  MatrixView from;
  Index shift;  ///< the diagonal is where row - column has this value
  Uplo uplo;
  Diag diag;
  bool aligned;

  LAFEM_HOST_DEVICE Index packs_in_column() const { return divide_up(to.rows, width); }

  /// Positive inside the stored triangle, zero on the diagonal.
  LAFEM_HOST_DEVICE Index depth(Index row, Index column) const {
    return (row - column - shift) * (uplo == Uplo::lower ? 1 : -1);
  }

  LAFEM_HOST_DEVICE void operator()(Index place) const {
    const Index column = place / packs_in_column();
    const Index row = (place - column * packs_in_column()) * width;
    const Index count = smaller(width, to.rows - row);
    const S* const source = static_cast<const S*>(from.data) + row + column * from.ld;
    S* const target = static_cast<S*>(to.data) + row + column * to.ld;

    const bool whole = aligned && count == width;
    if (whole && smaller(depth(row, column), depth(row + width - 1, column)) > 0) {
      *reinterpret_cast<Pack*>(target) = *reinterpret_cast<const Pack*>(source);
    } else if (whole && larger(depth(row, column), depth(row + width - 1, column)) < 0) {
      *reinterpret_cast<Pack*>(target) = Pack{};
    } else {
      for (Index i = 0; i < count; ++i) {
        const Index inside = depth(row + i, column);
        target[i] = inside < 0 ? S{} : (inside == 0 && diag == Diag::unit ? cast<S>(1.0F) : source[i]);
      }
    }
  }
};

/// Packs `block`, which is coupling(t.side, t.matrix, output, input) or a copy of it, into `to`.
inline OpView pack_triangle(const Queue& queue, const MatrixView& to, const OpView& block, const Triangle& t,
                            Range output, Range input) {
  const Activity activity(queue.device, "pack_triangle");
  const bool rows_are_output = (t.side == Side::left) != transposes(t.matrix.op);
  const Index shift = rows_are_output ? input.first - output.first : output.first - input.first;
  const MatrixView& from = block.stored;
  const auto addresses =
      reinterpret_cast<std::uintptr_t>(to.data) | reinterpret_cast<std::uintptr_t>(from.data);
  const bool aligned = addresses % 16 == 0 && (to.pitch() | from.pitch()) % 16 == 0;
  with_storage_type(to.format, [&]<class S>(S) {
    const PackTriangle<S> task{to, from, shift, t.uplo, t.diag, aligned};
    for_each(queue, task.packs_in_column() * to.columns, task);
  });
  queue.device.count({1, 0, 2 * to.bytes()});
  return {to, block.op};
}

}  // namespace lafem::detail::arch
