#include <lafem/arch/sparse/row_prefetch.hpp>
#include <lafem/precond/supernodal/factorization.hpp>
#include <lafem/precond/supernodal/pipeline.hpp>
#include <lafem/util/float_traps.hpp>

#include <algorithm>
#include <numeric>

namespace lafem::detail::supernodal {
namespace {

using generic::PanelKernels;
using generic::PanelPair;
using generic::PivotRecord;

/// What the threads of a factorisation share.
struct Job {
  const Factors& factors;
  const CsrView& a;
  const CsrView& transposed;
  PivotLimits limits;

  const Layout& layout = factors.layout;
  Pipeline pipeline{layout};
  std::vector<PivotRecord> records = std::vector<PivotRecord>(layout.tasks.size());
  std::vector<char> is_null = std::vector<char>(layout.order.size());  ///< by column
  std::atomic<bool> is_given_up = false;
};

/// One thread's part in a factorisation.
template <class T>
class PanelFactorizer {
 public:
  explicit PanelFactorizer(Job& job)
      : job_(job),
        layout_(job.layout),
        place_in_panel_(Context(Backend::generic), std::ssize(layout_.order), sizeof(int)),
        places_(layout_.tallest_panel),
        room_(Context(Backend::generic),
              PanelKernels<T>::room_for(smaller(Layout::widest_panel, layout_.tallest_panel)), sizeof(T)) {}

  void operator()(const Task& task) {
    const WithoutSubnormals flushed;
    PivotRecord record;
    for (Column p = task.first_panel; p < task.end_panel && !job_.is_given_up; ++p) {
      factor(p, record);
      if (record.growth > job_.limits.growth) job_.is_given_up = true;
    }
    job_.records[layout_.panels[task.first_panel].task] = record;
  }

 private:
  void factor(Column p, PivotRecord& record) {
    const Panel& panel = layout_.panels[p];
    const PanelPair<T> own = job_.factors.of<T>(panel);
    int* const place_in_panel = place_in_panel_.as<int>();
    for (int place = 0; const Column row : layout_.rows_of(panel)) place_in_panel[row] = place++;
    load(own.upper, panel, job_.a);
    if (own.lower != own.upper) load(own.lower, panel, job_.transposed);

    for (const auto& [index, first, count] : layout_.sources_of(p)) {
      const Panel& source = layout_.panels[index];
      std::ranges::transform(layout_.rows_of(source).subspan(first), places_.begin(),
                             [&](Column row) { return place_in_panel[row]; });
      job_.pipeline.await(source, panel);
      if (job_.is_given_up) return;
      const PanelPair<T> theirs = job_.factors.of<T>(source);
      kernels_.update(&own, &theirs, first, count, places_.data(), room_.as<T>());
    }
    std::iota(places_.begin(), places_.begin() + panel.height, 0);
    kernels_.factor(&own, places_.data(), room_.as<T>(), job_.limits.null, &job_.is_null[panel.first],
                    &record);
  }

  /// Each column of the panel gets its unknown's row of the matrix, from the diagonal on.
  void load(T* entries, const Panel& panel, const CsrView& matrix) const {
    constexpr Index values_ahead = 6;
    std::fill_n(entries, Index{panel.width} * panel.height, T{});
    for (Column column = panel.first; column < panel.first + panel.width; ++column, entries += panel.height) {
      prefetch_rows(matrix.offsets, matrix.indices, std::span(layout_.order).subspan(column));
      if (column + values_ahead < matrix.rows)
        __builtin_prefetch(static_cast<const T*>(matrix.values) +
                           matrix.offsets[layout_.order[column + values_ahead]]);
      const Column unknown = layout_.order[column];
      for (Index k = matrix.offsets[unknown], end = matrix.offsets[unknown + 1]; k < end; ++k) {
        const Column row = layout_.place_of[matrix.indices[k]];
        if (row >= column) entries[place_in_panel_.as<int>()[row]] = matrix.value<T>(k);
      }
    }
  }

  Job& job_;
  const Layout& layout_;
  PanelKernels<T> kernels_ = PanelKernels<T>::for_this_processor();
  Buffer place_in_panel_;  // by row, for those of the present panel
  std::vector<int> places_;
  Buffer room_;
};

}  // namespace

Outcome factorize(const Factors& factors, const CsrView& a, const CsrView& transposed, PivotLimits limits) {
  Job job{factors, a, transposed, limits};
  with_arithmetic_type(factors.format, [&]<class T>(T) {
    job.pipeline.run(Pipeline::to_root, [&] { return PanelFactorizer<T>(job); });
  });

  Outcome outcome;
  for (const auto& [smallest, growth] : job.records)
    outcome.pivots = {smaller(outcome.pivots.smallest, smallest), larger(outcome.pivots.growth, growth)};
  for (Index unknown = 0; unknown < a.rows; ++unknown) {
    if (job.is_null[job.layout.place_of[unknown]] != 0) outcome.null_pivots.push_back(unknown);
  }
  return outcome;
}

}  // namespace lafem::detail::supernodal
