#include <lafem/util/config.hpp>
#include <lafem/util/disk_cache.hpp>
#include <lafem/util/environment.hpp>

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>

namespace lafem::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t checksum_digits = 8;

/// Empty if the user has none.
fs::path folder() {
  if (const auto chosen = environment("LAFEM_CACHE"); !chosen.empty()) return chosen;
  if (const auto caches = environment("XDG_CACHE_HOME"); caches.starts_with('/'))
    return fs::path(caches) / "lafem";
  const auto home = environment("HOME");
  return home.empty() ? fs::path() : fs::path(home) / ".cache/lafem";
}

std::string heading(std::string_view key) {
  return fmt::format("lafem {} {}\n{}\n", version, key.size(), key);
}

fs::path file_for(std::string_view key) {
  return folder() / fmt::format("{:016x}", std::hash<std::string>{}(heading(key)));
}

std::string checksum(std::string_view bytes) {
  return fmt::format("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace

std::optional<std::string> cache_read(std::string_view key) {
  struct stat status{};
  const fs::path file = file_for(key);
  // Entries hold code, so one that another user could have planted does not count.
  if (folder().empty() || stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_uid != geteuid())
    return std::nullopt;

  std::ostringstream stream;
  stream << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string content = std::move(stream).str();
  const std::string_view body = std::string_view(content).substr(std::min(checksum_digits, content.size()));
  if (!body.starts_with(heading(key)) || !content.starts_with(checksum(body))) return std::nullopt;
  return std::string(body.substr(heading(key).size()));
}

void cache_write(std::string_view key, std::string_view value) {
  std::error_code ignored;
  if (folder().empty()) return;
  fs::create_directories(folder(), ignored);
  std::string temporary = (folder() / ".new-XXXXXX").string();
  const int file = mkstemp(temporary.data());
  if (file < 0) return;

  const std::string body = heading(key).append(value);
  const std::string content = checksum(body) + body;
  const bool written = write(file, content.data(), content.size()) == std::ssize(content);
  if (close(file) != 0 || !written || rename(temporary.c_str(), file_for(key).c_str()) != 0)
    unlink(temporary.c_str());
}

}  // namespace lafem::detail
