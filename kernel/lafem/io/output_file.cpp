#include <lafem/io/output_file.hpp>
#include <lafem/util/fail.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>

namespace lafem::detail {
namespace {

namespace fs = std::filesystem;

/// Renaming over a symbolic link would replace the link, not the file that it points to.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int i = 0; i < most_links && fs::is_symlink(path, error); ++i) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : name_(path == "-" ? "standard output" : path.string()) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (path == "-" || path == "/dev/stdout") {
    std::fflush(stdout);
    file_ = Descriptor(dup(STDOUT_FILENO));
  } else if (exists && !S_ISREG(old.st_mode)) {
    file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    replaces_ = exists;
    if (path.empty()) give_up(ENOENT);
    if (exists && access(path.c_str(), W_OK) != 0) give_up(errno);
    target_ = follow_links(path);
    open_temporary();
    if (exists) fchmod(file_.get(), old.st_mode & 0777U);
  }
  if (file_.get() < 0) give_up(errno);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::open_temporary() {
  for (int attempt = 0; file_.get() < 0; ++attempt) {
    const fs::path candidate = target_.parent_path() / fmt::format(".lafem-{}-{}.tmp", getpid(), attempt);
    const int number = open(candidate.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (number < 0 && errno != EEXIST) give_up(errno);
    if (number >= 0) temporary_ = candidate;
    file_ = Descriptor(number);
  }
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(file_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) give_up(errno);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  if (fsync(file_.get()) != 0 || close(file_.release()) != 0 ||
      rename(temporary_.c_str(), target_.c_str()) != 0) {
    give_up(errno);
  }
  temporary_.clear();
}

void OutputFile::give_up(int error) const {
  const std::string message = fmt::format("{}: cannot write: {}{}", name_, error_text(error),
                                          replaces_ ? "; the old file is unchanged" : "");
  if (error == ENOSPC || error == EDQUOT || error == EFBIG || error == EIO || error == EPIPE)
    throw ResourceError(message);
  throw FileError(message);
}

std::string gzip_member(std::string_view text) {
  constexpr int gzip_window = 15 + 16;
  constexpr int memory_level = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window, memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw ResourceError("out of memory while compressing");
  }
  std::string member(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(member.data());
  stream.avail_out = static_cast<uInt>(member.size());
  const int status = deflate(&stream, Z_FINISH);
  member.resize(stream.total_out);
  deflateEnd(&stream);
  if (status != Z_STREAM_END) fail<ResourceError>("compression failed with zlib's status {}", status);
  return member;
}

}  // namespace lafem::detail
