#include "commands.hpp"
#include "record.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

namespace lafem::command {
namespace {

Record describe_machine() {
  Record record{{"version", version}, {"generic", Context(Backend::generic).description()}};
  try {
    record["cuda"] = Context(Backend::cuda).description();
  } catch (const DeviceError& error) {
    record["cuda"] = error.what();
  }
  record["default_backend"] = to_string(Context().backend());
  return record;
}

template <class T>
Record describe_entries(MatrixMarketReader& file) {
  const auto a = file.read<SparseMatrixCSR<T>>(Context(Backend::generic));
  const DenseVector<T> values = a.values();
  const IndexSpan offsets = a.row_offsets();
  Index longest_row = 0;
  Index empty_rows = 0;
  Index zero_diagonals = std::min(a.rows(), a.columns());
  for (Index row = 0; row < a.rows(); ++row) {
    longest_row = std::max(longest_row, offsets[row + 1] - offsets[row]);
    empty_rows += offsets[row + 1] == offsets[row] ? 1 : 0;
    for (Index k = offsets[row]; k < offsets[row + 1]; ++k) {
      zero_diagonals -= a.column_indices()[k] == row && values.data()[k] != T{} ? 1 : 0;
    }
  }
  const auto not_finite = [](T value) {
    return !std::isfinite(std::real(value)) || !std::isfinite(std::imag(value));
  };
  const MatrixMarketHeader& header = file.header();
  return {{"rows", a.rows()},
          {"columns", a.columns()},
          {"nonzeros", a.nonzeros()},
          {"layout", to_string(header.layout)},
          {"field", to_string(header.field)},
          {"symmetry", to_string(header.symmetry)},
          {"stored_entries", header.entries},
          {"longest_row", longest_row},
          {"empty_rows", empty_rows},
          {"zero_diagonals", zero_diagonals},
          {"not_finite", std::ranges::count_if(values.span(), not_finite)},
          {"largest_magnitude", values.max_abs().value},
          {"frobenius_norm", values.norm2()}};
}

Record describe_file(const std::string& path) {
  MatrixMarketReader file(path);
  return is_complex(file.header()) ? describe_entries<std::complex<double>>(file)
                                   : describe_entries<double>(file);
}

std::string text_of(const Record& value) {
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

ExitStatus run(const InfoArguments& arguments) {
  const Record record = arguments.file ? describe_file(*arguments.file) : describe_machine();
  if (arguments.json) {
    print_json(record);
    return success;
  }
  for (const auto& item : record.items()) {
    std::string label = item.key() + ":";
    std::ranges::replace(label, '_', ' ');
    fmt::print("{:<19}{}\n", label, text_of(item.value()));
  }
  return success;
}

}  // namespace lafem::command
