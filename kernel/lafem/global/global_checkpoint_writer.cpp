#include <lafem/global/global_checkpoint.hpp>
#include <lafem/global/id_order.hpp>
#include <lafem/global/shared_file.hpp>
#include <lafem/global/split_csr.hpp>
#include <lafem/io/checkpoint/layout.hpp>
#include <lafem/util/fail.hpp>

#include <zlib.h>

namespace lafem {

using namespace detail;
using namespace detail::checkpoint;

namespace detail {

/// One item, whose arrays the ranks write in slabs. All is collective.
class ItemWriter {
 public:
  ItemWriter(const Comm& comm, CheckpointWriter* writer, Record record)
      : comm_(comm), writer_(writer), record_(std::move(record)) {
    std::string path;
    comm.on_first([&] { std::tie(path, offset_) = Insides::next_place(*writer, record_.name); });
    broadcast_all(comm.context(), path);
    offset_ = comm.broadcast(offset_);
    file_ = SharedFile::open(comm.context(), path, true);
  }

  bool is_open() const { return file_ != nullptr; }

  /// The next array, of which the ranks' slabs follow each other.
  template <class Item>
  void add(unsigned char element, const std::vector<Item>& slab) {
    const Ranges slabs(comm_.context(), std::ssize(slab));
    const std::string_view bytes(reinterpret_cast<const char*>(slab.data()), slab.size() * sizeof(Item));
    const Index first = slabs.first() * Index{sizeof(Item)};
    comm_.together([&] { check(file_->write(offset_ + first, bytes.data(), std::ssize(bytes))); });
    record_.arrays.push_back({element, slabs.total(), checksums_of(bytes, first)});
    offset_ += record_.arrays.back().bytes();
  }

  void finish() {
    comm_.together([&] { check(file_->sync()); });
    comm_.on_first([&] { Insides::add_written(*writer_, record_); });
  }

 private:
  void check(const std::string& fault) const {
    if (!fault.empty())
      fail<ResourceError>("add: cannot write the item {} of the checkpoint: {}", record_.name, fault);
  }

  /// The first rank gets each run's checksum. Where a run spans several ranks, their checksums are combined.
  std::vector<std::uint32_t> checksums_of(std::string_view bytes, Index first) const {
    struct Stretch {
      Index run;
      Index bytes;
      std::uint32_t sum;
    };
    std::vector<Stretch> stretches;
    for (Index place = first; !bytes.empty(); place += stretches.back().bytes) {
      const std::string_view own = bytes.substr(0, run_bytes - place % run_bytes);
      stretches.push_back({place / run_bytes, std::ssize(own), checksum(own)});
      bytes.remove_prefix(own.size());
    }
    std::vector<std::uint32_t> sums;
    for (const auto& [run, length, sum] : comm_.gather(std::move(stretches))) {
      sums.resize(run + 1);
      sums.back() = static_cast<std::uint32_t>(crc32_combine(sums.back(), sum, length));
    }
    return sums;
  }

  Comm comm_;
  CheckpointWriter* writer_;
  Record record_;
  Index offset_ = 0;
  std::unique_ptr<SharedFile> file_;
};

template <class T>
HostCsr<T> own_rows(const SplitCsr& a) {
  const CsrStorage on_host = a.extended().on_host();
  const CsrView view = on_host.view();
  const Numbering numbering = a.columns();
  HostCsr<T> rows{.columns = std::vector<Index>(view.nonzeros),
                  .values = {on_host.values.as<T>(), on_host.values.as<T>() + view.nonzeros}};
  for (Index row = 1; row <= view.rows; ++row) rows.offsets.push_back(view.offsets[row]);
  for (Index k = 0; k < view.nonzeros; ++k) rows.columns[k] = numbering.global(view.indices[k]);
  return rows;
}

template <class T>
void sort_each_row(HostCsr<T>& a) {
  std::vector<std::pair<Index, T>> entries;
  for (Index row = 0; row < a.rows(); ++row) {
    entries.clear();
    for (Index k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
      entries.emplace_back(a.columns[k], a.values[k]);
    std::ranges::sort(entries, {}, &std::pair<Index, T>::first);
    for (Index k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
      std::tie(a.columns[k], a.values[k]) = entries[k - a.offsets[row]];
  }
}

/// Writes the indices in 32 bits if they fit, as one process does.
void add_indices(ItemWriter& item, const std::vector<Index>& indices, Index largest) {
  if (largest > INT32_MAX) item.add(int64, indices);
  else item.add(int32, std::vector<std::int32_t>(indices.begin(), indices.end()));
}

}  // namespace detail

GlobalCheckpointWriter::GlobalCheckpointWriter(const Comm& comm, const std::filesystem::path& path)
    : comm_(comm) {
  comm_.on_first([&] { writer_ = std::make_unique<CheckpointWriter>(path); });
}

template <Entry T>
void GlobalCheckpointWriter::add(std::string_view name, const DenseVector<T>& x, const Partition& partition) {
  ItemWriter item(comm_, writer_.get(),
                  {std::string(name), "vector", format_of<T>, {partition.global_size(), 1}});
  if (!item.is_open()) {
    const DenseVector<T> whole = partition.gather(x);
    return comm_.on_first([&] { writer_->add(name, whole); });
  }
  comm_.together([&] {
    common_device("add", partition.context(), x.context());
    if (x.size() != partition.size())
      fail("add: this rank owns {} rows, and the vector has {} entries", partition.size(), x.size());
    item.add(static_cast<unsigned char>(format_of<T>), IdOrder(partition).to_slab(x.to_vector()));
  });
  item.finish();
}

template <class T>
void GlobalCheckpointWriter::add(std::string_view name, const GlobalMatrix<T>& a) {
  const Index columns = a.column_partition().global_size();
  ItemWriter item(comm_, writer_.get(),
                  {std::string(name), "csr", format_of<T>, {a.row_partition().global_size(), columns}});
  if (!item.is_open()) {
    const SparseMatrixCSR<T> whole = a.gather();
    return comm_.on_first([&] { writer_->add(name, whole); });
  }
  comm_.together([&] {
    HostCsr<T> slab = own_rows<T>(Partitions::split(a));
    IdOrder(a.column_partition()).to_places(slab.columns);
    slab = IdOrder(a.row_partition()).to_slab(std::move(slab));
    sort_each_row(slab);

    const Index entries_before = Ranges(comm_.context(), slab.offsets.back()).first();
    for (Index& offset : slab.offsets) offset += entries_before;
    if (comm_.rank() + 1 < comm_.size()) slab.offsets.pop_back();
    add_indices(item, slab.offsets, a.global_nonzeros());
    add_indices(item, slab.columns, columns);
    item.add(static_cast<unsigned char>(format_of<T>), slab.values);
  });
  item.finish();
}

void GlobalCheckpointWriter::add(std::string_view name, double number) {
  comm_.on_first([&] { writer_->add(name, number); });
}

void GlobalCheckpointWriter::commit() {
  comm_.on_first([&] { writer_->commit(); });
}

template void GlobalCheckpointWriter::add(std::string_view, const DenseVector<Half>&, const Partition&);
template void GlobalCheckpointWriter::add(std::string_view, const DenseVector<BFloat16>&, const Partition&);
template void GlobalCheckpointWriter::add(std::string_view, const DenseVector<float>&, const Partition&);
template void GlobalCheckpointWriter::add(std::string_view, const DenseVector<double>&, const Partition&);
template void GlobalCheckpointWriter::add(std::string_view, const DenseVector<std::complex<float>>&,
                                          const Partition&);
template void GlobalCheckpointWriter::add(std::string_view, const DenseVector<std::complex<double>>&,
                                          const Partition&);
template void GlobalCheckpointWriter::add(std::string_view, const GlobalMatrix<float>&);
template void GlobalCheckpointWriter::add(std::string_view, const GlobalMatrix<double>&);
template void GlobalCheckpointWriter::add(std::string_view, const GlobalMatrix<std::complex<float>>&);
template void GlobalCheckpointWriter::add(std::string_view, const GlobalMatrix<std::complex<double>>&);

}  // namespace lafem
