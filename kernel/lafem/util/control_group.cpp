#include <lafem/util/control_group.hpp>

#include <fmt/format.h>

#include <fstream>
#include <string>

namespace lafem::detail {

namespace fs = std::filesystem;

std::optional<Index> read_number(const fs::path& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  Index number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

/// Each line of /proc/self/cgroup is "number:controllers:group", with no controllers in version 2. Within a
/// container the group's folder may be missing, and the top one is the container's own.
template <class Read>
std::optional<Index> ControlGroup::least(std::string_view controller, const Read& read) const {
  std::optional<Index> tightest;
  std::ifstream membership(root_ / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(membership, number, ':') &&
                                               std::getline(membership, controllers, ':') &&
                                               std::getline(membership, group);) {
    const bool is_unified = controllers.empty();
    if (!is_unified &&
        fmt::format(",{},", controllers).find(fmt::format(",{},", controller)) == std::string::npos)
      continue;
    const fs::path top = root_ / "sys/fs/cgroup" / (is_unified ? "" : controller);
    for (fs::path below = fs::path(group).relative_path();; below = below.parent_path()) {
      if (const std::optional<Index> own = read(top / below, is_unified))
        tightest = smaller(*own, tightest.value_or(*own));
      if (below.empty()) break;
    }
  }
  return tightest;
}

std::optional<Index> ControlGroup::memory_headroom() const {
  return least("memory", [](const fs::path& folder, bool is_unified) -> std::optional<Index> {
    const auto limit = read_number(folder / (is_unified ? "memory.max" : "memory.limit_in_bytes"));
    if (!limit) return std::nullopt;
    return *limit - read_number(folder / "memory.stat", is_unified ? "anon" : "total_rss").value_or(0);
  });
}

std::optional<Index> ControlGroup::cores() const {
  return least("cpu", [](const fs::path& folder, bool is_unified) -> std::optional<Index> {
    Index quota = 0;
    Index period = 0;
    if (is_unified) {
      std::ifstream(folder / "cpu.max") >> quota >> period;
    } else {
      quota = read_number(folder / "cpu.cfs_quota_us").value_or(0);
      period = read_number(folder / "cpu.cfs_period_us").value_or(0);
    }
    return quota > 0 && period > 0 ? std::optional(divide_up(quota, period)) : std::nullopt;
  });
}

}  // namespace lafem::detail
