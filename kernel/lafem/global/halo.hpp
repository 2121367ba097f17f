#pragma once

#include <lafem/arch/engine/work_vector.hpp>
#include <lafem/arch/sparse/product.hpp>
#include <lafem/global/channel.hpp>
#include <lafem/global/numbering.hpp>

namespace lafem::detail {

/// Brings a rank the entries of its ghosts, and takes sums for them back to their owners. All is collective.
class Halo {
 public:
  Halo(const Context& where, Numbering indices);

  /// The ghosts' entries of a Product's x, a row for each ghost. `meanwhile` runs while they travel.
  const void* fetch(const Queue& queue, const Product& product, const std::function<void()>& meanwhile) const;

  /// The own entries, `width` for each index, and then the ghosts'.
  WorkVector extend(const VectorView& own, int width = 1) const;
  void extend_into(const VectorView& all, const VectorView& own, int width = 1) const;

  /// fill(terms) queues what goes to each ghost, `meanwhile` the own part of y; then the terms are added.
  void add_back(const Queue& queue, const VectorView& y, const std::function<void(const VectorView&)>& fill,
                const std::function<void()>& meanwhile) const;

  Index ghost_count() const { return std::ssize(numbering.ghosts); }

  const Context context;
  const Numbering numbering;

  /// For each rank, the own indices that are its ghosts.
  const Parcels<Column> wanted;

 private:
  std::vector<Index> ghosts_from_each() const;

  Packing packing_;
  Summation summation_;
  Channel forward_;
  Channel back_;
};

}  // namespace lafem::detail
