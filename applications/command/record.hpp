#pragma once

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace lafem::command {

/// Named results, in the order in which they are printed.
using Record = nlohmann::ordered_json;

/// NaN and Inf become null, and bytes of a file name that are not UTF-8 are replaced.
inline void print_json(const Record& record) {
  fmt::print("{}\n", record.dump(-1, ' ', false, Record::error_handler_t::replace));
}

}  // namespace lafem::command
