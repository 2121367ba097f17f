#include <lafem/util/control_group.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/host_memory.hpp>
#include <lafem/util/parallel.hpp>

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cstdlib>
#include <limits>
#include <tuple>

namespace lafem::detail {
namespace {

constexpr Index unlimited = std::numeric_limits<Index>::max() / 4;
constexpr Index cache_line = 64;
constexpr Index huge_page = Index{2} << 20;
constexpr Index worth_asking = Index{64} << 20;  // below this, asking the system costs more than allocating

/// The bytes that can still be had, and the limit that says so unless it is the machine's memory.
std::pair<Index, std::string_view> headroom() {
  const auto free_kib = read_number("/proc/meminfo", "MemAvailable:");
  const Index swap_kib = read_number("/proc/meminfo", "SwapFree:").value_or(0);
  std::pair<Index, std::string_view> least{free_kib ? (*free_kib + swap_kib) * 1024 : unlimited, ""};
  const auto consider = [&](Index bytes, std::string_view limit) {
    if (bytes < least.first) least = {larger<Index>(bytes, 0), limit};
  };
  consider(ControlGroup().memory_headroom().value_or(unlimited), " under the control group's memory limit");
  for (const auto& [resource, used, limit] :
       {std::tuple{RLIMIT_AS, "VmSize:", " under the limit on address space (ulimit -v)"},
        {RLIMIT_DATA, "VmData:", " under the limit on data (ulimit -d)"}}) {
    if (rlimit set{}; getrlimit(resource, &set) == 0 && set.rlim_cur < static_cast<rlim_t>(unlimited))
      consider(static_cast<Index>(set.rlim_cur) - 1024 * read_number("/proc/self/status", used).value_or(0),
               limit);
  }
  return least;
}

}  // namespace

Index available_host_memory() { return headroom().first; }

std::string_view host_memory_limit() { return headroom().second; }

std::string available_host_memory_text() {
  const auto [bytes, limit] = headroom();
  return fmt::format("{} are available{}", byte_text(double(bytes)), limit);
}

void* allocate_host_memory(Index bytes) {
  const Index alignment = bytes >= 2 * huge_page ? huge_page : cache_line;
  void* memory = nullptr;
  if ((bytes >= worth_asking && bytes > available_host_memory()) ||
      posix_memalign(&memory, alignment, bytes) != 0) {
    fail<ResourceError>("out of host memory: {} asked for, and {}", byte_text(double(bytes)),
                        available_host_memory_text());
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
