// Vectors as text with one real number on each line, as FEAT's "exp" files have them. Paths, gzip and
// failures are as for Matrix Market.
#pragma once

#include <lafem/container/dense_vector.hpp>

#include <filesystem>

namespace lafem {

/// Reads one real number from each line. Blank lines, and comments after `#` or `%`, are skipped. For another
/// format, convert() the result.
DenseVector<double> read_vector_text(const Context& context, const std::filesystem::path& path);

namespace detail {
void write_vector_text(const std::filesystem::path& path, const AnyVector& x);
}

/// Writes one entry on each line, with enough digits to read back exactly.
template <class T>
  requires(!detail::ComplexEntry<T>)
void write_vector_text(const std::filesystem::path& path, const DenseVector<T>& x) {
  detail::write_vector_text(path, x);
}

}  // namespace lafem
