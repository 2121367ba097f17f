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
  /// From a list on the host, one element after the other, of nodes below `node_count`. Waits.
  Elements(const Context& context, Index node_count, int nodes_per_element, IndexSpan nodes);

  // There is no move, so that none is ever empty.
  Elements(const Elements&) = default;
  Elements& operator=(const Elements&) = default;
  ~Elements() = default;

  const Context& context() const;
  Index count() const;
  Index node_count() const;
  int nodes_per_element() const;

 private:
  friend const detail::Connectivity& detail::connectivity_of(const Elements& elements);

  std::shared_ptr<const detail::Connectivity> connectivity_;
};

}  // namespace lafem
