// The bytes of a checkpoint, version 1: a header, the arrays, the table of contents and a trailer.
#pragma once

#include <lafem/io/checkpoint.hpp>
#include <lafem/io/descriptor.hpp>

#include <bit>
#include <cstdint>
#include <filesystem>
#include <string>

namespace lafem::detail::checkpoint {

static_assert(std::endian::native == std::endian::little, "checkpoints are little-endian");

/// As in PNG, a transfer as text or in 7 bits spoils it.
inline constexpr std::string_view signature = "\x89LAFEM\r\n";
inline constexpr std::string_view end_mark = "LAFEMEND";
inline constexpr std::uint32_t current_version = 1;

inline constexpr Index header_bytes = 16;   // signature, version, checksum of these
inline constexpr Index trailer_bytes = 20;  // the table's offset, its checksum, the end mark

/// Each run of so many bytes of an array has a checksum.
inline constexpr Index run_bytes = Index{4} << 20;

struct StoredArray {
  unsigned char element;
  Index count;
  std::vector<std::uint32_t> checksums{};
  Index offset = 0;  ///< not stored: the arrays follow each other

  Index bytes() const;
};

struct Record {
  std::string name;
  std::string kind;
  Format format;
  std::vector<Index> numbers;
  std::vector<StoredArray> arrays{};
};

/// CRC-32, as in gzip.
std::uint32_t checksum(std::string_view bytes);

std::string header();

/// The table of contents and the trailer, for a table that starts at this offset.
std::string ending(const std::vector<Record>& records, Index offset);

/// An open checkpoint.
class Archive {
 public:
  explicit Archive(const std::filesystem::path& path);

  /// Reads one run of an array, and checks it.
  void read_run(const Record& record, const StoredArray& array, Index run, char* to) const;

  /// Checks one that has been read in another way.
  void check_run(const Record& record, const StoredArray& array, Index run, const char* bytes) const;

  /// All of it, on the host.
  Buffer read(const Record& record, const StoredArray& array) const;

  [[noreturn]] void refuse(std::string_view cause) const;

  std::uint32_t version = 0;
  std::vector<Record> records;

 private:
  void read_bytes(char* to, Index offset, Index count) const;
  std::string read_bytes(Index offset, Index count) const;
  void check_header(Index size);

  std::string name_;
  Descriptor file_;
};

/// What the checkpoints of several ranks need of a reader and a writer.
struct Insides {
  static const Archive& archive(const CheckpointReader& reader) { return *reader.archive_; }

  /// Where an item of this name would start: the unfinished file, if that can be opened, and the offset.
  static std::pair<std::filesystem::path, Index> next_place(CheckpointWriter& writer, std::string_view name);

  /// Its arrays have been written there.
  static void add_written(CheckpointWriter& writer, const Record& record);
};

/// Whether every value of one format is one of the other.
bool holds(Format wanted, Format stored);

}  // namespace lafem::detail::checkpoint
