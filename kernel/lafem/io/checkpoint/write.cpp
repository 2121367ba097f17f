#include <lafem/arch/indexed.hpp>
#include <lafem/io/checkpoint.hpp>
#include <lafem/io/checkpoint/layout.hpp>
#include <lafem/io/output_file.hpp>
#include <lafem/io/words.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>

namespace lafem {

namespace detail::checkpoint {

Parts& Parts::add(const AnyVector& values) {
  const VectorView& x = view_of(values);
  arrays.push_back({values.context(), x.data, x.size, static_cast<unsigned char>(x.format)});
  if (is_fixed_format(x.format))
    add({values.context(), {x.scales, scale_count(x.size, x.format), Format::float32}});
  return *this;
}

Parts& Parts::add(const Context& context, const IndexSpan& indices) {
  arrays.push_back({context, indices.data(), indices.size(), indices.entry_bytes() == 8 ? int64 : int32});
  return *this;
}

Parts parts_of(const IndexMap& map) {
  const RowOffsets indices = view_of(map).indices;
  return {"index_map",
          Format::float64,
          {map.size(), 1, map.extent()},
          {{map.context(), indices.data, map.size(), indices.wide ? int64 : int32}}};
}

Parts parts_of(double number) {
  const auto kept = std::make_shared<double>(number);
  return Parts{"number", Format::float64, {1, 1}, {}, kept}.add(
      {Context(Backend::generic), {kept.get(), 1, Format::float64}});
}

}  // namespace detail::checkpoint

using detail::fail;
using namespace detail::checkpoint;

struct CheckpointWriter::State {
  explicit State(const std::filesystem::path& path) : file(path) { file.write(header()); }

  static void check_name(const State* state, std::string_view name) {
    if (!state) fail("add: the checkpoint has been committed, or a write has failed");
    if (name.empty() || name.size() > 255) fail("add: a name has 1 to 255 bytes, not {}", name.size());
    if (std::ranges::count(state->records, name, &Record::name) > 0)
      fail("add: the checkpoint already has an item {}", detail::quoted(name));
  }

  StoredArray write(const Piece& piece) {
    StoredArray array{piece.element, piece.count};
    std::string run;
    for (Index first = 0; first < array.bytes(); first += run_bytes) {
      run.resize(detail::smaller(run_bytes, array.bytes() - first));
      detail::device_of(piece.context)
          ->copy_and_wait(run.data(), static_cast<const char*>(piece.data) + first, std::ssize(run));
      array.checksums.push_back(checksum(run));
      file.write(run);
    }
    size += array.bytes();
    return array;
  }

  OutputFile file;
  std::vector<Record> records;
  Index size = header_bytes;
};

CheckpointWriter::CheckpointWriter(const std::filesystem::path& path)
    : state_(std::make_unique<State>(path)) {}
CheckpointWriter::~CheckpointWriter() = default;

void CheckpointWriter::write(std::string_view name, const Parts& parts) {
  State::check_name(state_.get(), name);
  std::unique_ptr<State> state = std::move(state_);  // so that a failure leaves nothing to commit
  Record& record =
      state->records.emplace_back(Record{std::string(name), parts.kind, parts.format, parts.numbers});
  for (const Piece& piece : parts.arrays) record.arrays.push_back(state->write(piece));
  state_ = std::move(state);
}

std::pair<std::filesystem::path, Index> Insides::next_place(CheckpointWriter& writer, std::string_view name) {
  CheckpointWriter::State::check_name(writer.state_.get(), name);
  return {detail::OutputFiles::unfinished_path(writer.state_->file), writer.state_->size};
}

void Insides::add_written(CheckpointWriter& writer, const Record& record) {
  CheckpointWriter::State& state = *writer.state_;
  for (const StoredArray& array : record.arrays) {
    detail::OutputFiles::skip(state.file, array.bytes());
    state.size += array.bytes();
  }
  state.records.push_back(record);
}

void CheckpointWriter::commit() {
  if (!state_) fail("commit: the checkpoint has been committed, or a write has failed");
  const std::unique_ptr<State> state = std::move(state_);
  state->file.write(ending(state->records, state->size));
  state->file.commit();
}

}  // namespace lafem
