#include "output.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

namespace lafem::command {
namespace {

using Field = MatrixMarketHeader::Field;

template <class T>
void rewrite(const SparseMatrixCSR<T>& a, const MatrixMarketHeader& header, const std::string& out) {
  MatrixMarketOptions options{header.layout, header.field, header.symmetry};

  // Files that call themselves integer do not always keep to it.
  const auto is_integer = [](T value) {
    return std::abs(value) < 0x1p63 && std::trunc(std::real(value)) == value;
  };
  if (options.field == Field::integer && !std::ranges::all_of(a.values().span(), is_integer))
    options.field = Field::real;
  write_matrix_market(out, a, options);
}

template <class T>
void convert_in(Input& in, const std::string& out) {
  const Context host(Backend::generic);
  const FileKind kind = kind_by_name(out);
  const auto name_or = [&](const char* usual) { return in.name.empty() ? usual : in.name; };
  const auto write = [&](const auto& matrix) {
    if (kind == FileKind::checkpoint) write_checkpoint(out, name_or("A"), matrix);
    else write_matrix_market(out, matrix);
  };
  const std::optional<MatrixMarketHeader> header = in.header;
  if (header && kind == FileKind::matrix_market && (in.is_sparse || in.format == FileFormat::matrix_market))
    rewrite(in.matrix<T>(host), *header, out);
  else if (kind == FileKind::vector_text || (!in.is_sparse && in.columns == 1))
    write_vector(out, name_or("x"), in.vector<T>(host));
  else if (in.is_sparse) write(in.matrix<T>(host));
  else write(in.dense<T>(host));
}

}  // namespace

ExitStatus run(const ConvertArguments& arguments) {
  check_output_path(arguments.out);
  Input in(arguments.in, Input::Wanted::any);
  if (std::error_code ignored;
      !in.name.empty() && std::filesystem::equivalent(in.file, arguments.out, ignored))
    throw ArgumentError(arguments.out + ": writing one item over its checkpoint would lose the others");
  if (in.is_complex) convert_in<std::complex<double>>(in, arguments.out);
  else convert_in<double>(in, arguments.out);
  return success;
}

}  // namespace lafem::command
