#pragma once

#include <string>
#include <string_view>

namespace lafem::detail {

/// The text as one gzip member. Members written one after the other form a gzip file.
std::string gzip_member(std::string_view text);

}  // namespace lafem::detail
