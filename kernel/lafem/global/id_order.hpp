#pragma once

#include <lafem/global/partition.hpp>

namespace lafem::detail {

/// Rows of a sparse matrix on the host, with global columns.
template <class T>
struct HostCsr {
  std::vector<Index> offsets{0};
  std::vector<Index> columns{};
  std::vector<T> values{};

  Index rows() const { return std::ssize(offsets) - 1; }
};

/// A Partition's rows in the order of their ids, in which a file has them. Each rank holds a slab of
/// consecutive places in that order, and no rank sees all. All is collective.
class IdOrder {
 public:
  /// Throws if two rows have one id.
  explicit IdOrder(const Partition& rows);

  const Ranges& slabs() const { return slabs_; }

  /// From an item for each own row to one for each place of the slab, and back.
  template <class Item>
  std::vector<Item> to_slab(const std::vector<Item>& own) const {
    return carry(own, of_rows_, of_slab_);
  }
  template <class Item>
  std::vector<Item> from_slab(const std::vector<Item>& slab) const {
    return carry(slab, of_slab_, of_rows_);
  }

  template <class T>
  HostCsr<T> to_slab(HostCsr<T> own) const {
    return carry(std::move(own), of_rows_, of_slab_);
  }
  template <class T>
  HostCsr<T> from_slab(HostCsr<T> slab) const {
    return carry(std::move(slab), of_slab_, of_rows_);
  }

  /// Turns global indices into places, and back.
  void to_places(std::vector<Index>& indices) const;
  void from_places(std::vector<Index>& places) const;

 private:
  /// On one side, for each rank: the local numbers of what goes there or comes from there, in the order of
  /// travel.
  using Route = Parcels<Index>;

  template <class Item>
  std::vector<Item> carry(const std::vector<Item>& items, const Route& from, const Route& to) const {
    if (!has_ids_) return items;
    Parcels<Item> outgoing(from.size());
    for (std::size_t rank = 0; rank < from.size(); ++rank) {
      for (const Index i : from[rank]) outgoing[rank].push_back(items[i]);
    }
    const std::vector<Item> arrived = joined(detail::exchange(context_, std::move(outgoing)));
    std::vector<Item> result(arrived.size());
    for (std::size_t k = 0; const Index i : joined(to)) result[i] = arrived[k++];
    return result;
  }

  template <class T>
  HostCsr<T> carry(HostCsr<T> a, const Route& from, const Route& to) const {
    if (!has_ids_) return a;
    std::vector<Index> lengths(a.rows());
    for (Index row = 0; row < a.rows(); ++row) lengths[row] = a.offsets[row + 1] - a.offsets[row];
    HostCsr<T> moved;
    for (const Index length : carry(lengths, from, to))
      moved.offsets.push_back(moved.offsets.back() + length);

    const auto carry_entries = [&]<class Item>(std::vector<Item> entries) {
      Parcels<Item> parcels(from.size());
      for (std::size_t rank = 0; rank < from.size(); ++rank) {
        for (const Index row : from[rank])
          parcels[rank].insert(parcels[rank].end(), entries.begin() + a.offsets[row],
                               entries.begin() + a.offsets[row + 1]);
      }
      entries = std::vector<Item>();
      parcels = detail::exchange(context_, std::move(parcels));
      entries.resize(moved.offsets.back());
      for (std::size_t rank = 0; rank < to.size(); ++rank) {
        for (auto next = parcels[rank].begin(); const Index row : to[rank]) {
          const auto first = std::exchange(next, next + (moved.offsets[row + 1] - moved.offsets[row]));
          std::copy(first, next, entries.begin() + moved.offsets[row]);
        }
      }
      return entries;
    };
    moved.columns = carry_entries(std::move(a.columns));
    moved.values = carry_entries(std::move(a.values));
    return moved;
  }

  Context context_;
  bool has_ids_;
  Ranges rows_;
  Ranges slabs_;
  Route of_rows_;
  Route of_slab_;
};

}  // namespace lafem::detail
