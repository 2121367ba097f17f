#include "commands.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

namespace lafem::command {
namespace {

using Field = MatrixMarketHeader::Field;

template <class T>
void convert_in(MatrixMarketReader& in, const std::string& out) {
  const auto a = in.read<SparseMatrixCSR<T>>(Context(Backend::generic));
  MatrixMarketOptions options{in.header().layout, in.header().field, in.header().symmetry};

  // Files that call themselves integer do not always keep to it.
  const auto is_integer = [](T value) {
    return std::abs(value) < 0x1p63 && std::trunc(std::real(value)) == value;
  };
  if (options.field == Field::integer && !std::ranges::all_of(a.values().span(), is_integer))
    options.field = Field::real;
  write_matrix_market(out, a, options);
}

}  // namespace

ExitStatus run(const ConvertArguments& arguments) {
  check_output_path(arguments.out);
  MatrixMarketReader in(arguments.in);
  if (is_complex(in.header())) convert_in<std::complex<double>>(in, arguments.out);
  else convert_in<double>(in, arguments.out);
  return success;
}

}  // namespace lafem::command
