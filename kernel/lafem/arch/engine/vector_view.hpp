#pragma once

#include <lafem/scalar/format.hpp>

#include <cstdint>

namespace lafem::detail {

/// A vector as Arch sees it: no owner, no static type.
struct VectorView {
  void* data;
  Index size;
  Format format;
  float* scales = nullptr;  ///< of block fixed point

  /// Of the entries alone.
  Index bytes() const { return size * bytes_of(format); }
  Index bytes_with_scales() const { return bytes() + scale_count(size, format) * Index{sizeof(float)}; }

  /// In block fixed point, `first` is on a block's boundary.
  VectorView range(Index first, Index count) const {
    return {static_cast<char*>(data) + first * bytes_of(format), count, format,
            scales + scale_count(first, format)};
  }
};

inline bool overlap(const void* a, Index a_bytes, const void* b, Index b_bytes) {
  const auto a_start = reinterpret_cast<std::uintptr_t>(a);
  const auto b_start = reinterpret_cast<std::uintptr_t>(b);
  return a_bytes > 0 && b_bytes > 0 && a_start < b_start + b_bytes && b_start < a_start + a_bytes;
}

inline bool overlap(const VectorView& a, const VectorView& b) {
  return overlap(a.data, a.bytes(), b.data, b.bytes());
}

}  // namespace lafem::detail
