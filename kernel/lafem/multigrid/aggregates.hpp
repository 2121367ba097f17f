// The steps of aggregation that are the same for single unknowns and for nodes.
#pragma once

#include <lafem/multigrid/coarse_unknowns.hpp>
#include <lafem/precond/surveyed_matrix.hpp>

namespace lafem::detail {

/// The patterns of a rank's own columns, and of its ghosts', which are numbered after those.
struct TwoParts {
  CsrStorage own;
  CsrStorage ghost;

  /// For the rows' lengths.
  SplitView view() const { return {{own.view()}, ghost.view()}; }
};

/// The length above which a row counts as long, where there is such a row.
using RowLimit = std::optional<Index>;

inline RowLimit row_limit_of(const SurveyedMatrix& a) {
  return a.has_long_rows() ? RowLimit(a.usual_length()) : std::nullopt;
}

/// The pattern of a matrix's strong couplings. A long row has none, and lists itself alone. `border` has the
/// size of a further coupling for each row, which it does not list.
TwoParts strong_couplings(const TwoParts& a, const Halo* halo, const VectorView& inverse_diagonal,
                          double strength, const RowLimit& limit, const float* border = nullptr);

/// Each node's aggregate, or their count for a node in none.
struct Aggregates {
  Array<Column> of_node;
  Index count;
};

/// Grows aggregates around roots that are at least three edges apart (Bell, Dalton and Olson, 2012).
Aggregates aggregates_of(const CsrStorage& graph);

/// The aggregates that a rank has made, and their owners.
struct Distribution {
  Distribution(const RankRows& a, Index aggregates, int modes)
      : made(a.context, aggregates), owned(gathered(a.context, made, modes)) {
    const Index coarse_rows = made.total() * modes;
    is_worthwhile = coarse_rows > 0 && coarse_rows <= a.rows.total() - a.rows.total() / 8;
  }

  Ranges made;
  Ranges owned;
  bool is_worthwhile;
};

/// Each unknown's aggregate, as a pattern; and then each ghost's.
CsrStorage tentative_pattern(const Context& context, const CoarseUnknowns& coarse);

}  // namespace lafem::detail
