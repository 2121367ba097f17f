// Vectors with a structure. Each is one DenseVector, so every operation, filter and solver takes it, in one
// pass.
#pragma once

#include <lafem/container/dense_vector.hpp>

#include <vector>

namespace lafem {

namespace detail {

/// These throw unless the structure fits, and return the number of entries.
Index blocked_size(Index blocks, int block_size);
Index total_size(const std::vector<Index>& sizes);

void check_structure(const char* name, Index wanted, Index size);
void check_part(const char* name, Index i, Index count);
IndexMap component_map(const Context& context, Index blocks, int block_size, int component);

}  // namespace detail

/// A vector with 2 to 6 unknowns at each node, one node after the other. size() counts single entries.
template <detail::Entry T>
class DenseVectorBlocked : public DenseVector<T> {
 public:
  /// Makes a vector of zeros for `blocks` nodes.
  DenseVectorBlocked(const Context& context, Index blocks, int block_size)
      : DenseVector<T>(context, detail::blocked_size(blocks, block_size)), block_size_(block_size) {}

  /// Takes over a vector's entries, which may be a view.
  DenseVectorBlocked(DenseVector<T> entries, int block_size)
      : DenseVector<T>(std::move(entries)), block_size_(block_size) {
    detail::check_structure("DenseVectorBlocked",
                            detail::blocked_size(this->size() / detail::larger(block_size, 1), block_size),
                            this->size());
  }

  /// Returns a copy with memory of its own, in the same Context or in `target`.
  DenseVectorBlocked clone() const { return clone(this->context()); }
  DenseVectorBlocked clone(const Context& target) const {
    return {DenseVector<T>::clone(target), block_size_};
  }

  /// The number of unknowns at each node.
  int block_size() const { return block_size_; }

  /// The number of nodes.
  Index block_count() const { return this->size() / block_size_; }

  /// A view of one node's unknowns.
  DenseVector<T> block(Index i) { return this->range(start(i), block_size_); }
  const DenseVector<T> block(Index i) const { return this->range(start(i), block_size_); }

  /// A copy of one unknown of every node. Waits.
  DenseVector<T> component(int c) const {
    DenseVector<T> entries(this->context(), block_count(), uninitialized);
    entries.gather(*this, detail::component_map(this->context(), block_count(), block_size_, c));
    return entries;
  }

 private:
  Index start(Index i) const {
    detail::check_part("block", i, block_count());
    return i * block_size_;
  }

  int block_size_;
};

/// The unknowns of a coupled system: parts of any sizes, one after the other.
template <detail::Entry T>
class BlockVector : public DenseVector<T> {
 public:
  /// Makes a vector of zeros whose parts have these sizes.
  BlockVector(const Context& context, const std::vector<Index>& sizes)
      : DenseVector<T>(context, detail::total_size(sizes)), sizes_(sizes) {}

  /// Takes over a vector's entries, which may be a view, such as a block of another BlockVector.
  BlockVector(DenseVector<T> entries, const std::vector<Index>& sizes)
      : DenseVector<T>(std::move(entries)), sizes_(sizes) {
    detail::check_structure("BlockVector", detail::total_size(sizes), this->size());
  }

  /// Returns a copy with memory of its own, in the same Context or in `target`.
  BlockVector clone() const { return clone(this->context()); }
  BlockVector clone(const Context& target) const { return {DenseVector<T>::clone(target), sizes_}; }

  /// The number of entries in each part.
  const std::vector<Index>& sizes() const { return sizes_; }

  /// A view of one part.
  DenseVector<T> block(Index i) {
    const Index first = start(i);
    return this->range(first, sizes_[i]);
  }
  const DenseVector<T> block(Index i) const {
    const Index first = start(i);
    return this->range(first, sizes_[i]);
  }

 private:
  Index start(Index i) const {
    detail::check_part("block", i, std::ssize(sizes_));
    return detail::total_size({sizes_.begin(), sizes_.begin() + i});
  }

  std::vector<Index> sizes_;
};

}  // namespace lafem
