#pragma once

#include <lafem/arch/amg/node_strength.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/survey.hpp>
#include <lafem/multigrid/aggregates.hpp>
#include <lafem/multigrid/node_members.hpp>

namespace lafem::detail {

/// A matrix with an entry for each pair of a rank's nodes that are coupled.
template <class W>
class NodeMatrix {
 public:
  /// Where each of a node's unknowns has a mode, the trace of a real block tells whether two nodes pull each
  /// other along. The nodes must outlive it. Collective.
  NodeMatrix(const SurveyedMatrix& level, const BlockMatrix& a, const NodeMembers& nodes, int modes)
      : nodes_(nodes),
        is_signed_(modes >= nodes.size && !is_complex<W>),
        scales_(
            level.matrix.stored().with_ghosts(arch::unit_diagonal_scales(a.context, level.inverse_diagonal))),
        ghost_(level.matrix.stored().ghost_after_own()),
        norms_(a.blocks.with_values(Format::float64)),
        inverses_(a.context, norms_.rows, norms_.format) {
    const Array<Column> rows(a.context, norms_.nonzeros);
    for_each(a.context, norms_.rows, arch::SpreadRowNumber{norms_.view(), rows});
    for_each(a.context, norms_.nonzeros,
             arch::MeasureBlock<W>{norms_.values.as<double>(), a.view(), rows, nodes.slots(),
                                   static_cast<double*>(scales_.data), is_signed_});
    arch::survey_rows(norms_, inverses_);
    if (level.has_long_rows()) limit_ = usual_row_length(norms_.rows, norms_.nonzeros);
    if (ghost_.nonzeros == 0) return;
    largest_at_border_ = {a.context, norms_.rows};
    for_each(a.context, norms_.rows, arch::FindLargestAtBorder<W>{border(), norms_.view()});
  }

  /// The couplings between the rank's nodes.
  CsrStorage strong(double strength) const {
    return strong_couplings({norms_, {norms_.context, norms_.format}}, nullptr, inverses_, strength, limit_,
                            largest_at_border_)
        .own;
  }

  /// Those of each unknown to ghosts, which are numbered after the own unknowns.
  CsrStorage strong_at_border(double strength) const {
    if (ghost_.nonzeros == 0) return ghost_;
    return arch::write_rows(ghost_.context, ghost_.rows, ghost_.columns,
                            arch::ListStrongAtBorder<W>{{}, border(), static_cast<float>(strength)})
        .pattern;
  }

 private:
  arch::BorderCouplings<W> border() const {
    return {
        {ghost_.view(), static_cast<double*>(scales_.data)}, nodes_.slots(), is_signed_, largest_at_border_};
  }

  const NodeMembers& nodes_;
  bool is_signed_;
  WorkVector scales_;
  CsrStorage ghost_;
  CsrStorage norms_;
  WorkVector inverses_;
  Array<float> largest_at_border_;
  RowLimit limit_;
};

}  // namespace lafem::detail
