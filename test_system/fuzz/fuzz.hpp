// What the libFuzzer targets share. A reader may refuse its input with an Error; all else is a finding.
#pragma once

#include <lafem/lafem.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

namespace lafem::fuzz {

/// A few bytes may declare a matrix with so many empty rows that reading it rightly takes gigabytes. Those
/// that no machine holds are still tried.
inline bool is_slow(Index rows, Index columns) {
  const auto is_large = [](double count) { return count > 1e5 && count < 1e13; };
  return is_large(double(rows)) || is_large(double(columns)) || is_large(double(rows) * double(columns));
}

/// The bytes as a file, until the next call.
inline std::string as_file(const std::uint8_t* bytes, std::size_t size) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes, size, 0) != static_cast<ssize_t>(size)) std::abort();
  return "/proc/self/fd/" + std::to_string(file);
}

template <class Read>
void may_refuse(const Read& read) {
  try {
    read();
  } catch (const Error& error) {
    if (*error.what() == '\0') std::abort();
  }
}

/// What was read has to be safe to use.
template <class T>
void multiply(const LinearOperator<T>& a) {
  DenseVector<T> y(a.context(), a.rows());
  a.apply(y, DenseVector<T>(a.context(), a.columns()));
}

}  // namespace lafem::fuzz
