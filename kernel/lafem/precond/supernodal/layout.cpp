#include <lafem/precond/supernodal/layout.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lafem::detail::supernodal {
namespace {

/// A task of subtrees has at most this share of all work, which keeps some dozens of threads busy.
constexpr double share_of_task = 1.0 / 64;

/// Less work than so many flops is not worth a task of its own.
constexpr double least_work_of_task = 1e6;

/// Clearing an entry and scattering to it take as long as so many flops.
constexpr double flops_per_entry = 100;

/// The kernels load whole registers, and so read up to 16 floats past a panel. That must not be another
/// thread's.
constexpr Index padding = 16;

double flops_of(const Panel& panel) {
  const double below = panel.height - panel.width;
  return (std::pow(double(panel.height), 3) - std::pow(below, 3)) / 3;
}

}  // namespace

Layout::Layout(Supernodes supernodes) : order(std::move(supernodes.order)), place_of(places_in(order)) {
  cut_into_panels(supernodes);
  link_parents();
  list_sources();
  share_work();
  for (Column p = 0; Panel & panel : panels) {
    panel.values = stored_entries;
    stored_entries += Index{panel.width} * panel.height + (++p == tasks[panel.task].end_panel ? padding : 0);
    entries += Index{panel.width} * panel.height - panel.width * (panel.width - 1) / 2;
    flops += flops_of(panel);
    tallest_panel = larger(tallest_panel, panel.height);
  }
}

void Layout::cut_into_panels(const Supernodes& supernodes) {
  panel_of.reserve(order.size());
  for (const auto& [first, width, below] : supernodes.list) {
    const Index start = std::ssize(rows);
    rows.resize(start + width);
    std::iota(rows.begin() + start, rows.end(), first);
    rows.insert(rows.end(), below.begin(), below.end());
    for (Column done = 0; done < width; done += widest_panel) {
      const int own = smaller<int>(widest_panel, width - done);
      panel_of.insert(panel_of.end(), own, static_cast<Column>(panels.size()));
      panels.push_back({first + done, own, static_cast<int>(std::ssize(rows) - start - done), start + done});
    }
  }
}

/// The panels of one supernode share the end of their rows.
void Layout::link_parents() {
  const auto end_of_rows = [&](Column p) { return panels[p].rows + panels[p].height; };
  for (Column p = 0; p < std::ssize(panels); ++p) {
    Panel& panel = panels[p];
    panel.parent = panel.height > panel.width ? panel_of[rows_of(panel)[panel.width]] : -1;
    while (panel.parent > p + 1 && end_of_rows(panel.parent - 1) == end_of_rows(panel.parent)) --panel.parent;
  }
}

void Layout::list_sources() {
  const auto each_update = [&](const auto& visit) {
    for (Column p = 0; p < std::ssize(panels); ++p) {
      const std::span<const Column> own = rows_of(panels[p]);
      for (int first = panels[p].width, end = first; first < panels[p].height; first = end) {
        const Column target = panel_of[own[first]];
        while (end < panels[p].height && own[end] < panels[target].first + panels[target].width) ++end;
        visit(target, Source{p, first, end - first});
      }
    }
  };
  source_starts.resize(panels.size() + 2);
  each_update([&](Column target, const Source& /*source*/) { ++source_starts[target + 2]; });
  std::partial_sum(source_starts.begin(), source_starts.end(), source_starts.begin());
  sources.resize(source_starts.back());
  each_update([&](Column target, const Source& source) { sources[source_starts[target + 1]++] = source; });
}

/// The tasks of subtrees come first, from the largest down. The panels near the root follow by the work
/// beneath them, which interleaves the branches.
void Layout::share_work() {
  const auto count = static_cast<Column>(panels.size());
  std::vector<double> subtree_work(count);
  double all_work = 0;
  for (Column p = 0; p < count; ++p) {
    const Panel& panel = panels[p];

    subtree_work[p] += flops_of(panel) + flops_per_entry * panel.width * panel.height;
    (panel.parent >= 0 ? subtree_work[panel.parent] : all_work) += subtree_work[p];
  }
  const double most = larger(share_of_task * all_work, least_work_of_task);

  std::vector<std::pair<double, Task>> ranked;
  for (Column p = 0, first = 0; p < count; ++p) {
    const double work = subtree_work[p];
    if (work > most) {
      ranked.emplace_back(work, Task{p, p + 1, true});
    } else if (panels[p].parent >= 0 && subtree_work[panels[p].parent] <= most) {
      continue;
    } else if (!ranked.empty() && !ranked.back().second.is_near_root && work - ranked.back().first <= most) {
      ranked.back().first -= work;
      ranked.back().second.end_panel = p + 1;
    } else {
      ranked.emplace_back(-work, Task{first, p + 1, false});
    }
    first = p + 1;
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& each) { return each.first; });
  for (const auto& [rank, task] : ranked) {
    for (Column p = task.first_panel; p < task.end_panel; ++p)
      panels[p].task = static_cast<Column>(tasks.size());
    tasks.push_back(task);
  }
}

Index Layout::bytes() const {
  const auto of = []<class Item>(const std::vector<Item>& list) {
    return Index{sizeof(Item)} * std::ssize(list);
  };
  return 3 * of(order) + of(panels) + of(rows) + of(source_starts) + of(sources);
}

}  // namespace lafem::detail::supernodal
