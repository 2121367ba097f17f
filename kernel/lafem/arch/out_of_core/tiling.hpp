// How a product that exceeds the device's memory is cut. Pure arithmetic on sizes.
#pragma once

#include <lafem/scalar/format.hpp>

namespace lafem::detail {

/// A product as lines: the result has `lines` of `length`, and each sums over `depth` lines of one factor,
/// weighted by the other.
struct StreamedShape {
  Index lines;
  Index length;
  Index depth;
  Format input;
  Format output;
  bool triangular;
  bool solves;
};

/// One tile of the result stays on the device while slices of both factors pass by, `depth` lines at a time.
struct Tiling {
  Index lines;
  Index length;
  Index depth;

  /// Results alternate between two tiles, so that one is downloaded while the next is computed.
  Index tile_slots(const StreamedShape& shape) const {
    return lines < shape.lines || length < shape.length ? 2 : 1;
  }

  /// All the device memory that it takes.
  Index bytes(const StreamedShape& shape) const;
};

/// The tiling within the budget that uploads least. Throws ResourceError, with the least budget that would
/// do, if there is none.
Tiling choose_tiling(const char* operation, const StreamedShape& shape, Index budget);

}  // namespace lafem::detail
