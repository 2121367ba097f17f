#pragma once

#include <lafem/io/descriptor.hpp>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace lafem {

namespace detail {
struct OutputFiles;
}

/// A file that appears whole or not at all: it is written beside its place, with no name where the file
/// system allows that, and commit() moves it there. Pipes, devices, open descriptors such as /dev/stderr, and
/// "-", which is standard output, are written directly.
///
/// A full disk or a failed write throws ResourceError, and a path that cannot be written FileError.
class OutputFile {
 public:
  /// Starts the file. Destroying it before commit() discards what was written, unless that was written
  /// directly.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Appends the bytes to the file.
  void write(std::string_view bytes);

  /// Flushes the file to the disk, and puts it in the place of any that was there.
  void commit();

 private:
  friend detail::OutputFiles;

  void link_temporary();
  void open_temporary();
  void name_temporary(const std::function<int(const char*)>& create);
  [[noreturn]] void give_up(int error) const;

  std::string name_;
  std::filesystem::path target_;     // empty when writing directly, and once committed
  std::filesystem::path temporary_;  // empty while it has no name
  bool replaces_ = false;
  detail::Descriptor file_;
};

/// A writer uses this to let other processes write parts of its file.
struct detail::OutputFiles {
  /// Gives the unfinished file a name, under which they can open it. It has none if it is written directly.
  static std::filesystem::path unfinished_path(OutputFile& file);

  /// Passes over so many bytes, which the other processes write.
  static void skip(OutputFile& file, long bytes);
};

}  // namespace lafem
