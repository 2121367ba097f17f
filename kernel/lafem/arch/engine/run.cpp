#include <lafem/arch/engine/run.hpp>
#include <lafem/util/fail.hpp>

#include <string>

namespace lafem::detail {

void copy_bits(Device& device, const VectorView& y, const VectorView& x) {
  device.copy(y.data, x.data, stored_entries(x.size, x.format) * bytes_of(x.format));
  if (x.scales != nullptr)
    device.copy(y.scales, x.scales, scale_count(x.size, x.format) * Index{sizeof(float)});
}

void fail_sizes(const char* operation, Index first, Index second) {
  fail("{}: the vectors differ in size, {} and {}", operation, first, second);
}

void fail_overlap(const char* operation) {
  fail("{}: an output overlaps another operand; it may be the very same as an input, or must lie apart",
       operation);
}

void fail_formats(const char* operation, FormatKey key) {
  std::string formats;
  for (; key != 0; key /= 16) {
    formats = fmt::format("{}{}{}", name_of(static_cast<Format>(key % 16 - 1)), formats.empty() ? "" : ", ",
                          formats);
  }
  fail("{} is not built for the formats {}", operation, formats);
}

}  // namespace lafem::detail
