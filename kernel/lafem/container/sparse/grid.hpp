// The operator behind a BlockOperator.
#pragma once

#include <lafem/container/sparse/unfused_operator.hpp>

#include <array>

namespace lafem::detail {

/// factor op(matrix), at a place in the grid.
struct Tile {
  std::array<int, 2> place;  ///< row and column
  std::shared_ptr<const Operator> matrix;
  bool transposed = false;
  bool conjugated = false;
  Cell factor{1, 0};

  /// Its rows for axis 0, and its columns for axis 1.
  Index size(int axis) const { return (axis == 0) != transposed ? matrix->rows : matrix->columns; }
};

/// The grid's rows or columns.
struct Axis {
  /// Throws unless the tiles give each line one size.
  Axis(const std::vector<Tile>& tiles, int axis);

  std::vector<Index> sizes;
  std::vector<Index> starts{0};
};

class Grid final : public UnfusedOperator {
 public:
  /// The tiles may come in any order. Throws unless they fill a grid.
  static std::shared_ptr<Grid> of(std::vector<Tile> tiles);

  Grid(std::vector<Tile> sorted, const Axis& down, const Axis& across);

  bool takes(Format /*vectors*/) const override { return true; }
  void multiply_transposed(const Queue& queue, const Product& product, bool conjugated) const override;
  std::optional<CsrStorage> entries() const override;

  const std::array<Axis, 2> axes;
  const std::vector<Tile> tiles;  ///< row by row

 private:
  bool can_form(const Queue& /*queue*/, const Product& /*product*/) const override { return true; }
  void form(const Queue& queue, const Product& product, bool adjoint) const override;
  void multiply_tiles(const Queue& queue, const Product& whole, int axis, bool conjugated) const;
};

}  // namespace lafem::detail
