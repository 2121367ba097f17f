#include <lafem/container/csr_storage.hpp>
#include <lafem/runtime/device.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail {

CsrStorage CsrStorage::with_pattern(const Context& target, Format value_format) const {
  CsrStorage copy = *this;
  copy.context = target;
  copy.offsets = copy_to(target, context, offsets.data(), offset_count() * view().offsets.entry_bytes());
  copy.indices = copy_to(target, context, indices.data(), nonzeros * Index{sizeof(Column)});
  copy.format = value_format;
  copy.values = Buffer(target, nonzeros, bytes_of(value_format));
  return copy;
}

CsrStorage CsrStorage::clone(const Context& target) const {
  CsrStorage copy = with_pattern(target, format);
  copy_between(*device_of(target), copy.values.data(), *device_of(context), values.data(),
               nonzeros * bytes_of(format));
  return copy;
}

void check_sparse_shape(const char* operation, Index rows, Index columns) {
  if (rows < 0 || columns < 0 || rows > max_columns || columns > max_columns) {
    fail("{}: a sparse matrix cannot be {} x {}; each side lies between 0 and {}", operation, rows, columns,
         max_columns);
  }
}

}  // namespace lafem::detail
