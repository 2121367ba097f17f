#include <lafem/precond/supernodal/factorization.hpp>
#include <lafem/precond/supernodal/pipeline.hpp>
#include <lafem/util/float_traps.hpp>

#include <algorithm>

namespace lafem::detail::supernodal {
namespace {

/// Substitutions in vectors that are in the order of the factors' columns. Each panel serves all vectors
/// while it is in the cache.
template <class T>
class Substitution {
 public:
  Substitution(const Factors& factors, std::span<T> vectors)
      : factors_(factors), layout_(factors.layout), vectors_(vectors) {}

  /// x = L^-1 x. A thread writes only its task's part of x, so the panels near the root fetch their updates.
  void forward() const {
    Pipeline pipeline(layout_);
    pipeline.run(Pipeline::to_root, [&] {
      return [&](const Task& task) {
        const WithoutSubnormals flushed;
        if (task.is_near_root) fetch_updates(task.first_panel, pipeline);
        const Panel& last = layout_.panels[task.end_panel - 1];
        for (Column p = task.first_panel; p < task.end_panel; ++p)
          forward_in(layout_.panels[p], last.first + last.width);
      };
    });
  }

  /// x = (D U)^-1 x
  void backward() const {
    Pipeline pipeline(layout_);
    pipeline.run(Pipeline::from_root, [&] {
      return [&, gathered = std::vector<T>(layout_.tallest_panel)](const Task& task) mutable {
        const WithoutSubnormals flushed;
        for (Column p = task.end_panel - 1; p >= task.first_panel; --p) {
          const Panel& panel = layout_.panels[p];
          if (panel.parent >= 0) pipeline.await(layout_.panels[panel.parent], panel);
          backward_in(panel, gathered.data());
        }
      };
    });
  }

 private:
  template <class Visit>
  void each_vector(const Visit& visit) const {
    for (std::size_t start = 0; start < vectors_.size(); start += layout_.order.size())
      visit(&vectors_[start]);
  }

  /// Subtracts from x what so many rows of a panel of L, from its row `first` on, make of it.
  void subtract(const Panel& panel, int first, int count, T* x) const {
    kernels_.subtract(factors_.of<T>(panel).lower + first, panel.height, panel.width, count, x + panel.first,
                      layout_.rows_of(panel).data() + first, x);
  }

  void fetch_updates(Column p, const Pipeline& pipeline) const {
    for (const Source& source : layout_.sources_of(p)) {
      pipeline.await(layout_.panels[source.panel], layout_.panels[p]);
      each_vector(
          [&](T* x) { subtract(layout_.panels[source.panel], source.first_row, source.row_count, x); });
    }
  }

  /// It updates the rows before `end`.
  void forward_in(const Panel& panel, Column end) const {
    const std::span<const Column> below = layout_.rows_of(panel).subspan(panel.width);
    const auto count = static_cast<int>(std::ranges::lower_bound(below, end) - below.begin());
    each_vector([&](T* x) {
      kernels_.forward(factors_.of<T>(panel).lower, panel.height, panel.width, x + panel.first);
      subtract(panel, panel.width, count, x);
    });
  }

  void backward_in(const Panel& panel, T* gathered) const {
    each_vector([&](T* x) {
      std::ranges::transform(layout_.rows_of(panel), gathered, [&](Column row) { return x[row]; });
      kernels_.backward(factors_.of<T>(panel).upper, panel.height, panel.width, gathered);
      std::copy_n(gathered, panel.width, x + panel.first);
    });
  }

  const Factors& factors_;
  const Layout& layout_;
  std::span<T> vectors_;
  generic::PanelKernels<T> kernels_ = generic::PanelKernels<T>::for_this_processor();
};

}  // namespace

void substitute(const Factors& factors, const ColumnsView& x) {
  const std::vector<Column>& order = factors.layout.order;
  const Index size = std::ssize(order);
  with_arithmetic_type(factors.format, [&]<class T>(T) {
    std::vector<T> ordered(size * x.count);
    for (int j = 0; j < x.count; ++j) {
      const T* const given = static_cast<const T*>(x[j].data);
      for (Index place = 0; place < size; ++place) ordered[j * size + place] = given[order[place]];
    }
    const Substitution<T> substitution(factors, ordered);
    substitution.forward();
    substitution.backward();
    for (int j = 0; j < x.count; ++j) {
      T* const solution = static_cast<T*>(x[j].data);
      for (Index place = 0; place < size; ++place) solution[order[place]] = ordered[j * size + place];
    }
  });
}

}  // namespace lafem::detail::supernodal
