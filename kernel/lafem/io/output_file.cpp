#include <lafem/io/output_file.hpp>
#include <lafem/util/fail.hpp>

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <optional>
#include <tuple>

namespace lafem {

using namespace detail;

namespace {

namespace fs = std::filesystem;

/// The number of the descriptor that a path such as /dev/fd/2 names.
std::optional<int> descriptor_named(const fs::path& path) {
  std::error_code error;
  int number = -1;
  const std::string name = path.filename();
  const bool is_number =
      !name.empty() &&
      std::from_chars(name.data(), name.data() + name.size(), number).ptr == name.data() + name.size();
  return is_number && fs::equivalent(path.parent_path(), "/proc/self/fd", error) ? std::optional(number)
                                                                                 : std::nullopt;
}

/// Renaming over a symbolic link would replace the link, not the file that it points to.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int i = 0; i < most_links && fs::is_symlink(path, error) && !descriptor_named(path); ++i) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

/// Only root may give a file away, but others may still keep its group.
void keep_owner(const Descriptor& file, const struct stat& old) {
  if (fchown(file.get(), old.st_uid, old.st_gid) != 0) std::ignore = fchown(file.get(), -1, old.st_gid);
}

/// Else a crash could undo the renaming. Not every file system can sync a folder, and the file is in place by
/// now.
void sync_folder(const fs::path& folder) {
  const Descriptor opened(open((folder / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (opened.get() >= 0) fsync(opened.get());
}

std::string link_to(const Descriptor& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

}  // namespace

OutputFile::OutputFile(const fs::path& path) : name_(path == "-" ? "standard output" : path.string()) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (const std::optional<int> open_already =
          path == "-" ? STDOUT_FILENO : descriptor_named(follow_links(path))) {
    std::fflush(stdout);
    file_ = Descriptor(dup(*open_already));
  } else if (exists && !S_ISREG(old.st_mode)) {
    file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    replaces_ = exists;
    if (path.empty()) give_up(ENOENT);
    if (exists && access(path.c_str(), W_OK) != 0) give_up(errno);
    target_ = follow_links(path);
    open_temporary();
    if (exists) keep_owner(file_, old);
    if (exists) fchmod(file_.get(), old.st_mode & 0777U);
  }
  if (file_.get() < 0) give_up(errno);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

/// A file with no name vanishes if the process is killed.
void OutputFile::open_temporary() {
  file_ = Descriptor(open((target_.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
  if (file_.get() >= 0 && access(link_to(file_).c_str(), F_OK) == 0) return;
  int number = -1;
  name_temporary(
      [&](const char* name) { return number = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666); });
  file_ = Descriptor(number);
}

/// `create` is a system call, which fails if the name is taken.
void OutputFile::name_temporary(const std::function<int(const char*)>& create) {
  for (int attempt = 0; temporary_.empty(); ++attempt) {
    const fs::path candidate = target_.parent_path() / fmt::format(".lafem-{}-{}.tmp", getpid(), attempt);
    if (create(candidate.c_str()) >= 0) temporary_ = candidate;
    else if (errno != EEXIST) give_up(errno);
  }
}

void OutputFile::link_temporary() {
  name_temporary([link = link_to(file_)](const char* name) {
    return linkat(AT_FDCWD, link.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW);
  });
}

fs::path OutputFiles::unfinished_path(OutputFile& file) {
  if (file.target_.empty()) return {};
  file.link_temporary();
  return fs::absolute(file.temporary_);
}

void OutputFiles::skip(OutputFile& file, long bytes) {
  if (lseek(file.file_.get(), bytes, SEEK_CUR) < 0) file.give_up(errno);
}

void OutputFile::write(std::string_view bytes) {
  const bool is_large = bytes.size() >= std::size_t{1} << 20;
  while (!bytes.empty()) {
    const auto written = ::write(file_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) give_up(errno);
    if (written > 0) bytes.remove_prefix(written);
  }
  // The disk starts now on what commit() will wait for.
  if (is_large && !target_.empty()) sync_file_range(file_.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
}

void OutputFile::commit() {
  if (target_.empty()) return;
  if (fsync(file_.get()) != 0) give_up(errno);
  link_temporary();
  if (close(file_.release()) != 0 || rename(temporary_.c_str(), target_.c_str()) != 0) give_up(errno);
  sync_folder(target_.parent_path());
  temporary_.clear();
  target_.clear();
}

void OutputFile::give_up(int error) const {
  const std::string message = fmt::format("{}: cannot write: {}{}", name_, error_text(error),
                                          replaces_ ? "; the old file is unchanged" : "");
  if (error == ENOSPC || error == EDQUOT || error == EFBIG || error == EIO || error == EPIPE)
    throw ResourceError(message);
  throw FileError(message);
}

}  // namespace lafem
