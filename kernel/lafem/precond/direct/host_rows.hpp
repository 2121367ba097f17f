#pragma once

#include <lafem/global/split_csr.hpp>
#include <lafem/precond/ordering/nested_dissection.hpp>

namespace lafem::detail {

/// A rank's rows on the host, with the global index of each column.
class HostRows {
 public:
  explicit HostRows(const SplitCsr& a)
      : own_(a.own.on_host()),
        ghost_(a.halo ? a.ghost.on_host() : a.ghost),
        first_(a.rows.first()),
        halo_(a.halo) {}

  Index nonzeros() const { return own_.nonzeros + ghost_.nonzeros; }

  /// The block of the rank's own columns.
  CsrView own() const { return own_.view(); }

  /// Calls visit(row, column, pointer to the value) row by row, with global indices.
  template <class Visit>
  void each_entry(bool lower_triangle, Visit visit) const {
    const Index bytes = bytes_of(own_.format);
    const auto walk = [&](const CsrView& part, Index row, const auto& global) {
      for (Index k = part.offsets[row], end = part.offsets[row + 1]; k < end; ++k) {
        const Index column = global(part.indices[k]);
        if (lower_triangle && column > first_ + row) break;
        visit(first_ + row, column, static_cast<const char*>(part.values) + k * bytes);
      }
    };
    const CsrView own = own_.view();
    const CsrView ghost = ghost_.view();
    for (Index row = 0; row < own.rows; ++row) {
      walk(own, row, [&](Index column) { return first_ + column; });
      if (ghost.nonzeros > 0) walk(ghost, row, [&](Index column) { return halo_->numbering.ghosts[column]; });
    }
  }

 private:
  CsrStorage own_;
  CsrStorage ghost_;
  Index first_;
  std::shared_ptr<const Halo> halo_;
};

/// Of the whole matrix, on the first rank; the others get an empty one. Collective.
inline ordering::Dissection dissect_on_first(const SplitCsr& a, bool insist) {
  const CsrStorage whole = pattern_on_first(a);
  return together(a.context, [&] {
    return ordering::dissect({whole.rows, whole.view().offsets, whole.view().indices}, insist);
  });
}

}  // namespace lafem::detail
