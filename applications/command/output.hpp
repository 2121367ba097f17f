#pragma once

#include "input.hpp"

#include <cstdio>

namespace lafem::command {

inline bool is_standard_output(const std::string& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

/// The stream for a command's report, which is standard error if --out takes standard output.
inline std::FILE* report_stream(const std::optional<std::string>& out) {
  return out && is_standard_output(*out) ? stderr : stdout;
}

/// Throws now what writing to the path would throw after the work is done, as far as that can be foreseen.
void check_output_path(const std::string& path);

/// The same for the --out of a command that solves, which must leave its inputs and its JSON alone.
void check_out_option(const std::optional<std::string>& out, bool json,
                      const std::vector<std::optional<std::string>>& inputs);

/// In the kind of file that the name says. In a checkpoint it is the one item, under this name.
template <class T>
void write_vector(const std::string& path, const std::string& name, const DenseVector<T>& x);

/// Writes the columns of X, which have these rows, in the kind of file that the name says. Collective.
template <class T>
void write_columns(const Comm& comm, const std::string& path, const DenseMatrix<T>& x, const Partition& rows);

/// Throws now if write_vector would refuse a complex vector.
void check_vector_path(const std::string& path, bool is_complex);

template <class Container>
void write_checkpoint(const std::string& path, const std::string& name, const Container& container) {
  CheckpointWriter writer(path);
  writer.add(name, container);
  writer.commit();
}

}  // namespace lafem::command
