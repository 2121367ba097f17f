#include <lafem/io/checkpoint.hpp>
#include <lafem/io/checkpoint/layout.hpp>
#include <lafem/io/words.hpp>
#include <lafem/runtime/device.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <fstream>

namespace lafem {

namespace detail::checkpoint {
bool holds(Format wanted, Format stored) {
  if (wanted == stored) return true;
  if (wanted != compute_format(wanted) || (is_complex_format(stored) && !is_complex_format(wanted)))
    return false;
  return wanted == wide_format(wanted) || stored != wide_format(stored);
}

bool Source::is(std::string_view kind) const { return archive_.records[item_].kind == kind; }

void Source::expect(std::initializer_list<std::string_view> kinds) const {
  const std::string_view kind = archive_.records[item_].kind;
  if (std::ranges::count(kinds, kind) == 0)
    refuse(fmt::format("its kind is {}, not '{}'", quoted(kind), *kinds.begin()));
}

Index Source::number(Index i) const {
  const std::vector<Index>& numbers = archive_.records[item_].numbers;
  if (i >= std::ssize(numbers)) refuse("it has too few numbers for its kind");
  return numbers[i];
}

int Source::small_number(Index i) const {
  if (number(i) < 0 || number(i) > 255) refuse(fmt::format("its number {} is out of range", number(i)));
  return static_cast<int>(number(i));
}

std::vector<Index> Source::numbers_from(Index first) const {
  const std::vector<Index>& numbers = archive_.records[item_].numbers;
  return {numbers.begin() + first, numbers.end()};
}

Source::Stored Source::read_values(Index count, Format wanted) const {
  const Record& record = archive_.records[item_];
  if (!holds(wanted, record.format))
    refuse(
        fmt::format("its entries are of {}, which {} cannot hold", name_of(record.format), name_of(wanted)));
  const auto take = [&](Index size, Format format) {
    if (next_ >= std::ssize(record.arrays) || record.arrays[next_].count != size ||
        record.arrays[next_].element != static_cast<int>(format))
      refuse("its arrays do not fit its shape");
    return archive_.read(record, record.arrays[next_++]);
  };
  Stored stored{Context(Backend::generic), {}, take(count, record.format)};
  if (is_fixed_format(record.format)) {  // in memory, the last block is whole
    const Buffer whole(stored.host, stored_entries(count, record.format), bytes_of(record.format));
    device_of(stored.host)
        ->set_bytes(whole.data(), 0, stored_entries(count, record.format) * bytes_of(record.format));
    device_of(stored.host)->copy(whole.data(), stored.entries.data(), count * bytes_of(record.format));
    stored.entries = whole;
    stored.scales = take(scale_count(count, record.format), Format::float32);
  }
  stored.view = {stored.entries.data(), count, record.format, stored.scales.as<float>()};
  return stored;
}

IndexSpan Source::indices() const {
  const Record& record = archive_.records[item_];
  if (next_ >= std::ssize(record.arrays) || record.arrays[next_].element < int32)
    refuse("it lacks an array of indices");
  const StoredArray& array = record.arrays[next_++];
  const Buffer& buffer = indices_.emplace_back(archive_.read(record, array));
  if (array.element == int64) return {buffer.as<std::int64_t>(), array.count};
  return {buffer.as<std::int32_t>(), array.count};
}

void Source::refuse(std::string_view cause) const {
  archive_.refuse(fmt::format("item {}: {}", quoted(std::string_view(archive_.records[item_].name)), cause));
}

}  // namespace detail::checkpoint

using namespace detail::checkpoint;

CheckpointReader::CheckpointReader(const std::filesystem::path& path)
    : archive_(std::make_unique<Archive>(path)) {
  for (const Record& record : archive_->records) {
    items_.push_back({record.name, record.kind, record.format, record.numbers[0], record.numbers[1], 0});
    for (const StoredArray& array : record.arrays) items_.back().bytes += array.bytes();
  }
}

CheckpointReader::~CheckpointReader() = default;

bool CheckpointReader::recognizes(const std::filesystem::path& path) {
  std::error_code ignored;
  std::string start(signature.size(), '\0');
  return std::filesystem::is_regular_file(path, ignored) &&
         std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)) && start == signature;
}

int CheckpointReader::version() const { return static_cast<int>(archive_->version); }

const CheckpointItem& CheckpointReader::item(std::string_view name) const {
  const auto found = std::ranges::find(items_, name, &CheckpointItem::name);
  if (found != items_.end()) return *found;
  std::string names;
  for (const CheckpointItem& other : items_)
    names.append(names.empty() ? "" : ", ").append(detail::quoted(std::string_view(other.name)));
  archive_->refuse(
      fmt::format("there is no item {}; there are {}", detail::quoted(name), names.empty() ? "none" : names));
}

void CheckpointReader::verify() const {
  std::string run(run_bytes, '\0');
  for (const Record& record : archive_->records) {
    for (const StoredArray& array : record.arrays) {
      for (Index i = 0; i < std::ssize(array.checksums); ++i)
        archive_->read_run(record, array, i, run.data());
    }
  }
}

}  // namespace lafem
