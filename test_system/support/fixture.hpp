// The tests run on the backend that --backend names, and typed tests over every format.
#pragma once

#include <lafem/lafem.hpp>

#include <gmock/gmock.h>

#include <complex>
#include <filesystem>
#include <string>

namespace lafem::test {

using C = std::complex<float>;
using Z = std::complex<double>;

/// From the command line.
inline Backend backend = Backend::generic;
inline std::filesystem::path data_folder;
inline std::filesystem::path source_folder = "test_system";

/// In place of the user's.
inline std::filesystem::path cache_folder;

/// Gives each test a Context of its own, so that settings and counters do not leak.
class OnBackend : public testing::Test {
 protected:
  void SetUp() override {
    if (!is_available(backend)) GTEST_SKIP() << "there is no GPU";
    context = Context::named("test", backend);
  }

  Context host{Backend::generic};
  Context context = host;
};

class OnGpu : public OnBackend {
 protected:
  void SetUp() override {
    if (backend != Backend::cuda) GTEST_SKIP() << "only for the CUDA backend";
    OnBackend::SetUp();
  }
};

class WithData : public OnBackend {
 protected:
  void SetUp() override {
    if (!std::filesystem::is_directory(data_folder))
      GTEST_SKIP() << "the test data is absent: " << data_folder;
    OnBackend::SetUp();
  }
};

using AllFormats = testing::Types<Half, BFloat16, float, double, C, Z>;
using ArithmeticFormats = testing::Types<float, double, C, Z>;

struct FormatName {
  template <class T>
  static std::string GetName(int /*index*/) {  // NOLINT(readability-identifier-naming): GoogleTest's name
    if (detail::ComplexEntry<T> && !detail::is_fixed<T>)
      return sizeof(T) == sizeof(C) ? "complex_float" : "complex_double";
    return detail::name_of(detail::format_of<T>);
  }
};

/// Matches a function that throws a Kind whose text holds all the parts.
template <class Kind = ArgumentError, class... Part>
auto fails_with(const Part&... part) {
  return testing::ThrowsMessage<Kind>(testing::AllOf(testing::HasSubstr(std::string(part))...));
}

}  // namespace lafem::test
