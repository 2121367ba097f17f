// The product of a sparse matrix and vectors, in every format, with what solvers fuse into it.
#pragma once

#include <lafem/arch/engine/queue.hpp>
#include <lafem/arch/engine/vector_view.hpp>
#include <lafem/arch/sparse/csr_view.hpp>
#include <lafem/arch/sparse/sell_view.hpp>

namespace lafem::detail {

/// y = alpha A x + beta z. Rows are summed in the vectors' type, and all pointers are to entries of that
/// type. z may be y, and is not read if beta is 0.
struct Product {
  VectorView y;
  VectorView x;
  Factor alpha = Factor::of(1);
  const void* z = nullptr;
  Factor beta = Factor::of(0);

  /// If given, a step of a smoother: y = weights (alpha A x + beta z) + keep_x x + keep_y y, entry by entry.
  const void* weights = nullptr;
  double keep_x = 0;
  double keep_y = 0;

  /// If given, the place for <dot_with, y> of the new y, which may itself be dot_with. For one vector only.
  Cell* dot = nullptr;
  const void* dot_with = nullptr;

  /// Further vectors lie so many entries after the first; z's as y's.
  int count = 1;
  Index x_stride = 0;
  Index y_stride = 0;

  /// If given, the entry of y and z that each row of A stands for.
  const Column* row_map = nullptr;

  /// r = b - A x
  static Product residual(const VectorView& r, const VectorView& x, const VectorView& b) {
    return {r, x, Factor::of(-1), b.data, Factor::of(1)};
  }

  /// y = alpha A x + beta y
  static Product update(const VectorView& y, const VectorView& x, const Factor& alpha, const Factor& beta) {
    return {y, x, alpha, y.data, beta};
  }

  Product with_dot(Cell* result, const VectorView& left) const {
    Product fused = *this;
    fused.dot = result;
    fused.dot_with = left.data;
    return fused;
  }

  Product without_dot() const { return with_dot(nullptr, {}); }

  bool may_read_z() const { return !beta.is_constant() || !(beta.constant == Cell{}); }

  /// Whether it is y = A x, with or without a dot.
  bool is_plain() const {
    return weights == nullptr && !may_read_z() && alpha.is_constant() && alpha.constant == Cell{1, 0};
  }

  /// The same for one of the vectors.
  Product only(int j) const;
};

/// The blocks that products are built for: square ones, and for real numbers those of the transfers of
/// solids.
inline constexpr int largest_square_block = 6;

template <int rows, int columns>
struct BlockShape {
  static constexpr int height = rows;
  static constexpr int width = columns;
};
using SquareBlocks =
    List<BlockShape<2, 2>, BlockShape<3, 3>, BlockShape<4, 4>, BlockShape<5, 5>, BlockShape<6, 6>>;
using OblongBlocks = List<BlockShape<2, 3>, BlockShape<3, 2>, BlockShape<3, 6>, BlockShape<6, 3>>;

/// Calls visit(shape) with the listed one of these sizes. Returns false if there is none.
template <class... Shape, class Visit>
bool with_block_shape(List<Shape...> /*shapes*/, int height, int width, const Visit& visit) {
  return ((height == Shape::height && width == Shape::width && (visit(Shape{}), true)) || ...);
}

/// Band k holds the entries (i, i + offsets[k]) at values[i + k stride].
struct BandedView {
  Index rows;
  Index columns;
  Index bands;
  Index stride;
  const Index* offsets;
  const void* values;
  Format format;

  template <class T>
  LAFEM_HOST_DEVICE T row_sum(Index row, const T* x) const {
    T sum{};
    for (Index k = 0; k < bands; ++k) {
      const Index column = row + offsets[k];
      if (column >= 0 && column < columns) sum += static_cast<const T*>(values)[row + k * stride] * x[column];
    }
    return sum;
  }
};

/// A pattern over the values of another matrix, such as its transpose.
struct IndirectView {
  CsrView csr;
  RowOffsets places;  ///< of each entry among the values
  bool conjugated;

  template <class T>
  LAFEM_HOST_DEVICE T row_sum(Index row, const T* x) const {
    T sum{};
    for (Index k = csr.offsets[row], end = csr.offsets[row + 1]; k < end; ++k) {
      const T value = csr.value<T>(places[k]);
      sum += (conjugated ? conj(value) : value) * x[csr.indices[k]];
    }
    return sum;
  }
};

/// A matrix entry times a vector entry that may be wider.
template <class V, class T>
LAFEM_HOST_DEVICE T times(V value, T x) {
  if constexpr (is_fixed<V>) return cast<T>(decode(value, 1)) * x;
  else return cast<T>(value) * x;
}

/// Calls visit(V{}, T{}) with the types of values and vectors, which are the values' or wider.
template <class... V, class Visit>
void with_product_types(List<V...> /*value types*/, Format values, Format vectors, const Visit& visit) {
  const auto with = [&](auto value) {
    using Value = decltype(value);
    if (vectors == tag_of<Wide<Value>>()) visit(value, Wide<Value>{});
    else visit(value, Compute<Value>{});
  };
  ((values == tag_of<V>() ? with(V{}) : void()), ...);
}

namespace generic {
void multiply(const CsrView& a, const Product& product);
void multiply(const BlockCsrView& a, const Product& product);
void multiply(const BandedView& a, const Product& product);
void multiply(const IndirectView& a, const Product& product);
void multiply(const SellView& a, const Product& product);
}  // namespace generic

namespace cuda {
void multiply(const Queue& queue, const CsrView& a, const Product& product);
void multiply(const Queue& queue, const BlockCsrView& a, const Product& product);
void multiply(const Queue& queue, const BandedView& a, const Product& product);
void multiply(const Queue& queue, const IndirectView& a, const Product& product);
void multiply(const Queue& queue, const SellView& a, const Product& product);
}  // namespace cuda

namespace arch {

/// The caller has checked sizes and overlap. CSR and sliced ELL also take vectors wider than their values.
template <class View>
void multiply(const Queue& queue, const View& a, const Product& product);

}  // namespace arch

}  // namespace lafem::detail
