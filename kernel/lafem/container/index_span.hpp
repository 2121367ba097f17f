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
  template <detail::IndexType I>
  IndexSpan(const I* data, Index size) : data_(data), size_(size), entry_bytes_(sizeof(I)) {}

  template <std::ranges::contiguous_range Range>
    requires detail::IndexType<std::ranges::range_value_t<Range>>
  IndexSpan(const Range& range) : IndexSpan(std::ranges::data(range), std::ranges::ssize(range)) {}

  const void* data() const { return data_; }
  Index size() const { return size_; }
  int entry_bytes() const { return entry_bytes_; }

  /// For an array on the host.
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
