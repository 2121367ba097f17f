#include <lafem/arch/out_of_core/tiling.hpp>
#include <lafem/util/fail.hpp>

#include <bit>
#include <cmath>

namespace lafem::detail {
namespace {

constexpr Index least_side = 16;  // of a tile; all cuts are multiples of it, which keeps columns aligned

/// The side of `count` tiles that cover `whole`.
Index side_for(Index whole, Index count) {
  return smaller(whole, round_up(divide_up(whole, count), least_side));
}

/// The longest tiles of so many lines that fit, evenly long; none, with a length of zero.
Tiling longest_fit(const StreamedShape& shape, Index lines, Index depth, Index budget) {
  Index too_few = 0;
  Index enough = divide_up(shape.length, least_side) + 1;
  const Index none = enough;
  while (enough - too_few > 1) {
    const Index count = (too_few + enough) / 2;
    (Tiling{lines, side_for(shape.length, count), depth}.bytes(shape) <= budget ? enough : too_few) = count;
  }
  return {lines, enough == none ? 0 : side_for(shape.length, enough), depth};
}

}  // namespace

Index Tiling::bytes(const StreamedShape& shape) const {
  const Format sums = compute_format(shape.input);
  const Index tile = lines * length * (bytes_of(sums) + (shape.output != sums ? bytes_of(shape.output) : 0));
  const Index widened_slice = shape.solves && shape.input != sums ? depth * lines * bytes_of(sums) : 0;
  return tile_slots(shape) * tile + 2 * depth * (lines + length) * bytes_of(shape.input) + widened_slice;
}

Tiling choose_tiling(const char* operation, const StreamedShape& shape, Index budget) {
  // Slices take about a fifth of the budget. A slice across the columns travels as many short runs, and those
  // reach the link's speed only from 8 KiB on; that is worth more than the larger tiles that thinner ones
  // allow.
  const auto entries = double(larger<Index>(budget, 0)) / double(bytes_of(compute_format(shape.input)));
  const auto deepest = static_cast<Index>(std::bit_floor(static_cast<std::size_t>(std::sqrt(entries) / 16)));
  const Index depth = smaller(shape.depth, larger(deepest, least_side));

  Tiling best{};
  double least_upload = 0;
  for (Index count = 1; count <= divide_up(shape.lines, least_side); count += 1 + count / 16) {
    const Tiling tiling = longest_fit(shape, side_for(shape.lines, count), depth, budget);
    if (tiling.length == 0) continue;
    // Each factor passes once for each tile across the other; of a triangle, and what it meets, about half.
    const auto across = static_cast<double>(divide_up(shape.length, tiling.length));
    const auto down = static_cast<double>(divide_up(shape.lines, tiling.lines));
    const double upload =
        across * double(shape.lines) + (shape.triangular ? down + 1 : down) * double(shape.length);
    if (best.length == 0 || upload < least_upload) {
      best = tiling;
      least_upload = upload;
    }
    if (across == 1) break;
  }
  if (best.length > 0) return best;

  const Tiling smallest{smaller(shape.lines, least_side), smaller(shape.length, least_side),
                        smaller(shape.depth, least_side)};
  if (smallest.bytes(shape) <= budget) return smallest;
  const Index needed =
      smaller(smallest.bytes(shape), Tiling{shape.lines, shape.length, smallest.depth}.bytes(shape));
  fail<ResourceError>("{}: a budget of {} bytes is too small; at least {} bytes are needed", operation,
                      budget, needed);
}

}  // namespace lafem::detail
