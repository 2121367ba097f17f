#include "commands.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace lafem::command {

void check_output_path(const std::string& path) {
  namespace fs = std::filesystem;
  if (path == "-") return;
  if (path.empty()) throw ArgumentError("the output file's name is empty");

  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw FileError(fmt::format("{}: cannot write: it is a folder", path));
  const fs::path needed = fs::exists(path, ignored) ? fs::path(path) : fs::path(path).parent_path() / ".";
  if (access(needed.c_str(), W_OK) != 0) {
    throw FileError(fmt::format("{}: cannot write: {}", path, std::generic_category().message(errno)));
  }
}

}  // namespace lafem::command
