#include <lafem/global/graph_partition.hpp>
#include <lafem/global/lookup.hpp>
#include <lafem/global/regions.hpp>
#include <lafem/global/split_csr.hpp>
#include <lafem/util/shuffle.hpp>

#include <map>

namespace lafem::detail {
namespace {

/// A cube of 30^3 trilinear nodes has this share of its entries in its neighbours' columns.
constexpr double bearable_coupling = 0.07;

/// Enough for METIS to balance the parts, and for their borders to be smooth.
constexpr Index regions_per_rank = 500;

/// A region of a plane mesh with ten million nodes on a rank has about a fifth of this radius.
constexpr int most_steps = 500;

constexpr Index no_region = -1;

/// The nodes of a slab, each with `size` rows, and the nodes that those couple to.
class SlabGraph {
 public:
  SlabGraph(const Partition& slabs, const std::vector<Index>& offsets, const std::vector<Index>& columns,
            int size)
      : context_(slabs.context()),
        nodes_(context_, slabs.size() / size),
        neighbours_(neighbours_of(offsets, columns, size)),
        lookup_(context_, nodes_, neighbours_) {
    for (Index& node : neighbours_) node = lookup_.numbering.local(node);
  }

  /// Each node's region, by a breadth-first search from all seeds at once. Nodes that no seed reaches, such
  /// as those of identity rows, are dealt out in their order.
  std::vector<Index> grow_regions(Index count) const {
    const Shuffle shuffle(nodes_.total());
    std::vector<Index> regions(nodes_.own());
    for (Index node = 0; node < nodes_.own(); ++node) {
      const Index drawn = shuffle(nodes_.first() + node);
      regions[node] = drawn < count ? drawn : no_region;
    }
    for (int step = 0; step < most_steps && total(context_, spread(regions)) > 0; ++step) {
    }
    for (Index node = 0; node < nodes_.own(); ++node) {
      if (regions[node] == no_region)
        regions[node] =
            static_cast<Index>(double(nodes_.first() + node) / double(nodes_.total()) * double(count));
    }
    return regions;
  }

  /// On the first rank: the couplings between regions, and on the diagonal all of a region's own.
  CsrStorage graph_of(const std::vector<Index>& own, Index count) const {
    const std::vector<Index> regions = lookup_(own);
    std::map<std::pair<Index, Index>, double> couplings;
    for (Index node = 0; node < nodes_.own(); ++node) {
      couplings[{own[node], own[node]}] += double(1 + starts_[node + 1] - starts_[node]);
      for (Index k = starts_[node]; k < starts_[node + 1]; ++k) {
        if (const Index other = regions[neighbours_[k]]; other != own[node])
          ++couplings[std::minmax(own[node], other)];
      }
    }
    GlobalEntries entries;
    for (const auto& [pair, weight] : couplings) {
      entries.push_back({pair.first, pair.second, {weight, 0}});
      if (pair.first != pair.second) entries.push_back({pair.second, pair.first, {weight, 0}});
    }
    return from_entries(Context(Backend::generic), Format::float64, count, count,
                        gather_on_first(context_, std::move(entries)));
  }

 private:
  std::vector<Index> neighbours_of(const std::vector<Index>& offsets, const std::vector<Index>& columns,
                                   int size) {
    std::vector<Index> all;
    for (Index node = 0; node < nodes_.own(); ++node) {
      for (Index k = offsets[node * size]; k < offsets[(node + 1) * size]; ++k)
        all.push_back(columns[k] / size);
      std::sort(all.begin() + starts_.back(), all.end());
      all.erase(std::unique(all.begin() + starts_.back(), all.end()), all.end());
      starts_.push_back(std::ssize(all));
    }
    return all;
  }

  /// One step of the search. Returns the nodes that it has reached.
  Index spread(std::vector<Index>& own) const {
    const std::vector<Index> before = lookup_(own);
    Index reached = 0;
    for (Index node = 0; node < nodes_.own(); ++node) {
      for (Index k = starts_[node]; k < starts_[node + 1] && own[node] == no_region; ++k)
        own[node] = before[neighbours_[k]];
      reached += own[node] != before[node] ? 1 : 0;
    }
    return reached;
  }

  Context context_;
  Ranges nodes_;
  std::vector<Index> starts_{0};
  std::vector<Index> neighbours_;  // by the lookup's local numbers
  Lookup lookup_;
};

}  // namespace

Partition partition_slabs(const Partition& slabs, const std::vector<Index>& offsets,
                          const std::vector<Index>& columns, int block_size) {
  const Context& context = slabs.context();
  const Ranges& rows = Partitions::ranges(slabs);
  const Index foreign =
      total(context, std::ranges::count_if(columns, [&](Index column) { return !rows.owns(column); }));
  if (double(foreign) <= bearable_coupling * double(total(context, std::ssize(columns)))) return slabs;

  const SlabGraph graph(slabs, offsets, columns, block_size);
  const Index count = smaller(regions_per_rank * rank_count(context), rows.total() / block_size);
  const std::vector<Index> regions = graph.grow_regions(count);
  const CsrStorage coarse = graph.graph_of(regions, count);
  std::vector<int> part_of;
  if (own_rank(context) == 0) part_of = partition_weighted_graph(coarse, rank_count(context));
  broadcast_all(context, part_of);

  Parcels<Index> rows_for(rank_count(context));
  for (Index row = 0; row < rows.own(); ++row)
    rows_for[part_of[regions[row / block_size]]].push_back(rows.first() + row);
  return Partition::with_ids(context, joined(detail::exchange(context, std::move(rows_for))));
}

}  // namespace lafem::detail
