#pragma once

#include <lafem/io/descriptor.hpp>

#include <filesystem>
#include <string>
#include <string_view>

namespace lafem::detail {

/// A file that appears whole or not at all: it is written under a temporary name beside its place, and
/// commit() renames it. Pipes, devices and "-", which is standard output, are written directly.
///
/// A full disk or a failed write throws ResourceError, and a path that cannot be written FileError.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  void open_temporary();
  [[noreturn]] void give_up(int error) const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;  // empty when writing directly, and once committed
  bool replaces_ = false;
  Descriptor file_;
};

/// The text as one gzip member. Members written one after the other form a gzip file.
std::string gzip_member(std::string_view text);

}  // namespace lafem::detail
