#pragma once

#include <lafem/util/error.hpp>

#include <fmt/format.h>

#include <string>
#include <utility>

namespace lafem::detail {

/// Throws an error with a formatted text.
template <class Kind = ArgumentError, class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<Values...> text, Values&&... values) {
  throw Kind(fmt::format(text, std::forward<Values>(values)...));
}

/// A byte count as people read it: "1.5 GiB".
inline std::string byte_text(double bytes) {
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  for (const char* unit : {"KiB", "MiB", "GiB"}) {
    bytes /= 1024;
    if (bytes < 1024) return fmt::format("{:.1f} {}", bytes, unit);
  }
  return fmt::format("{:.3g} TiB", bytes / 1024);
}

}  // namespace lafem::detail
