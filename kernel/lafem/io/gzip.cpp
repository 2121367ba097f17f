#include <lafem/io/gzip.hpp>
#include <lafem/util/fail.hpp>

#include <strings.h>

namespace lafem::detail {
namespace {

constexpr int gzip_window = 15 + 16;  // the largest, and gzip's header and trailer

}  // namespace

bool asks_for_gzip(const std::filesystem::path& path) {
  return strcasecmp(path.extension().c_str(), ".gz") == 0;
}

std::string gzip_member(std::string_view text) {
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

Inflater::Inflater(std::string name) : name_(std::move(name)), input_(std::size_t{256} << 10) {
  if (inflateInit2(&stream_, gzip_window) != Z_OK) fail<ResourceError>("{}: out of memory", name_);
}

Inflater::~Inflater() { inflateEnd(&stream_); }

bool Inflater::has_input(const Source& source) {
  if (stream_.avail_in > 0) return true;
  stream_.next_in = reinterpret_cast<const Bytef*>(input_.data());
  stream_.avail_in = static_cast<uInt>(source(input_.data(), std::ssize(input_)));
  return stream_.avail_in > 0;
}

bool Inflater::starts_member(const Source& source) {
  for (; has_input(source); ++stream_.next_in, --stream_.avail_in) {
    if (*stream_.next_in != 0) return inflateReset(&stream_) == Z_OK;
  }
  return false;
}

Index Inflater::read(char* to, Index bytes, const Source& source) {
  Index done = 0;
  while (done < bytes) {
    is_in_member_ = is_in_member_ || starts_member(source);
    if (!is_in_member_) break;
    if (!has_input(source)) fail<FileError>("{}: the gzip data is cut short", name_);
    const auto room = static_cast<uInt>(smaller<Index>(bytes - done, INT32_MAX));
    stream_.next_out = reinterpret_cast<Bytef*>(to + done);
    stream_.avail_out = room;
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) fail<ResourceError>("{}: out of memory", name_);
    if (status != Z_OK && status != Z_STREAM_END) fail<FileError>("{}: the gzip data is corrupt", name_);
    done += room - stream_.avail_out;
    is_in_member_ = status == Z_OK;
  }
  return done;
}

}  // namespace lafem::detail
