// What is slow to find and safe to lose, kept in the user's cache folder: LAFEM_CACHE, else lafem under
// XDG_CACHE_HOME or ~/.cache. Each entry is a file that holds its whole key and a checksum and is renamed
// into place, so concurrent writers do no harm, and an entry that is damaged or from another version is just
// missing.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lafem::detail {

std::optional<std::string> cache_read(std::string_view key);

/// Does nothing where the folder cannot be written.
void cache_write(std::string_view key, std::string_view value);

}  // namespace lafem::detail
