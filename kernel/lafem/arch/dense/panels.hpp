// The order in which a triangular product or solve may visit its panels. Pure arithmetic on indices.
#pragma once

#include <lafem/arch/dense/modes.hpp>
#include <lafem/arch/engine/matrix_view.hpp>

namespace lafem::detail {

enum class Direction { forward, backward };

/// A line of the result depends on the lines before it, or on those after it. `shape` is taken after the op.
constexpr bool depends_on_earlier(Side side, Uplo shape) {
  return (side == Side::left) == (shape == Uplo::lower);
}

/// In place, a product must read lines before they are overwritten, and a solve after they are solved.
constexpr Direction product_direction(Side side, Uplo shape) {
  return depends_on_earlier(side, shape) ? Direction::backward : Direction::forward;
}
constexpr Direction solve_direction(Side side, Uplo shape) {
  return depends_on_earlier(side, shape) ? Direction::forward : Direction::backward;
}

/// Three runs that together make up the whole range.
struct Panel {
  Range lines;
  Range visited;
  Range ahead;
};

/// The smallest range that holds two that touch.
constexpr Range joined(Range a, Range b) { return {smaller(a.first, b.first), a.count + b.count}; }

/// A range in panels of one width, for a range-based for. The cuts do not depend on the direction; only the
/// panel with the highest indices may be short.
class Panels {
 public:
  constexpr Panels(Range whole, Index width, Direction direction = Direction::forward)
      : whole_(whole), width_(width), direction_(direction) {}

  constexpr Index size() const { return divide_up(whole_.count, width_); }

  constexpr Panel operator[](Index step) const {
    const bool forward = direction_ == Direction::forward;
    const Index first = whole_.first + (forward ? step : size() - 1 - step) * width_;
    const Range lines{first, smaller(width_, whole_.end() - first)};
    const Range before{whole_.first, first - whole_.first};
    const Range after{lines.end(), whole_.end() - lines.end()};
    return {lines, forward ? before : after, forward ? after : before};
  }

  struct Iterator {
    const Panels* panels;
    Index step;

    constexpr Panel operator*() const { return (*panels)[step]; }
    constexpr void operator++() { ++step; }
    friend bool operator==(const Iterator&, const Iterator&) = default;
  };
  constexpr Iterator begin() const { return {this, 0}; }
  constexpr Iterator end() const { return {this, size()}; }

 private:
  Range whole_;
  Index width_;
  Direction direction_;
};

}  // namespace lafem::detail
