#include <lafem/global/halo.hpp>

namespace lafem::detail {
namespace {

Parcels<Column> ask_owners(const Context& context, const Numbering& numbering) {
  Parcels<Column> asked(rank_count(context));
  for (const Index ghost : numbering.ghosts) {
    const int owner = numbering.ranges.owner(ghost);
    asked[owner].push_back(static_cast<Column>(ghost - numbering.ranges.starts()[owner]));
  }
  return exchange(context, std::move(asked));
}

}  // namespace

Halo::Halo(const Context& where, Numbering indices)
    : context(where),
      numbering(std::move(indices)),
      wanted(ask_owners(context, numbering)),
      packing_(context, wanted),
      summation_(context, wanted),
      forward_(context, sizes_of(wanted), ghosts_from_each()),
      back_(context, ghosts_from_each(), sizes_of(wanted)) {}

std::vector<Index> Halo::ghosts_from_each() const {
  std::vector<Index> counts(wanted.size());
  for (const Index ghost : numbering.ghosts) ++counts[numbering.ranges.owner(ghost)];
  return counts;
}

const void* Halo::fetch(const Queue& queue, const Product& product,
                        const std::function<void()>& meanwhile) const {
  return forward_.exchange(
      product.count * bytes_of(product.x.format),
      [&](void* buffer) { packing_.pack(queue, buffer, product.x, product.count, 1, product.x_stride); },
      meanwhile);
}

WorkVector Halo::extend(const VectorView& own, int width) const {
  WorkVector all(context, numbering.size() * width, own.format);
  extend_into(all, own, width);
  return all;
}

void Halo::extend_into(const VectorView& all, const VectorView& own, int width) const {
  Device& device = *device_of(context);
  const void* const ghosts = forward_.exchange(
      width * bytes_of(own.format),
      [&](void* buffer) { packing_.pack(device, buffer, own, width, width, 1); },
      [&] { device.copy(all.data, own.data, own.bytes()); });
  device.copy(all.range(own.size, 0).data, ghosts, all.bytes() - own.bytes());
}

void Halo::add_back(const Queue& queue, const VectorView& y,
                    const std::function<void(const VectorView&)>& fill,
                    const std::function<void()>& meanwhile) const {
  const void* const terms = back_.exchange(
      bytes_of(y.format), [&](void* buffer) { fill({buffer, ghost_count(), y.format}); }, meanwhile);
  summation_.add(queue, y, terms);
}

}  // namespace lafem::detail
