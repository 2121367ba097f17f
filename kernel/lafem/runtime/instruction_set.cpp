#include <lafem/runtime/instruction_set.hpp>
#include <lafem/util/config.hpp>
#include <lafem/util/environment.hpp>
#include <lafem/util/fail.hpp>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <algorithm>
#include <array>

namespace lafem::detail {
namespace {

constexpr std::array<std::string_view, 3> names{"baseline", "avx2", "avx512"};

InstructionSet best_supported() {
#ifdef __x86_64__
  __builtin_cpu_init();
  unsigned unused = 0;
  unsigned features = 0;
  __get_cpuid(1, &unused, &unused, &features, &unused);
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || (features & bit_F16C) == 0) {
    return InstructionSet::baseline;
  }
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  return avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
#else
  return InstructionSet::baseline;
#endif
}

}  // namespace

InstructionSet detect_instruction_set() {
  if (LAFEM_ONLY_AVX2 != 0 && best_supported() == InstructionSet::baseline)
    fail<DeviceError>("lafem was built with LAFEM_ONLY_AVX2, and this processor has no AVX2");
  const InstructionSet best = LAFEM_ONLY_AVX2 != 0 ? InstructionSet::avx2 : best_supported();
  const std::string_view wanted = environment("LAFEM_SIMD");
  if (wanted.empty()) return best;
  const auto* found = std::ranges::find(names, wanted);
  if (found == names.end()) fail("LAFEM_SIMD is '{}'; it can be baseline, avx2 or avx512", wanted);
  return LAFEM_ONLY_AVX2 != 0 ? best : std::min(best, static_cast<InstructionSet>(found - names.begin()));
}

std::string_view name_of(InstructionSet set) { return names[static_cast<int>(set)]; }

}  // namespace lafem::detail
