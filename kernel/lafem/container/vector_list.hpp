#pragma once

#include <lafem/arch/dense/modes.hpp>
#include <lafem/container/any_matrix.hpp>
#include <lafem/container/any_vector.hpp>
#include <lafem/runtime/buffer.hpp>

#include <optional>
#include <span>
#include <vector>

namespace lafem::detail {

/// A MultiVector without its static type: where its vectors are, on the host and in the device's memory.
struct VectorList {
  VectorList(const Context& where, Format entry_format, Index length, std::vector<VectorView> views);

  Context context;
  Format format;
  Index size;
  std::vector<VectorView> vectors;
  Buffer table;
};

void block_axpy(const VectorList& z, const VectorList* y, const VectorList& x, const AnyMatrix& a,
                std::optional<Uplo> triangle);
void block_dot(const AnyMatrix& g, const VectorList& x, const VectorList& y, bool hermitian);

/// a, b and c hold doubles or std::complex<double>s.
template <class V>
void block_shift(const VectorList& y, const VectorList& x, const AnyVector& z, std::span<const V> a,
                 std::span<const V> b, std::span<const V> c);

}  // namespace lafem::detail
