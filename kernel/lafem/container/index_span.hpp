#pragma once

#include <lafem/util/portable.hpp>

#include <concepts>
#include <cstdint>
#include <ranges>

namespace lafem {
namespace detail {

template <class I>
concept IndexType = std::integral<I> && (sizeof(I) == 4 || sizeof(I) == 8);

}  // namespace detail

/// Someone else's array of 32- or 64-bit integers. A std::vector, std::array or std::span of them converts.
class IndexSpan {
 public:
  /// Refers to `size` integers at `data`, which must outlive the span.
  template <detail::IndexType I>
  IndexSpan(const I* data, Index size) : data_(data), size_(size), entry_bytes_(sizeof(I)) {}

  /// Refers to the integers of a contiguous range, which must outlive the span.
  template <std::ranges::contiguous_range Range>
    requires detail::IndexType<std::ranges::range_value_t<Range>>
  IndexSpan(const Range& range) : IndexSpan(std::ranges::data(range), std::ranges::ssize(range)) {}

  /// The address of the first integer, whose width entry_bytes() gives.
  const void* data() const { return data_; }

  /// The number of integers.
  Index size() const { return size_; }

  /// The width of one integer in bytes: 4 or 8.
  int entry_bytes() const { return entry_bytes_; }

  /// Reads integer i, without a check of its range. The array must be on the host.
  Index operator[](Index i) const {
    return entry_bytes_ == 8 ? static_cast<const std::int64_t*>(data_)[i]
                             : static_cast<const std::int32_t*>(data_)[i];
  }

 private:
  const void* data_;
  Index size_;
  int entry_bytes_;
};

}  // namespace lafem
