#include <lafem/arch/dense/transpose.hpp>
#include <lafem/util/parallel.hpp>

#include <array>

namespace lafem::detail::generic {

/// Through a tile on the stack, so that both matrices are passed along their columns.
void transpose(const MatrixView& y, const MatrixView& x, bool conjugated) {
  constexpr Index edge = 32;
  const Index tile_rows = divide_up(x.rows, edge);
  with_storage_type(x.format, [&]<class S>(S) {
    parallel_for(tile_rows * divide_up(x.columns, edge), schedule_for(2 * x.bytes()), [&](Index t) {
      const Index row = t % tile_rows * edge;
      const Index column = t / tile_rows * edge;
      const Index rows = smaller(edge, x.rows - row);
      const Index columns = smaller(edge, x.columns - column);
      const S* from = static_cast<const S*>(x.data) + row + column * x.ld;
      S* to = static_cast<S*>(y.data) + column + row * y.ld;

      std::array<S, edge * edge> tile;
      for (Index j = 0; j < columns; ++j) {
        for (Index i = 0; i < rows; ++i) tile[j + i * edge] = from[i + j * x.ld];
      }
      for (Index i = 0; i < rows; ++i) {
        for (Index j = 0; j < columns; ++j)
          to[j + i * y.ld] = conjugated ? conj(tile[j + i * edge]) : tile[j + i * edge];
      }
    });
  });
}

}  // namespace lafem::detail::generic
