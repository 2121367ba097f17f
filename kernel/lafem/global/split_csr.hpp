#pragma once

#include <lafem/arch/sparse/csr_storage.hpp>
#include <lafem/global/halo.hpp>

namespace lafem::detail {

/// An entry on the host, by its global indices.
struct GlobalEntry {
  Index row;
  Index column;
  Cell value;
};
using GlobalEntries = std::vector<GlobalEntry>;

/// What a rank has of a distributed matrix, besides the part in its own columns.
struct RankRows {
  /// A vector's own entries, `width` for each unknown, and then its ghosts'. Collective.
  WorkVector with_ghosts(const WorkVector& v, int width = 1) const {
    return halo ? halo->extend(v, width) : v;
  }
  Array<Column> with_ghosts(const Array<Column>& numbers) const;

  /// The ghosts' entries of a vector, which stay valid until the next product; null in one process.
  /// Collective.
  const void* ghosts_of(const VectorView& x) const {
    return halo ? halo->fetch(context, {x, x}, [] {}) : nullptr;
  }

  /// `ghost`, with the columns by the halo's Numbering.
  CsrStorage ghost_after_own() const;

  Context context;
  Ranges rows;
  CsrStorage ghost;  ///< a column for each of the halo's ghosts
  std::shared_ptr<const Halo> halo;
};

/// A rank's rows of a matrix, split by who owns the columns. In one process there is only `own`. Copies share
/// the arrays, whose Context is the local one.
struct SplitCsr : RankRows {
  SplitCsr(const Context& where, Ranges row_ranges, CsrStorage own_part, CsrStorage ghost_part,
           std::shared_ptr<const Halo> ghosts)
      : RankRows{where, std::move(row_ranges), std::move(ghost_part), std::move(ghosts)},
        own(std::move(own_part)) {}

  /// One with no entries in other ranks' columns. Collective.
  static SplitCsr of(CsrStorage own);

  /// The sum of all ranks' local matrices and further entries, which go to the owners of their rows.
  /// Collective. A large `local` is best moved in, as it is then freed before the sum is formed.
  static SplitCsr assemble(const Context& context, CsrStorage local, const Numbering& rows,
                           const Numbering& columns, GlobalEntries further = {});
  static SplitCsr assemble(const Context& context, Format format, const Ranges& rows, const Ranges& columns,
                           GlobalEntries entries);

  /// Both parts, with the columns by the halo's Numbering.
  CsrStorage extended() const;

  /// The same with each part's values replaced by what the function makes of that part.
  template <class Change>
  SplitCsr changed(const Change& change) const {
    return {context, rows, change(own), halo ? change(ghost) : ghost, halo};
  }
  SplitCsr in_format(Format format) const {
    return changed([&](const CsrStorage& part) { return part.in_format(format); });
  }

  SplitView view() const { return {{own.view()}, ghost.view()}; }

  Numbering columns() const { return halo ? halo->numbering : Numbering{{context, own.columns}}; }

  /// Of the own rows.
  GlobalEntries entries() const;

  /// Of all ranks. Collective.
  Index nonzeros() const { return total(context, own.nonzeros + ghost.nonzeros); }

  CsrStorage own;
};

/// A local matrix's entries, where its first row and column have these numbers. Waits.
GlobalEntries entries_of(const CsrStorage& local, const Numbering& rows, const Numbering& columns,
                         Index first_row = 0, Index first_column = 0);

/// The pattern of the whole matrix on the first rank's host, with the columns of a row in any order. The
/// other ranks get one without rows. Collective.
CsrStorage pattern_on_first(const SplitCsr& a);

/// For the end of a step on a large matrix on the host. The step's freed temporaries would else stay with the
/// process, and add to the peak of the next step.
void release_temporaries(const CsrStorage& worked_on);

/// From entries that have local indices.
CsrStorage from_entries(const Context& context, Format format, Index rows, Index columns,
                        const GlobalEntries& entries);

/// The rows of a matrix that belong to a halo's ghosts, one for each, and the Numbering of their columns.
/// Collective.
std::pair<CsrStorage, Numbering> fetch_rows(const Halo& halo, const CsrStorage& a, const Numbering& columns);

}  // namespace lafem::detail
