#include <lafem/io/input_file.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/parallel.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#include <array>
#include <cerrno>

namespace lafem {

using namespace detail;

namespace {

constexpr Index greatest_compression = 1032;  // of the deflate format
constexpr Index read_grain = Index{256} << 10;

bool starts_as_gzip(int file) {
  std::array<unsigned char, 2> magic{};
  return pread(file, magic.data(), magic.size(), 0) == 2 && magic[0] == 0x1f && magic[1] == 0x8b;
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)),
      stream_(nullptr, gzclose) {
  struct stat status{};
  if (file_.get() < 0 || fstat(file_.get(), &status) != 0)
    fail<FileError>("{}: cannot open: {}", name_, error_text(errno));
  if (S_ISDIR(status.st_mode)) fail<FileError>("{}: is a folder, not a file", name_);

  if (S_ISREG(status.st_mode)) {
    const bool gzip = starts_as_gzip(file_.get());
    most_bytes_ = status.st_size * (gzip ? greatest_compression : 1);
    if (!gzip && path != "-") return;
  }
  stream_.reset(gzdopen(file_.get(), "rb"));
  if (!stream_) fail<ResourceError>("{}: out of memory", name_);
  file_.release();
  gzbuffer(stream_.get(), read_grain);
}

Index InputFile::read(char* to, Index bytes) {
  return stream_ ? read_stream(to, bytes) : read_plain(to, bytes);
}

Index InputFile::read_plain(char* to, Index bytes) {
  bytes = smaller(bytes, most_bytes_.value_or(0) - position_);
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

Index InputFile::read_stream(char* to, Index bytes) {
  const auto got = static_cast<Index>(gzfread(to, 1, bytes, stream_.get()));
  int status = Z_OK;
  gzerror(stream_.get(), &status);
  if (status == Z_ERRNO) fail<FileError>("{}: cannot read: {}", name_, error_text(errno));
  if (status == Z_BUF_ERROR) fail<FileError>("{}: the gzip data is cut short", name_);
  if (status != Z_OK) fail<FileError>("{}: the gzip data is corrupt", name_);
  return got;
}

}  // namespace lafem
