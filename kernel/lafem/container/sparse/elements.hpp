#pragma once

#include <lafem/container/index_span.hpp>
#include <lafem/runtime/context.hpp>

#include <memory>
#include <vector>

namespace lafem {

class Elements;

namespace detail {
struct Connectivity;
struct CsrStorage;
const Connectivity& connectivity_of(const Elements& elements);

/// Where the elements of the two lists, taken in pairs, have entries.
CsrStorage element_pattern(const std::vector<Elements>& rows, const std::vector<Elements>& columns);
}  // namespace detail

/// A batch of elements of one kind: the nodes of each, in a Context's memory. A mesh may be any number of
/// batches. It never changes, so copies share it.
class Elements {
 public:
  /// Copies a list on the host, which has the nodes of one element after the other, each below `node_count`.
  /// Waits.
  Elements(const Context& context, Index node_count, int nodes_per_element, IndexSpan nodes);

  /// Copies share the list. There is no move, so that none is ever empty.
  Elements(const Elements&) = default;
  Elements& operator=(const Elements&) = default;
  ~Elements() = default;

  /// The Context that holds the list.
  const Context& context() const;

  /// The number of elements in the batch.
  Index count() const;

  /// The number of nodes in the whole mesh, including those that this batch does not use.
  Index node_count() const;

  /// The number of nodes that each element lists.
  int nodes_per_element() const;

 private:
  friend const detail::Connectivity& detail::connectivity_of(const Elements& elements);

  std::shared_ptr<const detail::Connectivity> connectivity_;
};

}  // namespace lafem
