#include <lafem/arch/block/block.hpp>
#include <lafem/arch/dense/transpose.hpp>
#include <lafem/arch/engine/run.hpp>
#include <lafem/container/vector_list.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail {
namespace {

BlockView block_of(const VectorList& list) {
  return {list.vectors, list.table.as<Argument>(), list.size, list.format};
}

}  // namespace

VectorList::VectorList(const Context& where, Format entry_format, Index length, std::vector<VectorView> views)
    : context(where),
      format(entry_format),
      size(length),
      vectors(std::move(views)),
      table(where, std::ssize(vectors), sizeof(Argument)) {
  std::vector<Argument> places;
  places.reserve(vectors.size());
  for (const VectorView& vector : vectors) {
    if (vector.size != size) fail_sizes("MultiVector", size, vector.size);
    places.push_back(argument_for(vector));
  }
  device_of(context)->copy(table.data(), places.data(), std::ssize(places) * Index{sizeof(Argument)});
}

void block_axpy(const VectorList& z, const VectorList* y, const VectorList& x, const AnyMatrix& a,
                std::optional<Uplo> triangle) {
  const BlockView base = block_of(y != nullptr ? *y : z);
  Device& device =
      common_device("block_axpy", z.context, (y != nullptr ? *y : z).context, x.context, a.context);
  arch::block_axpy(device, block_of(z), y != nullptr ? &base : nullptr, block_of(x), a.view, triangle);
}

void block_dot(const AnyMatrix& g, const VectorList& x, const VectorList& y, bool hermitian) {
  Device& device = common_device("block_dot", g.context, x.context, y.context);
  const auto width = [](Format format) {
    return bytes_of(format) + (format == compute_format(format) ? 1 : 0);
  };
  if (width(x.format) <= width(y.format))
    return arch::block_dot(x.context, {g.view, block_of(x), block_of(y), hermitian});

  // Only the narrower on the left is built, and X^H Y = (Y^H X)^H.
  const WorkMatrix turned(device, g.view.columns, g.view.rows, g.view.format);
  arch::block_dot(x.context, {turned, block_of(y), block_of(x), hermitian});
  arch::apply_op(device, g.view, {turned, Op::conjugate_transpose});
}

template <class V>
void block_shift(const VectorList& y, const VectorList& x, const AnyVector& z, std::span<const V> a,
                 std::span<const V> b, std::span<const V> c) {
  const char* const name = "block_axpy_then_axpby";
  if (a.size() != b.size() || a.size() != c.size())
    fail("{}: a, b and c have {}, {} and {} entries", name, a.size(), b.size(), c.size());
  std::vector<Cell> coefficients;
  for (std::size_t k = 0; k < a.size(); ++k)
    coefficients.insert(coefficients.end(), {to_cell(a[k]), to_cell(b[k]), to_cell(c[k])});
  arch::block_shift(common_device(name, y.context, x.context, z.context()), block_of(y), block_of(x),
                    view_of(z), coefficients);
}

using Doubles = std::span<const double>;
using Complexes = std::span<const std::complex<double>>;
template void block_shift(const VectorList&, const VectorList&, const AnyVector&, Doubles, Doubles, Doubles);
template void block_shift(const VectorList&, const VectorList&, const AnyVector&, Complexes, Complexes,
                          Complexes);

}  // namespace lafem::detail
