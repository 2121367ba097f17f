#include <lafem/arch/engine/run_on_matrices.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail {
namespace {

Index column_bytes(const MatrixView& a) { return a.rows * bytes_of(a.format); }
Index extent(const MatrixView& a) { return (a.columns - 1) * a.pitch() + column_bytes(a); }

/// Whether the bytes offset ... offset + count - 1, counted from the matrix's first, hold any of its entries.
bool meets(const MatrixView& a, Index offset, Index count) {
  // The first column that ends after the offset.
  const Index column = offset < column_bytes(a) ? 0 : (offset - column_bytes(a)) / a.pitch() + 1;
  return column < a.columns && column * a.pitch() < offset + count;
}

}  // namespace

bool overlap(const MatrixView& a, const MatrixView& b) {
  if (a.size() == 0 || b.size() == 0 || !overlap(a.data, extent(a), b.data, extent(b))) return false;
  const Index offset = static_cast<const char*>(b.data) - static_cast<const char*>(a.data);
  if (offset < 0) return overlap(b, a);
  const Index distinct_columns = a.pitch() == b.pitch() ? 1 : b.columns;
  for (Index j = 0; j < distinct_columns; ++j) {
    if (meets(a, offset + j * b.pitch(), column_bytes(b))) return true;
  }
  return false;
}

void check_entrywise(const char* operation, const MatrixView& output, const MatrixView& input) {
  if (output.rows != input.rows || output.columns != input.columns) {
    fail("{}: the output is {} x {}, but the input is {} x {}", operation, output.rows, output.columns,
         input.rows, input.columns);
  }
  if (!output.is(input) && overlap(output, input)) fail_overlap(operation);
}

}  // namespace lafem::detail
