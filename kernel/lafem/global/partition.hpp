#pragma once

#include <lafem/container/dense_vector.hpp>
#include <lafem/global/numbering.hpp>

namespace lafem {

namespace detail {
struct Partitions;
struct SplitCsr;
}  // namespace detail

/// Which rank owns which rows. Global indices count through the ranks in order. Rows may also have ids of
/// your own, which do not depend on the ranks: those name them in messages, and order them in whatever is
/// gathered or stored. It never changes, so copies share it. Making one, gather and scatter are collective.
class Partition {
 public:
  /// Gives this rank `own_rows` rows, which follow those of the ranks before it.
  Partition(const Context& context, Index own_rows);

  /// Gives this rank one row for each of its ids, which are on the host. The ids are distinct over all ranks,
  /// and may have gaps.
  static Partition with_ids(const Context& context, IndexSpan ids);

  /// Divides `global_size` rows among the ranks as evenly as whole blocks allow.
  static Partition even(const Context& context, Index global_size, int block_size = 1);

  /// Copies share the ids. There is no move, so that none is ever empty.
  Partition(const Partition&) = default;
  Partition& operator=(const Partition&) = default;
  ~Partition() = default;

  /// The Context that spans the ranks.
  const Context& context() const { return context_; }

  /// The number of rows that this rank owns.
  Index size() const { return ranges_.own(); }

  /// The number of rows, summed over all ranks.
  Index global_size() const { return ranges_.total(); }

  /// The global index of the first own row.
  Index first() const { return ranges_.first(); }

  /// The id of an own row, which is counted from 0 on this rank. Without ids it is the row's global index.
  Index id(Index row) const;

  /// The whole vector on the host of rank 0. The others get an empty one.
  template <detail::Entry T>
  DenseVector<T> gather(const DenseVector<T>& x) const {
    return detail::together(context_, [&] {
      DenseVector<T> whole(Context(Backend::generic), detail::own_rank(context_) == 0 ? global_size() : 0);
      gather_into(whole, x);
      return whole;
    });
  }

  /// Hands out the entries of a whole vector, as the reverse of gather(). Only rank 0's vector is read.
  template <detail::Entry T>
  DenseVector<T> scatter(const DenseVector<T>& whole) const {
    return detail::together(context_, [&] {
      DenseVector<T> x(context_, size(), uninitialized);
      scatter_into(x, whole);
      return x;
    });
  }

  /// Each entry gets what DenseVector::fill_random gives the index that is its id.
  template <class T>
  void fill_random(DenseVector<T>& x, std::uint64_t seed = 0) const {
    draw(x, seed);
  }

 private:
  friend detail::Partitions;

  void check(const char* operation, const detail::AnyVector& x) const;
  void gather_into(const detail::AnyVector& whole, const detail::AnyVector& x) const;
  void scatter_into(const detail::AnyVector& x, const detail::AnyVector& whole) const;
  void draw(const detail::AnyVector& x, std::uint64_t seed) const;

  Context context_;
  detail::Ranges ranges_;
  std::shared_ptr<const std::vector<Index>> ids_;  // null on all ranks, or on none
};

struct detail::Partitions {
  static const Ranges& ranges(const Partition& partition) { return partition.ranges_; }
  static const auto& ids(const Partition& partition) { return partition.ids_; }

  /// On rank 0, the place of each global index in the order of the ids. Collective.
  static std::vector<Index> places(const Partition& partition);

  /// A square GlobalMatrix.
  template <class Matrix>
  static Matrix matrix(const SplitCsr& a, const Partition& rows, int block_size) {
    return {a, rows, rows, block_size};
  }

  /// Any GlobalMatrix, and the entries of one.
  template <class Matrix>
  static Matrix matrix(const SplitCsr& a, const Partition& rows, const Partition& columns) {
    return {a, rows, columns};
  }
  template <class Matrix>
  static const SplitCsr& split(const Matrix& a) {
    return a.split();
  }
};

}  // namespace lafem
