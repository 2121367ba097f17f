#pragma once

#include <lafem/arch/cuda/kernel.hpp>

#include <initializer_list>
#include <string>

namespace lafem::detail {

/// The CUDA source of a user's kernel, written while it is called once on symbols. Values are numbered.
/// While a Trace lives, it is its thread's current one.
class Trace {
 public:
  /// `compute` is the format of the type that the kernel computes in.
  explicit Trace(Format compute);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  static Trace& current();

  // Each declares the next operand, and returns its value or, for a result, its number.
  int coefficient(bool complex);
  int vector(Format format, bool reads, bool writes);
  int sum(bool complex);
  int maximum();

  int literal(Cell value, bool complex);
  int apply(const char* operation, std::initializer_list<int> values);
  void add_to(int result, int value);

  /// Stores a vector operand's last value. Throws if that is still the first.
  void store(int operand, int first_value, int value);

  /// A whole translation unit, with the kernel `lafem_fused`.
  std::string source() const;

 private:
  int declare(const std::string& kind);
  int define(const std::string& expression);
  std::string type(bool complex) const;

  Format compute_;
  int operands_ = 0;
  int values_ = 0;
  std::string kinds_;
  std::string body_;
  Trace* outer_;
};

namespace cuda {

/// Machine code for an architecture (90 for sm_90), from the user's cache folder or else by NVRTC. Needs no
/// GPU.
std::string compile(const std::string& source, int architecture);

/// The kernel in that source, loaded once for each process.
const void* load(Device& device, const std::string& source);

}  // namespace cuda
}  // namespace lafem::detail
