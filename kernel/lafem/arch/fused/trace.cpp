#include <lafem/arch/fused/trace.hpp>
#include <lafem/util/fail.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <utility>

namespace lafem::detail {
namespace {

thread_local Trace* innermost = nullptr;

const char* spelling(Format format) {
  constexpr std::array names{"Half",           "BFloat16",        "float",   "double",
                             "Complex<float>", "Complex<double>", "Fixed16", "ComplexFixed16"};
  return names[static_cast<int>(format)];
}

/// Exact.
std::string spelling(double number) {
  return std::isfinite(number) ? fmt::format("{:a}", number)
                               : fmt::format("bit_cast<double>({:#x}UL)", bit_cast<unsigned long>(number));
}

}  // namespace

Trace::Trace(Format compute) : compute_(compute), outer_(std::exchange(innermost, this)) {}
Trace::~Trace() { innermost = outer_; }
Trace& Trace::current() { return *innermost; }

std::string Trace::type(bool complex) const {
  const char* const real = compute_ == wide_format(compute_) ? "double" : "float";
  return complex ? fmt::format("Complex<{}>", real) : real;
}

int Trace::declare(const std::string& kind) {
  kinds_.append(", ").append(kind);
  return operands_++;
}

int Trace::define(const std::string& expression) {
  fmt::format_to(std::back_inserter(body_), "    [[maybe_unused]] const auto v{} = {};\n", values_,
                 expression);
  return values_++;
}

int Trace::coefficient(bool complex) {
  return define(fmt::format("cast<{}>(p{})", type(complex), declare("Given")));
}

int Trace::vector(Format format, bool reads, bool writes) {
  const int operand = declare(fmt::format("Entries<{}, {}, {}>", spelling(format), reads, writes));
  return define(fmt::format("cast<{}>(p{})", type(is_complex_format(format)), operand));
}

int Trace::sum(bool complex) { return declare(complex ? "Reduce<Sum<Cell>>" : "Reduce<Sum<double>>"); }
int Trace::maximum() { return declare("Reduce<Greatest>"); }

int Trace::literal(Cell value, bool complex) {
  return define(
      fmt::format("cast<{}>(Cell{{{}, {}}})", type(complex), spelling(value.re), spelling(value.im)));
}

int Trace::apply(const char* operation, std::initializer_list<int> values) {
  return define(fmt::format("op::{}::of(v{})", operation, fmt::join(values.begin(), values.end(), ", v")));
}

void Trace::add_to(int result, int value) {
  fmt::format_to(std::back_inserter(body_), "    p{}.add(widen(v{}));\n", result, value);
}

void Trace::store(int operand, int first_value, int value) {
  if (value == first_value) {
    fail(
        "fused: operand {} (counting from 0) is an output, but the kernel never assigns to it; is it taken "
        "as auto&?",
        operand);
  }
  fmt::format_to(std::back_inserter(body_), "    p{} = cast<{}>(v{});\n", operand, spelling(compute_), value);
}

std::string Trace::source() const {
  std::string parameters;
  for (int i = 0; i < operands_; ++i) parameters += fmt::format("{}auto& p{}", i > 0 ? ", " : "", i);
  return fmt::format(R"(#include <lafem/arch/cuda/sweep.cuh>
#include <lafem/arch/fused/operations.hpp>

namespace lafem::detail {{

struct Traced {{
  __device__ __forceinline__ void operator()({}) const {{
{}  }}
}};
using Shape = Computes<{}{}>;

extern "C" __global__ void __launch_bounds__(cuda::block_threads)
    lafem_fused(const cuda::Arguments<Shape::arguments> arguments, const cuda::Plan plan) {{
  cuda::sweep_body<Traced, Shape, cuda::VectorRun>(arguments.at, plan);
}}

}}
)",
                     parameters, body_, spelling(compute_), kinds_);
}

}  // namespace lafem::detail
