// Calls that all ranks of a Context make together. With one process they do the obvious.
#pragma once

#include <lafem/runtime/context.hpp>
#include <lafem/runtime/ranks.hpp>
#include <lafem/util/float_traps.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <type_traits>

namespace lafem::detail {

inline int own_rank(const Context& context) {
  return ranks_of(context) != nullptr ? ranks_of(context)->rank : 0;
}
inline int rank_count(const Context& context) {
  return ranks_of(context) != nullptr ? ranks_of(context)->count : 1;
}

inline int ranks_on_node(const Context& context) {
  return ranks_of(context) != nullptr ? ranks_of(context)->on_node : 1;
}

/// What the body returns, when it runs through one of Ranks' functions.
template <void (Ranks::*run)(const std::function<void()>&), class Body>
auto result_through(const Context& context, const Body& body) -> decltype(body()) {
  Ranks* const ranks = ranks_of(context);
  if (ranks == nullptr) return body();
  if constexpr (std::is_void_v<decltype(body())>) {
    (ranks->*run)(body);
  } else {
    std::optional<decltype(body())> result;
    (ranks->*run)([&] { result.emplace(body()); });
    return std::move(result).value();  // NOLINT(bugprone-unchecked-optional-access): or all have thrown
  }
}

// See Ranks.

template <class Body>
auto together(const Context& context, const Body& body) {
  const WithoutTraps masked;  // every set-up and solve enters here
  return result_through<&Ranks::together>(context, body);
}

template <class Body>
auto iterating(const Context& context, const Body& body) {
  return result_through<&Ranks::iterate>(context, body);
}

template <class Body>
void call_user(const Context& context, const Body& body) {
  result_through<&Ranks::call_user>(context, body);
}

/// Each rank's item.
template <class Item>
std::vector<Item> all_gather(const Context& context, const Item& own) {
  std::vector<Item> all(rank_count(context), own);
  if (all.size() > 1) ranks_of(context)->all_gather(all.data(), &own, sizeof own);
  return all;
}

template <class Item>
Item broadcast(const Context& context, Item item, int root = 0) {
  if (ranks_of(context) != nullptr) ranks_of(context)->broadcast(&item, sizeof item, root);
  return item;
}

/// Of a string or a vector.
template <class Items>
void broadcast_all(const Context& context, Items& items, int root = 0) {
  if (ranks_of(context) == nullptr) return;
  items.resize(broadcast(context, items.size(), root));
  ranks_of(context)->broadcast(items.data(), items.size() * sizeof items[0], root);
}

/// The sum over the ranks; it is exact below 2^53.
inline Index total(const Context& context, Index own) {
  auto sum = double(own);
  if (ranks_of(context) == nullptr) return own;
  ranks_of(context)->sum({&sum, 1});
  return static_cast<Index>(sum);
}

inline bool on_all(const Context& context, bool holds) { return total(context, holds ? 0 : 1) == 0; }

/// Where each rank's share starts, and the end.
inline std::vector<Index> starts_of(const Context& context, Index own) {
  std::vector<Index> starts = all_gather(context, own);
  starts.push_back(0);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), Index{0});
  return starts;
}

/// A list for each rank, or from each.
template <class Item>
using Parcels = std::vector<std::vector<Item>>;

template <class Item>
Parcels<Item> exchange(const Context& context, Parcels<Item> outgoing) {
  Ranks* const ranks = ranks_of(context);
  if (ranks == nullptr) return outgoing;
  std::vector<Index> sizes(ranks->count);
  std::ranges::transform(outgoing, sizes.begin(), std::ranges::ssize);
  sizes = ranks->all_to_all(sizes);

  Parcels<Item> incoming(ranks->count);
  std::vector<Message> sends;
  std::vector<Message> receives;
  incoming[ranks->rank].swap(outgoing[ranks->rank]);
  for (int other = 0; other < ranks->count; ++other) {
    if (other == ranks->rank) continue;
    incoming[other].resize(sizes[other]);
    for (auto [items, messages] : {std::pair(&outgoing[other], &sends), {&incoming[other], &receives}}) {
      if (!items->empty())
        messages->push_back({other, items->data(), std::ssize(*items) * Index{sizeof(Item)}});
    }
  }
  ranks->check();
  ranks->post(sends, receives)();
  return incoming;
}

template <class Item>
std::vector<Item> joined(Parcels<Item> parcels) {
  std::vector<Item> all = std::move(parcels[0]);
  for (std::size_t i = 1; i < parcels.size(); ++i)
    all.insert(all.end(), parcels[i].begin(), parcels[i].end());
  return all;
}

/// All ranks' items on the first, in their order; the others get none.
template <class Item>
std::vector<Item> gather_on_first(const Context& context, std::vector<Item> own) {
  Parcels<Item> outgoing(rank_count(context));
  outgoing[0] = std::move(own);
  return joined(exchange(context, std::move(outgoing)));
}

}  // namespace lafem::detail
