#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/block_operator.hpp>
#include <lafem/container/sparse/operator.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <numeric>

namespace lafem {

namespace detail {
namespace {

struct Tile {
  int place[2];  ///< row and column
  std::shared_ptr<const Operator> matrix;
  bool transposed;
  bool conjugated;
  Cell factor;

  Index size(int axis) const { return (axis == 0) != transposed ? matrix->rows : matrix->columns; }
};

/// The grid's rows or columns.
struct Axis {
  Axis(const std::vector<Tile>& tiles, int axis) {
    const char* const word = axis == 0 ? "row" : "column";
    for (const Tile& tile : tiles) {
      const int line = tile.place[axis];
      if (line < 0 || line >= std::ssize(tiles))
        fail("BlockOperator: {} blocks cannot fill a grid up to {} {}", tiles.size(), word, line);
      sizes.resize(larger<std::size_t>(sizes.size(), line + 1), -1);
      if (sizes[line] >= 0 && sizes[line] != tile.size(axis))
        fail("BlockOperator: block ({}, {}) has {} {}s, and another in its {} has {}", tile.place[0],
             tile.place[1], tile.size(axis), word, word, sizes[line]);
      sizes[line] = tile.size(axis);
    }
    for (const Index size : sizes) {
      if (size < 0) fail("BlockOperator: {} {} of the grid has no block", word, starts.size() - 1);
      starts.push_back(starts.back() + size);
    }
  }

  std::vector<Index> sizes;
  std::vector<Index> starts{0};
};

class Grid final : public Operator {
 public:
  Grid(std::vector<Tile> tiles, const Axis& down, const Axis& across)
      : Operator(tiles[0].matrix->context, tiles[0].matrix->format, down.starts.back(), across.starts.back()),
        axes{down, across},
        tiles_(std::move(tiles)) {}

  void multiply(const Queue& queue, const Product& product) const override {
    multiply_tiles(queue, product, 0, false);
    take_dot(queue, product);
  }

  void multiply_transposed(const Queue& queue, const Product& product, bool conjugated) const override {
    multiply_tiles(queue, product, 1, conjugated);
  }

  std::optional<CsrStorage> entries() const override {
    std::vector<arch::Part> parts;
    for (const Tile& tile : tiles_) {
      const std::optional<CsrStorage> part = tile.matrix->entries();
      if (!part) return std::nullopt;
      parts.push_back({tile.transposed ? arch::transpose(*part, tile.conjugated) : *part,
                       axes[0].starts[tile.place[0]], axes[1].starts[tile.place[1]], tile.factor});
    }
    return arch::join(context, format, rows, columns, parts);
  }

  bool reads(const VectorView& memory) const override {
    return std::ranges::any_of(tiles_, [&](const Tile& tile) { return tile.matrix->reads(memory); });
  }

  bool can_record() const override {
    return std::ranges::all_of(
        tiles_, [](const Tile& tile) { return !tile.transposed && tile.matrix->can_record(); });
  }

  const Axis axes[2];

 private:
  /// The results lie along `axis`. The first tile of each also brings in beta z.
  void multiply_tiles(const Queue& queue, const Product& whole, int axis, bool conjugated) const {
    for (const Tile& tile : tiles_) {
      if (tile.transposed == (axis == 1) && tile.conjugated != conjugated && is_complex_format(format))
        fail("apply: block ({}, {}) would be conjugated without being transposed", tile.place[0],
             tile.place[1]);
    }
    std::vector<bool> begun(axes[axis].sizes.size());
    for (const Tile& tile : tiles_) {
      const int line = tile.place[axis];
      const Index first = axes[axis].starts[line];
      Product part = whole;
      part.dot = nullptr;
      part.y = whole.y.range(first, tile.size(axis));
      part.x = whole.x.range(axes[1 - axis].starts[tile.place[1 - axis]], tile.size(1 - axis));
      part.alpha.constant = whole.alpha.constant * (conjugated ? conj(tile.factor) : tile.factor);
      part.z = begun[line] || whole.z == nullptr
                   ? part.y.data
                   : static_cast<const char*>(whole.z) + first * bytes_of(format);
      if (begun[line]) part.beta = Factor::of(1);
      begun[line] = true;
      if (tile.transposed == (axis == 1)) tile.matrix->multiply(queue, part);
      else tile.matrix->multiply_transposed(queue, part, tile.conjugated != conjugated);
    }
  }

  std::vector<Tile> tiles_;
};

template <class Block>
std::shared_ptr<Operator> grid_of(const std::vector<Block>& blocks) {
  if (blocks.empty()) fail("BlockOperator: the list of blocks is empty");
  std::vector<Tile> tiles;
  for (const Block& block : blocks) {
    common_device("BlockOperator", blocks[0].matrix.context(), block.matrix.context());
    const auto& matrix = Containers::body(block.matrix);
    if (block.op == Op::conjugate && is_complex_format(matrix->format))
      fail("BlockOperator: block ({}, {}) is conjugated without being transposed", block.row, block.column);
    const bool adjoint = block.op == Op::conjugate_transpose;
    tiles.push_back({{block.row, block.column},
                     matrix,
                     adjoint || block.op == Op::transpose,
                     adjoint,
                     to_cell(block.factor)});
  }
  const auto place = [](const Tile& tile) { return std::pair(tile.place[0], tile.place[1]); };
  std::ranges::sort(tiles, {}, place);
  if (const auto twin = std::ranges::adjacent_find(tiles, {}, place); twin != tiles.end())
    fail("BlockOperator: there are two blocks at ({}, {})", twin->place[0], twin->place[1]);
  const Axis down(tiles, 0);
  const Axis across(tiles, 1);
  return std::make_shared<Grid>(std::move(tiles), down, across);
}

}  // namespace
}  // namespace detail

template <detail::ArithmeticEntry T>
BlockOperator<T>::BlockOperator(const std::vector<Block>& blocks)
    : detail::SparseMatrix<T>(detail::grid_of(blocks)) {}

template <detail::ArithmeticEntry T>
const std::vector<Index>& BlockOperator<T>::row_sizes() const {
  return static_cast<const detail::Grid&>(*this->body()).axes[0].sizes;
}

template <detail::ArithmeticEntry T>
const std::vector<Index>& BlockOperator<T>::column_sizes() const {
  return static_cast<const detail::Grid&>(*this->body()).axes[1].sizes;
}

template class BlockOperator<float>;
template class BlockOperator<double>;
template class BlockOperator<std::complex<float>>;
template class BlockOperator<std::complex<double>>;

}  // namespace lafem
