#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/container/sparse/grid.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>

namespace lafem::detail {
namespace {

Operands matrices_of(const std::vector<Tile>& tiles) {
  Operands matrices(tiles.size());
  std::ranges::transform(tiles, matrices.begin(), &Tile::matrix);
  return matrices;
}

}  // namespace

Axis::Axis(const std::vector<Tile>& tiles, int axis) {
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

std::shared_ptr<Grid> Grid::of(std::vector<Tile> tiles) {
  if (tiles.empty()) fail("BlockOperator: the list of blocks is empty");
  for (Tile& tile : tiles) {
    common_device("BlockOperator", tiles[0].matrix->context, tile.matrix->context);
    tile.matrix = in_any_precision(tile.matrix);
  }
  std::ranges::sort(tiles, {}, &Tile::place);
  if (const auto twin = std::ranges::adjacent_find(tiles, {}, &Tile::place); twin != tiles.end())
    fail("BlockOperator: there are two blocks at ({}, {})", twin->place[0], twin->place[1]);
  const Axis down(tiles, 0);
  const Axis across(tiles, 1);
  return std::make_shared<Grid>(std::move(tiles), down, across);
}

Grid::Grid(std::vector<Tile> sorted, const Axis& down, const Axis& across)
    : UnfusedOperator(sorted[0].matrix->context, sorted[0].matrix->format, down.starts.back(),
                      across.starts.back(), matrices_of(sorted)),
      axes{down, across},
      tiles(std::move(sorted)) {}

void Grid::form(const Queue& queue, const Product& product, bool adjoint) const {
  multiply_tiles(queue, product, adjoint ? 1 : 0, adjoint);
}

void Grid::multiply_transposed(const Queue& queue, const Product& product, bool conjugated) const {
  multiply_tiles(queue, product, 1, conjugated);
}

std::optional<CsrStorage> Grid::entries() const {
  std::vector<arch::Part> parts;
  for (const Tile& tile : tiles) {
    const std::optional<CsrStorage> part = tile.matrix->entries();
    if (!part) return std::nullopt;
    parts.push_back({tile.transposed ? arch::transpose(*part, tile.conjugated) : *part,
                     axes[0].starts[tile.place[0]], axes[1].starts[tile.place[1]], tile.factor});
  }
  return arch::join(context, format, rows, columns, parts);
}

/// The results lie along `axis`. The first tile of each also brings in beta z.
void Grid::multiply_tiles(const Queue& queue, const Product& whole, int axis, bool conjugated) const {
  for (const Tile& tile : tiles) {
    if (tile.transposed == (axis == 1) && tile.conjugated != conjugated && is_complex_format(format))
      fail("apply: block ({}, {}) would be conjugated without being transposed", tile.place[0],
           tile.place[1]);
  }
  std::vector<bool> begun(axes[axis].sizes.size());
  for (const Tile& tile : tiles) {
    const int line = tile.place[axis];
    const Index first = axes[axis].starts[line];
    Product part = whole;
    part.y = whole.y.range(first, tile.size(axis));
    part.x = whole.x.range(axes[1 - axis].starts[tile.place[1 - axis]], tile.size(1 - axis));
    part.alpha.constant = whole.alpha.constant * (conjugated ? conj(tile.factor) : tile.factor);
    part.z = begun[line] || whole.z == nullptr
                 ? part.y.data
                 : static_cast<const char*>(whole.z) + first * bytes_of(whole.y.format);
    if (begun[line]) part.beta = Factor::of(1);
    begun[line] = true;
    if (tile.transposed == (axis == 1)) tile.matrix->multiply(queue, part);
    else tile.matrix->multiply_transposed(queue, part, tile.conjugated != conjugated);
  }
}

}  // namespace lafem::detail
