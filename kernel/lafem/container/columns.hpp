// Work vectors, several in one piece.
#pragma once

#include <lafem/arch/engine/work_vector.hpp>
#include <lafem/arch/sparse/product.hpp>
#include <lafem/container/vector_list.hpp>

namespace lafem::detail {

/// `count` vectors, each a whole number of cache lines and of Fixed16's blocks after the one before.
struct ColumnsView : VectorView {
  ColumnsView(const VectorView& first, int vectors = 1) : VectorView(first), count(vectors) {}

  Index stride() const { return round_up(size, fixed_block); }
  VectorView operator[](int j) const { return range(j * stride(), size); }

  VectorList list(const Context& context) const {
    std::vector<VectorView> views;
    views.reserve(count);
    for (int j = 0; j < count; ++j) views.push_back((*this)[j]);
    return {context, format, size, std::move(views)};
  }

  int count;
};

/// Columns that own their memory. They start uninitialised, and copies share the memory.
class WorkColumns : public ColumnsView {
 public:
  WorkColumns(const Context& context, Index entries, Format entry_format, int vectors = 1)
      : ColumnsView({nullptr, entries, entry_format}, vectors),
        all_(context, stride() * vectors, entry_format) {
    data = all_.data;
    scales = all_.scales;
  }

 private:
  WorkVector all_;
};

/// y = alpha A x + beta z, for each of the vectors.
inline Product product_of(const ColumnsView& y, const ColumnsView& x, double alpha = 1,
                          const void* z = nullptr, double beta = 0) {
  return {.y = y,
          .x = x,
          .alpha = Factor::of(alpha),
          .z = z,
          .beta = Factor::of(beta),
          .count = y.count,
          .x_stride = x.stride(),
          .y_stride = y.stride()};
}

}  // namespace lafem::detail
