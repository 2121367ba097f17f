#pragma once

#include <lafem/util/portable.hpp>

#include <zlib.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace lafem::detail {

/// Whether the name ends in .gz, in any case.
bool asks_for_gzip(const std::filesystem::path& path);

/// The text as one gzip member. Members written one after the other form a gzip file.
std::string gzip_member(std::string_view text);

inline constexpr std::string_view gzip_signature = "\x1f\x8b";

/// Undoes gzip. Unlike zlib's gzread it refuses what follows a member unless that is another, or zeros that
/// pad the file: a damaged header would else end the data without a word.
class Inflater {
 public:
  /// Gives compressed bytes, and fewer than are asked for only at the end.
  using Source = std::function<Index(char* to, Index bytes)>;

  /// The name is the file's, for messages.
  explicit Inflater(std::string name);
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater();

  /// Gives fewer than `bytes` only at the end. Throws FileError.
  Index read(char* to, Index bytes, const Source& source);

 private:
  bool has_input(const Source& source);
  bool starts_member(const Source& source);

  std::string name_;
  std::vector<char> input_;
  z_stream stream_{};
  bool is_in_member_ = true;
};

}  // namespace lafem::detail
