// The dense arithmetic of a supernodal factorisation A = L D U and of its substitutions. A panel is some
// columns of L, or of U^T, from their diagonal down. It has D in place of its unit diagonal, and what it
// holds above the diagonal has no meaning.
#pragma once

#include <lafem/scalar/format.hpp>

namespace lafem::detail::generic {

/// The same panel of L and of U^T, by columns. For a symmetric matrix the two are one.
template <class T>
struct PanelPair {
  T* lower;
  T* upper;
  int height;
  int width;
};

/// What the pivots of a factorisation without pivoting were like.
struct PivotRecord {
  double smallest = 1;  ///< the least |d_j|
  double growth = 0;    ///< the greatest |l_ij d_j u_jk|; infinite after a pivot that is zero or not finite
};

template <class T>
struct PanelKernels {
  /// The entries of room that `update` and `factor` need for panels of up to this width.
  static constexpr Index room_for(Index width) { return (width + 64) * width; }

  /// Those for the instruction set in use. They may read a register's length past a panel's end.
  static PanelKernels for_this_processor();

  /// target -= L D U of the source, from its row `first` down, of which `count` rows are columns of the
  /// target. `places` has the target's row for each of the source's rows from `first` on.
  void (*update)(const PanelPair<T>* target, const PanelPair<T>* source, int first, int count,
                 const int* places, T* room);

  /// Factors a panel that has had all its updates. `places` is 0, 1, 2 and so on. A pivot whose row and
  /// column are at most `null_pivot` becomes 1, and is marked in `is_null`.
  void (*factor)(const PanelPair<T>* panel, const int* places, T* room, double null_pivot, char* is_null,
                 PivotRecord* record);

  /// x = L^-1 x for the diagonal block of a panel.
  void (*forward)(const T* panel, int height, int width, T* x);

  /// y[rows] -= A x for `count` rows of a panel, of which `a` is the first.
  void (*subtract)(const T* a, int height, int width, int count, const T* x, const int* rows, T* y);

  /// The first `width` entries of x become D^-1 times themselves, less the products of the panel's columns
  /// with the entries of x below them.
  void (*backward)(const T* panel, int height, int width, T* x);
};

}  // namespace lafem::detail::generic
