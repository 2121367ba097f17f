#pragma once

#ifndef __x86_64__
#include <cfenv>
#endif

namespace lafem::detail {

/// While it lives, floating-point exceptions do not trap on this thread, as they do under gfortran's
/// -ffpe-trap or after feenableexcept. The library lets a sum overflow and then looks at it, and compares
/// with NaN.
class WithoutTraps {
 public:
  WithoutTraps(const WithoutTraps&) = delete;
  WithoutTraps& operator=(const WithoutTraps&) = delete;

#ifdef __x86_64__
  WithoutTraps() {
    if (has_masked()) __builtin_ia32_ldmxcsr(before_ | masks);
  }
  ~WithoutTraps() {
    if (has_masked()) __builtin_ia32_ldmxcsr(before_);
  }

  /// Whether the thread had any trap.
  bool has_masked() const { return (before_ & masks) != masks; }

 private:
  static constexpr unsigned masks = 0x1f80;  // of all six exceptions, in the register MXCSR

  unsigned before_ = __builtin_ia32_stmxcsr();
#else
  WithoutTraps() { std::feholdexcept(&before_); }
  ~WithoutTraps() { std::fesetenv(&before_); }

  bool has_masked() const { return traps_ > 0; }

 private:
  int traps_ = fegetexcept();
  std::fenv_t before_{};
#endif
};

/// While it lives, this thread takes subnormal numbers for zero, on x86-64. Some of those processors spend a
/// hundred cycles on each, and the entries of sparse factors decay through their range.
class WithoutSubnormals {
 public:
  WithoutSubnormals(const WithoutSubnormals&) = delete;
  WithoutSubnormals& operator=(const WithoutSubnormals&) = delete;

#ifdef __x86_64__
  WithoutSubnormals() { __builtin_ia32_ldmxcsr(before_ | flush_bits); }
  ~WithoutSubnormals() { __builtin_ia32_ldmxcsr(before_); }

 private:
  static constexpr unsigned flush_bits = 0x8040;  // for results and for operands, in the register MXCSR

  unsigned before_ = __builtin_ia32_stmxcsr();
#else
  WithoutSubnormals() {}  // NOLINT(modernize-use-equals-default): so that its variables count as used
#endif
};

}  // namespace lafem::detail
