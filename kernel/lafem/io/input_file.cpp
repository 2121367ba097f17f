#include <lafem/io/gzip.hpp>
#include <lafem/io/input_file.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/parallel.hpp>

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

namespace lafem {

using namespace detail;

namespace {

constexpr Index greatest_compression = 1032;  // of the deflate format
constexpr Index read_grain = Index{256} << 10;

/// Moves bytes from the start of the text, and returns their number.
Index take_from(std::string& text, char* to, Index bytes) {
  const std::size_t taken = text.copy(to, bytes);
  text.erase(0, taken);
  return static_cast<Index>(taken);
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status{};
  if (file_.get() < 0 || fstat(file_.get(), &status) != 0)
    fail<FileError>("{}: cannot open: {}", name_, error_text(errno));
  if (S_ISDIR(status.st_mode)) fail<FileError>("{}: is a folder, not a file", name_);
  if (S_ISREG(status.st_mode) && path != "-") size_ = status.st_size;

  std::string first(gzip_signature.size(), '\0');
  first.resize(read_stored(first.data(), std::ssize(first)));
  signature_ = first;
  if (first == gzip_signature) inflater_ = std::make_unique<Inflater>(name_);
  if (S_ISREG(status.st_mode)) most_bytes_ = status.st_size * (inflater_ ? greatest_compression : 1);
}

InputFile::InputFile(InputFile&& other) noexcept = default;
InputFile& InputFile::operator=(InputFile&& other) noexcept = default;
InputFile::~InputFile() = default;

Index InputFile::read(char* to, Index bytes) {
  const Index early = take_from(peeked_, to, bytes);
  return early + read_decoded(to + early, bytes - early);
}

std::string_view detail::InputFiles::peek(InputFile& file, Index bytes) {
  if (const Index held = std::ssize(file.peeked_); held < bytes) {
    std::string more(bytes - held, '\0');
    file.peeked_.append(more, 0, file.read_decoded(more.data(), bytes - held));
  }
  return std::string_view(file.peeked_).substr(0, bytes);
}

Index InputFile::read_decoded(char* to, Index bytes) {
  if (!inflater_) return read_stored(to, bytes);
  return inflater_->read(to, bytes, [&](char* stored, Index wanted) { return read_stored(stored, wanted); });
}

Index InputFile::read_stored(char* to, Index bytes) {
  Index done = take_from(signature_, to, bytes);
  if (size_) return done + read_regular(to + done, smaller(bytes - done, *size_ - position_));
  while (done < bytes) {
    const Index got = ::read(file_.get(), to + done, bytes - done);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) fail<FileError>("{}: cannot read: {}", name_, error_text(errno));
    done += larger<Index>(got, 0);
  }
  return done;
}

Index InputFile::read_regular(char* to, Index bytes) {
  parallel_ranges(bytes, read_grain, [&](Index begin, Index end) {
    while (begin < end) {
      const Index got = pread(file_.get(), to + begin, end - begin, position_ + begin);
      if (got == 0) fail<FileError>("{}: the file shrank while it was being read", name_);
      if (got < 0 && errno != EINTR) fail<FileError>("{}: cannot read: {}", name_, error_text(errno));
      begin += larger<Index>(got, 0);
    }
  });
  position_ += bytes;
  return bytes;
}

}  // namespace lafem
