#pragma once

#include <lafem/global/numbering.hpp>

namespace lafem::detail {

/// Reads entries of tables on the host, of which each rank holds its own range. All is collective.
class Lookup {
 public:
  /// Prepares to read the entries at these global indices, which may repeat.
  Lookup(const Context& context, const Ranges& ranges, const std::vector<Index>& indices)
      : numbering{ranges}, context_(context) {
    std::vector<Index> foreign;
    std::ranges::copy_if(indices, std::back_inserter(foreign),
                         [&](Index index) { return !ranges.owns(index); });
    numbering = Numbering::covering(ranges, std::move(foreign));
    Parcels<Index> requests(rank_count(context));
    for (const Index ghost : numbering.ghosts) requests[ranges.owner(ghost)].push_back(ghost);
    asked_for_ = detail::exchange(context, std::move(requests));
  }

  /// The own entries and then the others, as `numbering` counts them.
  template <class Item>
  std::vector<Item> operator()(std::vector<Item> own) const {
    Parcels<Item> answers(asked_for_.size());
    for (std::size_t rank = 0; rank < answers.size(); ++rank) {
      for (const Index index : asked_for_[rank])
        answers[rank].push_back(own[index - numbering.ranges.first()]);
    }
    std::ranges::copy(joined(detail::exchange(context_, std::move(answers))), std::back_inserter(own));
    return own;
  }

  Numbering numbering;

 private:
  Context context_;
  Parcels<Index> asked_for_;
};

/// Replaces each index by the table's entry for it. Collective.
inline void look_up(const Context& context, const Ranges& ranges, std::vector<Index> own_table,
                    std::vector<Index>& indices) {
  const Lookup lookup(context, ranges, indices);
  const std::vector<Index> table = lookup(std::move(own_table));
  for (Index& index : indices) index = table[lookup.numbering.local(index)];
}

}  // namespace lafem::detail
