#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lafem::detail {

/// Whether the name ends in .gz, in any case.
bool asks_for_gzip(const std::filesystem::path& path);

/// The text as one gzip member. Members written one after the other form a gzip file.
std::string gzip_member(std::string_view text);

}  // namespace lafem::detail
