#pragma once

#include <lafem/container/index_span.hpp>
#include <lafem/runtime/buffer.hpp>

namespace lafem {

class IndexMap;

namespace detail {
struct IndexMapView;
IndexMapView view_of(const IndexMap& map);
}  // namespace detail

/// A list of indices into vectors of `extent` entries, in a Context's memory, for gather, permute and
/// scatter_add. Indices may repeat. It never changes, so copies share it.
class IndexMap {
 public:
  /// Copies indices from the host. Throws ArgumentError if one is out of range.
  IndexMap(const Context& context, IndexSpan indices, Index extent);

  /// Copies share the list. There is no move, so that none is ever empty.
  IndexMap(const IndexMap&) = default;
  IndexMap& operator=(const IndexMap&) = default;
  ~IndexMap() = default;

  /// The Context that holds the list.
  const Context& context() const { return context_; }

  /// The number of indices in the list, repeats included.
  Index size() const { return size_; }

  /// The size of the vectors that the indices point into.
  Index extent() const { return extent_; }

  /// Whether each index below extent() occurs exactly once.
  bool is_permutation() const { return size_ == extent_ && distinct_ == extent_; }

 private:
  friend detail::IndexMapView detail::view_of(const IndexMap& map);
  bool is_wide() const { return detail::larger(size_, extent_) > INT32_MAX; }

  Context context_;
  Index size_;
  Index extent_;
  Index distinct_ = 0;
  detail::Buffer indices_;
  detail::Buffer by_target_;
  detail::Buffer groups_;
};

}  // namespace lafem
