#pragma once

#include <string_view>

namespace lafem::detail {

enum class InstructionSet { baseline, avx2, avx512 };

/// The best that the processor has, or the one that LAFEM_SIMD names if that is lower.
InstructionSet detect_instruction_set();

inline InstructionSet instruction_set() {
  static const InstructionSet chosen = detect_instruction_set();
  return chosen;
}

std::string_view name_of(InstructionSet set);

}  // namespace lafem::detail
