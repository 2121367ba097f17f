#include <lafem/global/global_checkpoint.hpp>
#include <lafem/global/id_order.hpp>
#include <lafem/global/regions.hpp>
#include <lafem/global/shared_file.hpp>
#include <lafem/io/checkpoint/layout.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

using namespace detail;
using namespace detail::checkpoint;

namespace detail {

/// One item, of whose arrays each rank reads a slab.
class ItemReader {
 public:
  /// Null unless the ranks can open the file, and the item is of one of these kinds with entries that T
  /// holds. The reader of one process then takes over, and names whatever is wrong. Collective.
  template <class T>
  static std::unique_ptr<ItemReader> open(const Comm& comm, const std::filesystem::path& path,
                                          const CheckpointReader& reader, std::string_view name,
                                          std::initializer_list<std::string_view> kinds) {
    const Index number = &reader.item(name) - reader.items().data();
    const Record& record = Insides::archive(reader).records[number];
    const bool suits = std::ranges::count(kinds, record.kind) > 0 && holds(format_of<T>, record.format) &&
                       !is_fixed_format(record.format) && !record.arrays.empty() &&
                       record.arrays.back().element == static_cast<int>(record.format);
    std::unique_ptr<SharedFile> file = suits ? SharedFile::open(comm.context(), path, false) : nullptr;
    return file ? std::make_unique<ItemReader>(Insides::archive(reader), number, std::move(file)) : nullptr;
  }

  ItemReader(const Archive& archive, Index number, std::unique_ptr<SharedFile> file)
      : archive_(archive),
        record_(archive.records[number]),
        source_(archive, number, host_),
        file_(std::move(file)) {}

  Index rows() const { return source_.rows(); }
  Index columns() const { return source_.columns(); }

  template <class T>
  std::vector<T> values(Index first, Index end, Index all) const {
    if (record_.arrays.back().count != all) source_.refuse("its arrays do not fit its shape");
    std::vector<T> slab(end - first);
    each_run(record_.arrays.back(), first, end, [&](char* bytes, Index place, Index count) {
      copy_vector({host_, {slab.data() + place, count, format_of<T>}},
                  {host_, {bytes, count, record_.format}});
    });
    return slab;
  }

  template <class T>
  HostCsr<T> rows_of(const Ranges& slabs) const {
    const std::vector<StoredArray>& arrays = record_.arrays;
    if (arrays.size() != 3 || arrays[0].element < int32 || arrays[1].element < int32 ||
        arrays[0].count - 1 != rows())
      source_.refuse("its arrays do not fit its shape");
    HostCsr<T> slab{indices(arrays[0], slabs.first(), slabs.first() + slabs.own() + 1)};
    const Index first = slab.offsets.front();
    const Index end = slab.offsets.back();
    if (first < 0 || end > arrays[1].count || !std::ranges::is_sorted(slab.offsets) ||
        (slabs.first() == 0 && first != 0) ||
        (slabs.first() + slabs.own() == rows() && end != arrays[1].count))
      source_.refuse("its row offsets do not rise from 0 to the number of its entries");
    for (Index& offset : slab.offsets) offset -= first;
    slab.columns = indices(arrays[1], first, end);
    if (std::ranges::any_of(slab.columns,
                            [count = columns()](Index column) { return column < 0 || column >= count; }))
      source_.refuse("a column is outside the matrix");
    slab.values = values<T>(first, end, arrays[1].count);
    return slab;
  }

 private:
  std::vector<Index> indices(const StoredArray& array, Index first, Index end) const {
    std::vector<Index> slab(end - first);
    each_run(array, first, end, [&](const char* bytes, Index place, Index count) {
      if (array.element == int64)
        std::copy_n(reinterpret_cast<const std::int64_t*>(bytes), count, &slab[place]);
      else std::copy_n(reinterpret_cast<const std::int32_t*>(bytes), count, &slab[place]);
    });
    return slab;
  }

  /// Calls take(bytes, place in the slab, count). Whole runs are read, as each has one checksum.
  template <class Take>
  void each_run(const StoredArray& array, Index first, Index end, const Take& take) const {
    const Index width = StoredArray{array.element, 1}.bytes();
    const Index per_run = run_bytes / width;
    const Buffer bytes(host_, smaller(run_bytes, array.bytes()), 1);
    for (Index next = first; next < end;) {
      const Index run = next / per_run;
      const std::string fault = file_->read(array.offset + run * run_bytes, bytes.data(),
                                            smaller(run_bytes, array.bytes() - run * run_bytes));
      if (!fault.empty()) archive_.refuse("cannot read: " + fault);
      archive_.check_run(record_, array, run, bytes.as<char>());
      const Index count = smaller(end, (run + 1) * per_run) - next;
      take(bytes.as<char>() + next % per_run * width, next - first, count);
      next += count;
    }
  }

  Context host_{Backend::generic};
  const Archive& archive_;
  const Record& record_;
  Source source_;
  std::unique_ptr<SharedFile> file_;
};

template <class T>
GlobalMatrix<T> from_slabs(HostCsr<T> slab, const Partition& rows, const IdOrder& row_order,
                           const Partition& columns) {
  slab = row_order.from_slab(std::move(slab));
  IdOrder(columns).from_places(slab.columns);
  return GlobalMatrix<T>::from_arrays(rows, columns, slab.offsets, slab.columns, slab.values);
}

/// Tells one checkpoint from another.
std::uint32_t fingerprint_of(const CheckpointReader& reader) {
  const std::string table = ending(Insides::archive(reader).records, 0);
  return checksum(table.substr(0, table.size() - trailer_bytes));
}

}  // namespace detail

GlobalCheckpointReader::GlobalCheckpointReader(const Comm& comm, const std::filesystem::path& path)
    : comm_(comm) {
  std::string name = path.string();
  std::uint32_t fingerprint = 0;
  comm_.on_first([&] {
    reader_ = std::make_unique<CheckpointReader>(path);
    name = std::filesystem::absolute(path);
    fingerprint = fingerprint_of(*reader_);
  });
  broadcast_all(comm_.context(), name);
  path_ = name;
  fingerprint = comm_.broadcast(fingerprint);
  try {
    if (!reader_) reader_ = std::make_unique<CheckpointReader>(path_);
  } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): rank 0 then reads for all
  }
  is_on_all_ = on_all(comm_.context(), reader_ && fingerprint_of(*reader_) == fingerprint);
}

template <class Container>
Container GlobalCheckpointReader::whole(std::string_view name, Container container) const {
  comm_.on_first([&] { container = reader_->read<Container>(Context(Backend::generic), name); });
  return container;
}

template <Entry T>
DenseVector<T> GlobalCheckpointReader::vector(std::string_view name, const Partition& partition) const {
  const auto item = is_on_all_ ? ItemReader::open<T>(comm_, path_, *reader_, name,
                                                     {"vector", "blocked_vector", "block_vector"})
                               : nullptr;
  if (!item || item->rows() != partition.global_size())
    return partition.scatter(whole(name, DenseVector<T>(Context(Backend::generic), 0)));
  return comm_.together([&] {
    const IdOrder order(partition);
    const Ranges& slabs = order.slabs();
    return DenseVector<T>(
        partition.context(),
        order.from_slab(item->template values<T>(slabs.first(), slabs.first() + slabs.own(), slabs.total())));
  });
}

template <class T>
GlobalMatrix<T> GlobalCheckpointReader::matrix(std::string_view name, const Partition& rows,
                                               const Partition& columns) const {
  const auto item =
      is_on_all_ ? ItemReader::open<T>(comm_, path_, *reader_, name, {"csr", "cscr", "sell"}) : nullptr;
  if (!item || item->rows() != rows.global_size() || item->columns() != columns.global_size())
    return GlobalMatrix<T>::scatter(
        rows, columns, whole(name, SparseMatrixCSR<T>::from_triplets(Context(Backend::generic), 0, 0, {})));
  return comm_.together([&] {
    const IdOrder order(rows);
    return from_slabs(item->template rows_of<T>(order.slabs()), rows, order, columns);
  });
}

template <class T>
GlobalMatrix<T> GlobalCheckpointReader::matrix(std::string_view name, int block_size) const {
  const auto item =
      is_on_all_ ? ItemReader::open<T>(comm_, path_, *reader_, name, {"csr", "cscr", "sell"}) : nullptr;
  if (!item || item->rows() != item->columns() || block_size < 1 || item->rows() % block_size != 0)
    return GlobalMatrix<T>::distribute(
        comm_.context(), whole(name, SparseMatrixCSR<T>::from_triplets(Context(Backend::generic), 0, 0, {})),
        block_size);
  return comm_.together([&] {
    const Partition slabs = Partition::even(comm_.context(), item->rows(), block_size);
    HostCsr<T> slab = item->template rows_of<T>(Partitions::ranges(slabs));
    const Partition rows = partition_slabs(slabs, slab.offsets, slab.columns, block_size);
    const IdOrder order(rows);
    if (order.slabs() != Partitions::ranges(slabs)) slab = item->template rows_of<T>(order.slabs());
    return Partitions::matrix<GlobalMatrix<T>>(
        Partitions::split(from_slabs(std::move(slab), rows, order, rows)), rows, block_size);
  });
}

double GlobalCheckpointReader::number(std::string_view name) const {
  return comm_.broadcast(whole(name, 0.0));
}

template DenseVector<Half> GlobalCheckpointReader::vector(std::string_view, const Partition&) const;
template DenseVector<BFloat16> GlobalCheckpointReader::vector(std::string_view, const Partition&) const;
template DenseVector<float> GlobalCheckpointReader::vector(std::string_view, const Partition&) const;
template DenseVector<double> GlobalCheckpointReader::vector(std::string_view, const Partition&) const;
template DenseVector<std::complex<float>> GlobalCheckpointReader::vector(std::string_view,
                                                                         const Partition&) const;
template DenseVector<std::complex<double>> GlobalCheckpointReader::vector(std::string_view,
                                                                          const Partition&) const;
template GlobalMatrix<float> GlobalCheckpointReader::matrix(std::string_view, const Partition&,
                                                            const Partition&) const;
template GlobalMatrix<float> GlobalCheckpointReader::matrix(std::string_view, int) const;
template GlobalMatrix<double> GlobalCheckpointReader::matrix(std::string_view, const Partition&,
                                                             const Partition&) const;
template GlobalMatrix<double> GlobalCheckpointReader::matrix(std::string_view, int) const;
template GlobalMatrix<std::complex<float>> GlobalCheckpointReader::matrix(std::string_view, const Partition&,
                                                                          const Partition&) const;
template GlobalMatrix<std::complex<float>> GlobalCheckpointReader::matrix(std::string_view, int) const;
template GlobalMatrix<std::complex<double>> GlobalCheckpointReader::matrix(std::string_view, const Partition&,
                                                                           const Partition&) const;
template GlobalMatrix<std::complex<double>> GlobalCheckpointReader::matrix(std::string_view, int) const;

}  // namespace lafem
