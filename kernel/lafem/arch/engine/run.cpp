#include <lafem/arch/engine/run.hpp>
#include <lafem/util/fail.hpp>

#include <string>

namespace lafem::detail {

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
