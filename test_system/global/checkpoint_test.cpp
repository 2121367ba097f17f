// Checkpoints that all ranks write and read at once.
#include "ranks_fixture.hpp"

namespace lafem::test {
namespace {

class RanksCheckpoints : public OnRanks {
 protected:
  /// Rank 0's folder.
  std::filesystem::path path(const std::string& name) const {
    const std::string own = folder / name;
    const std::vector<char> first = comm.broadcast(std::vector(own.begin(), own.end()));
    return std::string(first.begin(), first.end());
  }

  template <class Write>
  void write_alone(const std::filesystem::path& file, const Write& write) const {
    comm.on_first([&] {
      CheckpointWriter writer(file);
      write(writer);
      writer.commit();
    });
  }

  void expect_entries(const GlobalMatrix<double>& a, const SparseMatrixCSR<double>& serial) const {
    const SparseMatrixCSR<double> gathered = a.gather();
    if (comm.rank() > 0) return;
    EXPECT_EQ(gathered.nonzeros(), serial.nonzeros());
    EXPECT_EQ(sum(gathered, serial, 1, -1).values().norm_max(), 0);
  }

  TemporaryFolder folder;
};

/// The values take more than one run of 4 MiB. MPI-IO cannot open a name with a colon, so that goes through
/// rank 0.
TEST_F(RanksCheckpoints, HaveTheBytesThatOneProcessWrites) {
  const GlobalMatrix<double> a = make_global_problem(context, "tets:36");
  const auto entries = random_entries<C>(1000, 1);
  const Partition plain = uneven(1000);
  std::vector<Index> ids(plain.size());
  for (Index row = 0; row < plain.size(); ++row) ids[row] = 7 * (999 - plain.id(row)) + 3;
  const DenseVector<C> x = share(plain, entries);
  const SparseMatrixCSR<double> serial = a.gather();
  write_alone(path("alone"), [&](CheckpointWriter& writer) {
    writer.add("x", DenseVector<C>(host, entries));
    writer.add("time", 0.25);
    writer.add("A", serial);
    writer.add("backwards", DenseVector<C>(host, std::vector(entries.rbegin(), entries.rend())));
  });
  comm.on_first([&] { std::filesystem::create_directory(folder / "a:b"); });

  for (const char* name : {"together", "a:b/together"}) {
    GlobalCheckpointWriter writer(comm, path(name));
    writer.add("x", x, plain);
    writer.add("time", 0.25);
    writer.add("A", a);
    EXPECT_THAT([&] { writer.add("A", a); }, fails_with("already has an item"));
    writer.add("backwards", x, Partition::with_ids(context, ids));
    writer.commit();
    EXPECT_TRUE(read_text(path(name)) == read_text(path("alone"))) << name;

    const GlobalCheckpointReader reader(comm, path(name));
    EXPECT_EQ(reader.vector<Z>("backwards", Partition::with_ids(context, ids)).to_vector(),
              x.convert<Z>().to_vector());
    expect_entries(reader.matrix<double>("A", a.row_partition(), uneven(a.row_partition().global_size())),
                   serial);
  }
  if (comm.rank() == 0) {
    EXPECT_EQ(folder.file_count(), 3);
  }
}

/// Its nodes are shuffled, so slabs of rows would have most of their entries in each other's columns.
TEST_F(RanksCheckpoints, GiveCompactPartsOfAScrambledMatrix) {
  const SparseMatrixCSR<double> serial = make_problem(host, "tets:30");
  write_alone(path("a"), [&](CheckpointWriter& writer) { writer.add("A", serial); });
  const GlobalMatrix<double> a = GlobalCheckpointReader(comm, path("a")).matrix<double>("A");
  expect_entries(a, serial);
  const Partition& rows = a.row_partition();
  const auto foreign = std::ranges::count_if(a.to_triplets(), [&](const auto& entry) {
    return entry.column < rows.first() || entry.column >= rows.first() + rows.size();
  });
  EXPECT_LT(comm.sum(double(foreign)), 0.1 * double(serial.nonzeros()));
  EXPECT_LT(comm.max(double(rows.size())), 1.15 * double(serial.rows()) / comm.size());
  EXPECT_LT(expect_solved(a, serial, {.preconditioner = Preconditioner::multigrid}), 25);
}

TEST_F(RanksCheckpoints, DamageInOneRanksPartIsAnErrorOnAll) {
  const std::filesystem::path file = path("a");
  write_alone(file, [&](CheckpointWriter& writer) { writer.add("x", DenseVector<double>(host, 1 << 21)); });
  comm.on_first([&] { std::fstream(file, std::ios::in | std::ios::out).seekp(8 << 21).put(1); });
  EXPECT_THAT([&] { GlobalCheckpointReader(comm, file).vector<double>("x", uneven(1 << 21)); },
              fails_with<FileError>("fail their checksum"));
}

}  // namespace
}  // namespace lafem::test
