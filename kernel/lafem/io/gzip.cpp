#include <lafem/io/gzip.hpp>
#include <lafem/util/fail.hpp>

#include <strings.h>
#include <zlib.h>

namespace lafem::detail {

bool asks_for_gzip(const std::filesystem::path& path) {
  return strcasecmp(path.extension().c_str(), ".gz") == 0;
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
