#pragma once

#include <lafem/util/portable.hpp>

#include <filesystem>
#include <optional>

namespace lafem::detail {

/// The limits that a container or a batch system sets on this process, by control groups of version 1 or 2.
/// Each is the tightest among its group and that one's ancestors.
class ControlGroup {
 public:
  /// `root` stands for "/", under which /proc and /sys are read.
  explicit ControlGroup(std::filesystem::path root = "/") : root_(std::move(root)) {}

  /// The bytes that are left under the limit. Cached files do not count, as the system can drop them.
  std::optional<Index> memory_headroom() const;

  /// The quota of CPU time, in cores and rounded up.
  std::optional<Index> cores() const;

 private:
  template <class Read>
  std::optional<Index> least(std::string_view controller, const Read& read) const;

  std::filesystem::path root_;
};

/// The number after `key` in a file of words; with no key, the file's first word.
std::optional<Index> read_number(const std::filesystem::path& path, std::string_view key = {});

}  // namespace lafem::detail
