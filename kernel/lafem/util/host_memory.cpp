#include <lafem/util/fail.hpp>
#include <lafem/util/host_memory.hpp>
#include <lafem/util/parallel.hpp>

#include <malloc.h>
#include <sys/mman.h>

#include <cstdlib>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace lafem::detail {
namespace {

constexpr Index unlimited = std::numeric_limits<Index>::max() / 4;
constexpr Index cache_line = 64;
constexpr Index huge_page = Index{2} << 20;
constexpr Index worth_asking = Index{64} << 20;  // below this, asking the system costs more than allocating

/// The number after `key` in a file of "key number" lines; with no key, the file's first word.
std::optional<Index> read_number(const std::string& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  Index number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

/// The least headroom under the limits of this process's control group (version 2) and its ancestors.
Index control_group_headroom() {
  std::ifstream membership("/proc/self/cgroup");
  std::string group;
  while (std::getline(membership, group) && !group.starts_with("0::/")) {
  }
  if (!membership) return unlimited;

  Index headroom = unlimited;
  for (group.erase(0, 3);; group.erase(group.rfind('/'))) {
    const std::string folder = "/sys/fs/cgroup" + group;
    if (const auto limit = read_number(folder + "/memory.max")) {
      headroom = smaller(headroom, *limit - read_number(folder + "/memory.stat", "anon").value_or(0));
    }
    if (group.empty()) return headroom;
  }
}

}  // namespace

Index available_host_memory() {
  const auto free_kib = read_number("/proc/meminfo", "MemAvailable:");
  const Index swap_kib = read_number("/proc/meminfo", "SwapFree:").value_or(0);
  return smaller(free_kib ? (*free_kib + swap_kib) * 1024 : unlimited, control_group_headroom());
}

void* allocate_host_memory(Index bytes) {
  const Index alignment = bytes >= 2 * huge_page ? huge_page : cache_line;
  void* memory = nullptr;
  if ((bytes >= worth_asking && bytes > available_host_memory()) ||
      posix_memalign(&memory, alignment, bytes) != 0) {
    fail<ResourceError>("out of host memory: {} asked for, {} available", byte_text(double(bytes)),
                        byte_text(double(available_host_memory())));
  }
  if (alignment == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);  // a hint; refusal is harmless
  return memory;
}

void touch_host_memory(char* block, Index bytes) {
  constexpr Index page = 4096;
  constexpr Index pages_in_huge_page = 512;
  parallel_ranges(bytes / page, pages_in_huge_page, [&](Index begin, Index end) {
    for (Index k = begin; k < end; ++k) block[k * page] = 0;
  });
}

void return_free_host_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace lafem::detail
