#pragma once

#include <lafem/io/descriptor.hpp>
#include <lafem/util/portable.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace lafem {

namespace detail {
class Inflater;
struct InputFiles;
}  // namespace detail

/// The bytes of a file or pipe, or of standard input if the path is "-". Gzip is recognised by its content,
/// and undone. Failures throw FileError.
class InputFile {
 public:
  /// Opens the file for reading from its start. An InputFile can be moved, but not copied.
  explicit InputFile(const std::filesystem::path& path);
  InputFile(InputFile&& other) noexcept;
  InputFile& operator=(InputFile&& other) noexcept;
  ~InputFile();

  /// The file's name, as messages show it.
  const std::string& name() const { return name_; }

  /// An upper bound on all that read() gives; none for a pipe.
  std::optional<Index> most_bytes() const { return most_bytes_; }

  /// Copies the next bytes to `to`, and returns their number, which is below `bytes` only at the end of the
  /// file.
  Index read(char* to, Index bytes);

 private:
  friend detail::InputFiles;

  Index read_decoded(char* to, Index bytes);
  Index read_stored(char* to, Index bytes);
  Index read_regular(char* to, Index bytes);

  std::string name_;
  detail::Descriptor file_;
  std::optional<Index> size_;  // of a regular file that can be read at any place
  Index position_ = 0;
  std::optional<Index> most_bytes_;
  std::string signature_;  // stored bytes that were taken to recognise gzip
  std::string peeked_;
  std::unique_ptr<detail::Inflater> inflater_;
};

/// The readers recognise a format through this, also in a pipe.
struct detail::InputFiles {
  /// Returns the bytes that read() will give next, without using them up. They are valid until the next call.
  static std::string_view peek(InputFile& file, Index bytes);
};

}  // namespace lafem
