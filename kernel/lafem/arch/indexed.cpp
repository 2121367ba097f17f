#include <lafem/arch/copy.hpp>
#include <lafem/arch/engine/work_vector.hpp>
#include <lafem/arch/indexed.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail::arch {
namespace {

void check_sizes(const char* operation, const IndexMapView& map, const VectorView& listed,
                 const VectorView& whole) {
  if (listed.size == map.size && whole.size == map.extent) return;
  fail("{}: the map has {} indices into {} entries, but the vectors have {} and {}", operation, map.size,
       map.extent, listed.size, whole.size);
}

/// A copy whose entries can be addressed one by one, which those of a block fixed-point format cannot.
WorkVector addressable(const Queue& queue, const VectorView& x) {
  WorkVector plain(queue.device, x.size, is_fixed_format(x.format) ? compute_format(x.format) : x.format);
  copy(queue, plain, x);
  return plain;
}

}  // namespace

void gather(const Queue& queue, const VectorView& y, const VectorView& x, const IndexMapView& map) {
  check_sizes("gather", map, y, x);
  if (y.size == 0) return;
  const Activity activity(queue.device, "gather");
  if (is_fixed_format(y.format) || y.data == x.data) {
    const WorkVector source = addressable(queue, x);
    const WorkVector result(queue.device, y.size, source.format);
    gather(queue, result, source, map);
    return copy(queue, y, result);
  }
  if (overlap(y, x)) fail_overlap("gather");
  with_storage_type(y.format, [&]<class S>(S) {
    for_each(queue, y.size, Gather<S>{static_cast<S*>(y.data), static_cast<const S*>(x.data), map.indices});
  });
  queue.device.count({1, 0, 2 * y.bytes() + y.size * map.indices.entry_bytes()});
}

void scatter_add(const Queue& queue, const VectorView& y, const VectorView& x, const IndexMapView& map,
                 const Factor& a) {
  check_sizes("scatter_add", map, x, y);
  if (overlap(y, x)) fail("scatter_add: the output overlaps the input");
  if (x.size == 0) return;
  const Activity activity(queue.device, "scatter_add");
  if (is_fixed_format(y.format)) {
    const WorkVector result = addressable(queue, y);
    scatter_add(queue, result, addressable(queue, x), map, a);
    return copy(queue, y, result);
  }
  with_storage_type(y.format, [&]<class S>(S) {
    for_each(queue, map.distinct,
             ScatterAdd<S>{static_cast<S*>(y.data), static_cast<const S*>(x.data), map, a});
  });
  queue.device.count({1, 2 * x.size,
                      x.bytes() + 2 * map.distinct * bytes_of(y.format) +
                          (x.size + 2 * map.distinct) * map.indices.entry_bytes()});
}

}  // namespace lafem::detail::arch
