#include "flag_wording.hpp"
#include "input.hpp"
#include "record.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

namespace lafem::command {
namespace {

std::string direct_solvers() {
  std::string names = "none on the CPU, as MUMPS was not found";
  if (LAFEM_HAS_MUMPS != 0) names = LAFEM_HAS_PARALLEL_MUMPS != 0 ? "MUMPS" : "MUMPS on one rank";
  return LAFEM_HAS_CUDSS != 0 ? names + "; cuDSS" : names;
}

Record describe_machine() {
  Record record{{"version", version}, {"generic", Context(Backend::generic).description()}};
  try {
    record["cuda"] = Context(Backend::cuda).description();
  } catch (const DeviceError& error) {
    record["cuda"] = error.what();
  }
  record["default_backend"] = to_string(Context().backend());
  record["direct_solvers"] = direct_solvers();
  return record;
}

/// What is absent is left out.
Record describe_analysis(const Analysis& analysis) {
  const MatrixFacts& facts = analysis.facts;
  Record record{{"identity_rows", facts.identity_rows},
                {"penalty_rows", facts.penalty_rows},
                {"symmetric", facts.symmetric}};
  if (facts.is_complex) record["hermitian"] = facts.hermitian;
  if (!facts.symmetric && !facts.hermitian) record["convection"] = facts.convection;
  record.update({{"row_spread", facts.row_spread}, {"block_size", facts.block_size}});
  if (facts.block_size > 1) record["node_order"] = to_string(facts.node_order);
  if (!facts.field_rows.empty()) record["field_rows"] = facts.field_rows;
  record.update({{"long_rows", facts.long_rows}, {"floating_parts", facts.floating_parts}});
  if (facts.floating_row >= 0) record["floating_row"] = facts.floating_row;
  if (facts.empty_column >= 0) record["empty_column"] = facts.empty_column;
  record.update({{"solver", to_string(analysis.method)},
                 {"preconditioner", to_string(analysis.preconditioner)},
                 {"reason", analysis.reason},
                 {"hints", Record::array()}});
  for (const std::string& hint : analysis.hints) record["hints"].push_back(in_flags(hint));
  return record;
}

template <class T>
Record describe_entries(Input& file) {
  const auto a = file.matrix<T>(Context(Backend::generic));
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
  Record record{{"rows", a.rows()}, {"columns", a.columns()}, {"nonzeros", a.nonzeros()}};
  if (file.format) record["format"] = to_string(*file.format);
  if (const auto& header = file.header) {
    record.update({{"layout", to_string(header->layout)},
                   {"field", to_string(header->field)},
                   {"symmetry", to_string(header->symmetry)},
                   {"stored_entries", header->entries}});
  }
  record.update({{"longest_row", longest_row},
                 {"empty_rows", empty_rows},
                 {"zero_diagonals", zero_diagonals},
                 {"not_finite", std::ranges::count_if(values.span(), not_finite)},
                 {"largest_magnitude", values.max_abs().value},
                 {"frobenius_norm", values.norm2()}});
  if (a.rows() == a.columns() && record["not_finite"] == 0)
    record.update(describe_analysis(analyze(a.clone(Context()))));
  return record;
}

Record describe_checkpoint(const std::string& path) {
  const CheckpointReader file(path);
  file.verify();
  Record items = Record::array();
  for (const CheckpointItem& item : file.items()) {
    items.push_back({{"name", item.name},
                     {"kind", item.kind},
                     {"format", to_string(item.format)},
                     {"rows", item.rows},
                     {"columns", item.columns},
                     {"bytes", item.bytes}});
  }
  return {{"checkpoint_version", file.version()}, {"items", items}};
}

Record describe_file(const std::string& path) {
  if (is_checkpoint(path)) return describe_checkpoint(path);
  Input file(path, Input::Wanted::any);
  return file.is_complex ? describe_entries<std::complex<double>>(file) : describe_entries<double>(file);
}

/// A file's words stay in quotes, with control characters escaped.
std::string item_lines(const Record& items) {
  const auto quoted = [](const Record& word) {
    return word.dump(-1, ' ', false, Record::error_handler_t::replace);
  };
  std::string lines = std::to_string(items.size());
  for (const Record& item : items) {
    lines += fmt::format("\n  {}: {}, {} x {} of {}, {} bytes", quoted(item["name"]), quoted(item["kind"]),
                         item["rows"].dump(), item["columns"].dump(), item["format"].get<std::string>(),
                         item["bytes"].dump());
  }
  return lines;
}

std::string text_of(const Record& value) {
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string text_of(const std::string& key, const Record& value) {
  if (key == "items") return item_lines(value);
  if (!value.is_array()) return text_of(value);
  std::string lines;
  for (const Record& entry : value) lines += (lines.empty() ? "" : "; ") + text_of(entry);
  return lines.empty() ? "none" : lines;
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
    fmt::print("{:<20}{}\n", label, text_of(item.key(), item.value()));
  }
  return success;
}

}  // namespace lafem::command
