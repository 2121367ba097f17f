#include <lafem/arch/indexed.hpp>
#include <lafem/container/index_map.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

namespace lafem {

IndexMap::IndexMap(const Context& context, IndexSpan indices, Index extent)
    : context_(context), size_(indices.size()), extent_(extent) {
  if (extent < 0 || size_ < 0)
    detail::fail("IndexMap: there cannot be {} indices into {} entries", size_, extent);
  std::vector<Index> targets(size_);
  for (Index i = 0; i < size_; ++i) {
    targets[i] = indices[i];
    if (targets[i] < 0 || targets[i] >= extent)
      detail::fail("IndexMap: index {}, at place {}, is outside a vector of size {}", targets[i], i, extent);
  }
  std::vector<Index> by_target(size_);
  std::iota(by_target.begin(), by_target.end(), 0);
  std::ranges::stable_sort(by_target, {}, [&](Index i) { return targets[i]; });
  std::vector<Index> groups;
  for (Index k = 0; k < size_; ++k) {
    if (k == 0 || targets[by_target[k]] != targets[by_target[k - 1]]) groups.push_back(k);
  }
  distinct_ = std::ssize(groups);
  groups.push_back(size_);

  const auto resident = [&](const std::vector<Index>& wide) {
    const Context host(Backend::generic);
    if (is_wide()) return detail::copy_to(context, host, wide.data(), 8 * std::ssize(wide));
    return detail::copy_to(context, host, std::vector<std::int32_t>(wide.begin(), wide.end()).data(),
                           4 * std::ssize(wide));
  };
  indices_ = resident(targets);
  by_target_ = resident(by_target);
  groups_ = resident(groups);
}

detail::IndexMapView detail::view_of(const IndexMap& map) {
  const bool wide = map.is_wide();
  return {map.size_,
          map.extent_,
          map.distinct_,
          {map.indices_.data(), wide},
          {map.by_target_.data(), wide},
          {map.groups_.data(), wide}};
}

}  // namespace lafem
