#pragma once

#include <lafem/runtime/context.hpp>

#include <filesystem>
#include <memory>

namespace lafem::detail {

/// A file that all ranks have open through MPI-IO, and in which each reads or writes its own bytes.
class SharedFile {
 public:
  /// Null in one process, and unless all ranks can open it, as on a disk of the first rank's node.
  /// Collective.
  static std::unique_ptr<SharedFile> open(const Context& context, const std::filesystem::path& path,
                                          bool writes);

  SharedFile() = default;
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;

  /// Closes it. Collective.
  virtual ~SharedFile() = default;

  /// Reading and writing return a message if they fail, and else an empty text.
  virtual std::string read(Index offset, void* to, Index bytes) = 0;
  virtual std::string write(Index offset, const void* from, Index bytes) = 0;

  /// Puts all that was written on the disk. Collective.
  virtual std::string sync() = 0;
};

}  // namespace lafem::detail
