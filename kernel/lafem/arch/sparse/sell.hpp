#pragma once

#include <lafem/arch/sparse/csr_storage.hpp>
#include <lafem/arch/sparse/product.hpp>

#include <mutex>

namespace lafem::detail {

/// Where a sliced-ELL matrix has its entries. It never changes, and serves values of any format.
class SellPattern {
 public:
  /// Waits.
  explicit SellPattern(const CsrStorage& a);

  const Context& context() const { return context_; }
  Index value_count() const { return value_count_; }

  /// With no values yet.
  const SellView& view() const { return view_; }

 private:
  void set_long_rows_apart(const CsrStorage& a);

  Context context_;
  Array<Slice> slices_;
  Array<SliceColumn> columns_;
  Array<unsigned short> offsets_;
  Array<Column> long_rows_;
  Array<Index> first_segments_;
  Array<Index> segment_offsets_;
  Array<Column> long_indices_;
  Index value_count_ = 0;
  SellView view_{};
};

/// For a matrix with no whole diagonals and a few dozen products. A CPU gathers no faster than from CSR, and
/// a GPU, with a thread for each row, needs short rows, or the more of them the longer they are. On a small
/// matrix those products save less than the third of a millisecond that the conversion's launches take.
inline bool irregular_sell_pays(const CsrStorage& a) {
  constexpr Index least_entries = Index{1} << 20;
  const Index length = a.view().mean_length();
  return a.context.backend() != Backend::generic && a.nonzeros >= least_entries &&
         (length <= 16 || a.rows >= 1024 * larger<Index>(length, 64));
}

/// A matrix in sliced ELL.
class Sell {
 public:
  /// `a`, which has this pattern, with values rounded to a format no wider than its own.
  /// Throws if they do not fit that format's range.
  Sell(std::shared_ptr<const SellPattern> pattern, const CsrStorage& a, Format values);

  const std::shared_ptr<const SellPattern>& pattern() const { return pattern_; }
  const SellView& view() const { return view_; }

  void multiply(const Queue& queue, const Product& product) const;

  /// Throws, naming the row, unless `a` has this pattern. Waits.
  void check_pattern(const char* operation, const CsrStorage& a) const;

  /// The values as they are stored, in double precision.
  CsrStorage to_csr() const;

 private:
  void choose_scales(const CsrStorage& a);

  std::shared_ptr<const SellPattern> pattern_;
  SellView view_;
  Buffer values_;
  Array<float> diagonal_;
  Array<int> row_scales_;  // exponents at first, then the bits of floats
  Array<int> column_scales_;
  Array<Cell> segment_sums_;
  Array<double> scaled_x_;
  mutable std::recursive_mutex scratch_mutex_;
};

}  // namespace lafem::detail
