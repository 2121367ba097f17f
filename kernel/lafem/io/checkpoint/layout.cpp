#include <lafem/io/checkpoint/layout.hpp>
#include <lafem/io/words.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/parallel.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#include <cstring>
#include <set>

namespace lafem::detail::checkpoint {
namespace {

template <class N>
void put(std::string& bytes, N number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void put_text(std::string& bytes, const std::string& text) {
  put(bytes, static_cast<std::uint8_t>(text.size()));
  bytes += text;
}

bool is_format(unsigned char element) { return element <= static_cast<int>(last_format); }

/// Reads the table of contents. Its checksum has passed, so any fault is the writer's.
class Table {
 public:
  Table(const Archive& archive, std::string_view bytes) : archive_(archive), rest_(bytes) {}

  template <class N>
  N take() {
    N number{};
    take_bytes(sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
    return number;
  }

  std::vector<Record> records(Index arrays_end) {
    std::vector<Record> all;
    std::set<std::string> names;
    for (auto left = take<std::uint32_t>(); left > 0; --left) {
      Record& record =
          all.emplace_back(Record{take_text(), take_text(), static_cast<Format>(take<std::uint8_t>())});
      for (auto count = take<std::uint32_t>(); count > 0; --count) record.numbers.push_back(take<Index>());
      for (auto count = take<std::uint32_t>(); count > 0; --count)
        record.arrays.push_back(take_array(arrays_end));
      require(names.insert(record.name).second && is_format(static_cast<unsigned char>(record.format)) &&
              record.numbers.size() >= 2 && record.numbers[0] >= 0 && record.numbers[1] >= 0);
    }
    require(rest_.empty() && offset_ == arrays_end);
    return all;
  }

 private:
  void require(bool condition) const {
    if (!condition) archive_.refuse("the table of contents is malformed");
  }

  std::string_view take_bytes(std::size_t count) {
    require(count <= rest_.size());
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  std::string take_text() { return std::string(take_bytes(take<std::uint8_t>())); }

  StoredArray take_array(Index arrays_end) {
    StoredArray array{take<std::uint8_t>(), take<Index>(), {}, offset_};
    require((is_format(array.element) || array.element == int32 || array.element == int64) &&
            array.count >= 0 && array.count <= arrays_end && array.bytes() <= arrays_end - offset_);
    for (Index byte = 0; byte < array.bytes(); byte += run_bytes)
      array.checksums.push_back(take<std::uint32_t>());
    offset_ += array.bytes();
    return array;
  }

  const Archive& archive_;
  std::string_view rest_;
  Index offset_ = header_bytes;
};

}  // namespace

Index StoredArray::bytes() const {
  if (is_format(element)) return count * bytes_of(static_cast<Format>(element));
  return count * (element == int32 ? 4 : 8);
}

std::uint32_t checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string header() {
  std::string bytes(signature);
  put(bytes, current_version);
  put(bytes, checksum(bytes));
  return bytes;
}

std::string ending(const std::vector<Record>& records, Index offset) {
  std::string bytes;
  put(bytes, static_cast<std::uint32_t>(records.size()));
  for (const Record& record : records) {
    put_text(bytes, record.name);
    put_text(bytes, record.kind);
    put(bytes, record.format);
    put(bytes, static_cast<std::uint32_t>(record.numbers.size()));
    for (const Index number : record.numbers) put(bytes, number);
    put(bytes, static_cast<std::uint32_t>(record.arrays.size()));
    for (const StoredArray& array : record.arrays) {
      put(bytes, array.element);
      put(bytes, array.count);
      for (const std::uint32_t sum : array.checksums) put(bytes, sum);
    }
  }
  put(bytes, offset);
  put(bytes, checksum(bytes));
  return bytes.append(end_mark);
}

Archive::Archive(const std::filesystem::path& path)
    : name_(path.string()), file_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (file_.get() < 0 || fstat(file_.get(), &status) != 0) refuse("cannot open: " + error_text(errno));
  if (!S_ISREG(status.st_mode)) refuse("a checkpoint must be a regular file, not a folder or a pipe");
  const Index size = status.st_size;
  check_header(size);

  const std::string trailer =
      size >= header_bytes + trailer_bytes ? read_bytes(size - trailer_bytes, trailer_bytes) : "";
  if (!trailer.ends_with(end_mark))
    refuse(fmt::format(
        "the checkpoint is cut short or its end is corrupt: there is no end mark after {} bytes", size));
  Table fields(*this, trailer);
  const auto offset = fields.take<Index>();
  const char* const corrupt = "the checkpoint's table of contents is corrupt";
  if (offset < header_bytes || offset > size - trailer_bytes) refuse(corrupt);
  const std::string table = read_bytes(offset, size - trailer_bytes + Index{sizeof offset} - offset);
  if (checksum(table) != fields.take<std::uint32_t>()) refuse(corrupt);
  records = Table(*this, std::string_view(table).substr(0, table.size() - sizeof offset)).records(offset);
}

void Archive::check_header(Index size) {
  const std::string start = read_bytes(0, smaller(size, header_bytes));
  if (!signature.starts_with(start.substr(0, signature.size()))) {
    refuse(start.substr(0, 8).find("LAFEM") != std::string::npos
               ? "the checkpoint's signature is corrupt, as after a transfer as text"
               : "is not a checkpoint, or its signature is corrupt");
  }
  if (size < header_bytes) refuse(fmt::format("the checkpoint is cut short, after {} bytes", size));
  Table fields(*this, std::string_view(start).substr(signature.size()));
  version = fields.take<std::uint32_t>();
  if (fields.take<std::uint32_t>() != checksum(start.substr(0, header_bytes - 4)))
    refuse("the checkpoint's header is corrupt");
  if (version < 1 || version > current_version)
    refuse(fmt::format("the checkpoint has format version {}, and this release reads up to version {}",
                       version, current_version));
}

void Archive::read_bytes(char* to, Index offset, Index count) const {
  for (Index done = 0; done < count;) {
    const Index got = pread(file_.get(), to + done, count - done, offset + done);
    if (got == 0) refuse("the file shrank while it was being read");
    if (got < 0 && errno != EINTR) refuse("cannot read: " + error_text(errno));
    done += larger<Index>(got, 0);
  }
}

std::string Archive::read_bytes(Index offset, Index count) const {
  std::string bytes(count, '\0');
  read_bytes(bytes.data(), offset, count);
  return bytes;
}

void Archive::read_run(const Record& record, const StoredArray& array, Index run, char* to) const {
  read_bytes(to, array.offset + run * run_bytes, smaller(run_bytes, array.bytes() - run * run_bytes));
  check_run(record, array, run, to);
}

void Archive::check_run(const Record& record, const StoredArray& array, Index run, const char* bytes) const {
  const Index first = array.offset + run * run_bytes;
  const Index count = smaller(run_bytes, array.bytes() - run * run_bytes);
  if (checksum({bytes, static_cast<std::size_t>(count)}) != array.checksums[run])
    refuse(fmt::format("item {} is corrupt: bytes {} to {} fail their checksum",
                       quoted(std::string_view(record.name)), first, first + count - 1));
}

Buffer Archive::read(const Record& record, const StoredArray& array) const {
  Buffer buffer(Context(Backend::generic), array.bytes(), 1);
  parallel_for(std::ssize(array.checksums), Schedule::even,
               [&](Index run) { read_run(record, array, run, buffer.as<char>() + run * run_bytes); });
  return buffer;
}

void Archive::refuse(std::string_view cause) const { fail<FileError>("{}: {}", name_, cause); }

}  // namespace lafem::detail::checkpoint
