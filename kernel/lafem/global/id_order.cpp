#include <lafem/global/id_order.hpp>
#include <lafem/global/lookup.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail {
namespace {

/// The ids at which the slabs after the first start, by regular sampling (Shi and Schaeffer, 1992). Each
/// sample stands for about as many rows, so the slabs are of like size.
std::vector<Index> slab_starts(const Partition& rows, const std::vector<Index>& by_id) {
  constexpr Index samples_per_rank = 32;
  const Context& context = rows.context();
  const Index ranks = rank_count(context);
  const Index step = larger<Index>(rows.global_size() / (samples_per_rank * ranks * ranks), 1);
  std::vector<Index> samples;
  for (Index k = 0; k < rows.size(); k += step) samples.push_back(rows.id(by_id[k]));
  samples = gather_on_first(context, std::move(samples));
  std::ranges::sort(samples);
  std::vector<Index> starts;
  for (Index rank = 1; rank < ranks && !samples.empty(); ++rank)
    starts.push_back(samples[rank * std::ssize(samples) / ranks]);
  broadcast_all(context, starts);
  return starts;
}

std::vector<Index> own_indices(const Ranges& ranges) {
  std::vector<Index> indices(ranges.own());
  std::iota(indices.begin(), indices.end(), ranges.first());
  return indices;
}

}  // namespace

IdOrder::IdOrder(const Partition& rows)
    : context_(rows.context()),
      has_ids_(Partitions::ids(rows) != nullptr),
      rows_(Partitions::ranges(rows)),
      slabs_(rows_),
      of_rows_(rank_count(context_)),
      of_slab_(rank_count(context_)) {
  if (!has_ids_) return;
  std::vector<Index> by_id(rows.size());
  std::iota(by_id.begin(), by_id.end(), 0);
  std::ranges::sort(by_id, {}, [&](Index row) { return rows.id(row); });
  const std::vector<Index> starts = slab_starts(rows, by_id);
  Parcels<Index> ids(of_rows_.size());
  for (const Index row : by_id) {
    const auto rank = std::ranges::upper_bound(starts, rows.id(row)) - starts.begin();
    of_rows_[rank].push_back(row);
    ids[rank].push_back(rows.id(row));
  }

  ids = detail::exchange(context_, std::move(ids));
  std::vector<Index> slab = joined(ids);
  std::ranges::sort(slab);
  if (const auto twice = std::ranges::adjacent_find(slab); twice != slab.end())
    fail("Partition: two rows have the id {}", *twice);
  for (std::size_t rank = 0; rank < ids.size(); ++rank) {
    for (const Index id : ids[rank])
      of_slab_[rank].push_back(std::ranges::lower_bound(slab, id) - slab.begin());
  }
  slabs_ = {context_, std::ssize(slab)};
}

void IdOrder::to_places(std::vector<Index>& indices) const {
  if (has_ids_) look_up(context_, rows_, from_slab(own_indices(slabs_)), indices);
}

void IdOrder::from_places(std::vector<Index>& places) const {
  if (has_ids_) look_up(context_, slabs_, to_slab(own_indices(rows_)), places);
}

}  // namespace lafem::detail
