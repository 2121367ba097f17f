// A = L D U without pivoting, left-looking by supernodes (Ng and Peyton, 1993), on the threads of one
// process.
#pragma once

#include <lafem/arch/generic/panel_kernels.hpp>
#include <lafem/container/columns.hpp>
#include <lafem/precond/supernodal/layout.hpp>

namespace lafem::detail::supernodal {

/// The entries of L and of U^T, in one Layout. For a symmetric matrix the two are one.
struct Factors {
  const Layout& layout;
  Format format;
  void* lower;
  void* upper;

  template <class T>
  generic::PanelPair<T> of(const Panel& panel) const {
    return {static_cast<T*>(lower) + panel.values, static_cast<T*>(upper) + panel.values, panel.height,
            panel.width};
  }
};

struct PivotLimits {
  double null;    ///< a pivot is null if no entry of its row and column is greater; 0 for never
  double growth;  ///< the factorisation is given up at a greater one
};

struct Outcome {
  generic::PivotRecord pivots;
  std::vector<Index> null_pivots;  ///< their unknowns, rising
};

/// Fills the factors, for a matrix and its transpose in their format.
Outcome factorize(const Factors& factors, const CsrView& a, const CsrView& transposed, PivotLimits limits);

/// x = (L D U)^-1 x, for vectors on the host in the factors' format.
void substitute(const Factors& factors, const ColumnsView& x);

}  // namespace lafem::detail::supernodal
