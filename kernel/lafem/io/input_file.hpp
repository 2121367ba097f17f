#pragma once

#include <lafem/io/descriptor.hpp>
#include <lafem/util/portable.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

struct gzFile_s;

namespace lafem {

/// The bytes of a file or pipe, or of standard input if the path is "-". Gzip is recognised by its content,
/// and undone. Failures throw FileError.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  /// As messages show it.
  const std::string& name() const { return name_; }

  /// An upper bound on all that read() gives; none for a pipe.
  std::optional<Index> most_bytes() const { return most_bytes_; }

  /// Gives fewer than `bytes` only at the end.
  Index read(char* to, Index bytes);

 private:
  Index read_plain(char* to, Index bytes);
  Index read_stream(char* to, Index bytes);

  std::string name_;
  detail::Descriptor file_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;  // for gzip and for pipes
  std::optional<Index> most_bytes_;
  Index position_ = 0;
};

}  // namespace lafem
