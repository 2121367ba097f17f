#include "output.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace lafem::command {

void check_output_path(const std::string& path) {
  namespace fs = std::filesystem;
  if (path == "-") return;
  if (path.empty()) throw ArgumentError("the output file's name is empty");

  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw FileError(fmt::format("{}: cannot write: it is a folder", path));
  const fs::path needed = fs::exists(path, ignored) ? fs::path(path) : fs::path(path).parent_path() / ".";
  if (access(needed.c_str(), W_OK) != 0) {
    throw FileError(fmt::format("{}: cannot write: {}", path, std::generic_category().message(errno)));
  }
}

void check_out_option(const std::optional<std::string>& out, bool json,
                      const std::vector<std::optional<std::string>>& inputs) {
  if (!out) return;
  if (json && is_standard_output(*out))
    throw ArgumentError("--json and --out cannot both use standard output");
  check_output_path(*out);
  for (const std::optional<std::string>& input : inputs) {
    if (std::error_code ignored; input && std::filesystem::equivalent(file_of(*input), *out, ignored))
      throw ArgumentError(fmt::format("--out {} would overwrite an input file", *out));
  }
}

void check_vector_path(const std::string& path, bool is_complex) {
  if (is_complex && kind_by_name(path) == FileKind::vector_text)
    throw ArgumentError(
        fmt::format("{}: one number on each line cannot hold a complex vector; use .mtx or .lafem", path));
}

template <class T>
void write_vector(const std::string& path, const std::string& name, const DenseVector<T>& x) {
  check_vector_path(path, !std::is_same_v<T, double>);
  if (kind_by_name(path) == FileKind::checkpoint) write_checkpoint(path, name, x);
  else if (kind_by_name(path) == FileKind::matrix_market) write_matrix_market(path, x);
  else if constexpr (std::is_same_v<T, double>) write_vector_text(path, x);
}

template <class T>
void write_columns(const Comm& comm, const std::string& path, const DenseMatrix<T>& x,
                   const Partition& rows) {
  if (x.columns() == 1 && kind_by_name(path) == FileKind::checkpoint) {
    GlobalCheckpointWriter writer(comm, path);
    writer.add("x", x.column(0), rows);
    return writer.commit();
  }
  DenseMatrix<T> whole(Context(Backend::generic), comm.rank() == 0 ? rows.global_size() : 0, x.columns());
  for (Index j = 0; j < x.columns(); ++j) whole.column(j).copy(rows.gather(x.column(j)));
  comm.on_first([&] {
    if (whole.columns() == 1) write_vector(path, "x", whole.column(0));
    else if (kind_by_name(path) == FileKind::checkpoint) write_checkpoint(path, "x", whole);
    else write_matrix_market(path, whole);
  });
}

template void write_columns(const Comm&, const std::string&, const DenseMatrix<double>&, const Partition&);
template void write_columns(const Comm&, const std::string&, const DenseMatrix<std::complex<double>>&,
                            const Partition&);
template void write_vector(const std::string&, const std::string&, const DenseVector<double>&);
template void write_vector(const std::string&, const std::string&, const DenseVector<std::complex<double>>&);

}  // namespace lafem::command
