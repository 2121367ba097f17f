#include "support/files.hpp"
#include "support/sparse.hpp"

#include <sys/resource.h>

#include <csignal>

namespace lafem::test {
namespace {

namespace fs = std::filesystem;
using Layout = MatrixMarketHeader::Layout;
using Field = MatrixMarketHeader::Field;
using Symmetry = MatrixMarketHeader::Symmetry;

template <class T>
class MarketRoundTrip : public OnBackend {};
TYPED_TEST_SUITE(MarketRoundTrip, AllFormats, FormatName);

TYPED_TEST(MarketRoundTrip, RandomBitPatternsComeBackExactly) {
  using T = TypeParam;
  std::mt19937_64 generator(1);
  std::vector<T> xs{entry<T>({-0.0, -0.0}), entry<T>(infinity)};
  while (xs.size() < 70000) {
    std::array<unsigned char, sizeof(T)> bytes{};
    for (auto& byte : bytes) byte = static_cast<unsigned char>(generator());
    const auto value = std::bit_cast<T>(bytes);
    if (Number<T>(value) == Number<T>(value)) xs.push_back(value);
  }
  const TemporaryFolder folder;
  const DenseVector<T> x(this->context, xs);
  write_matrix_market(folder / "x.mtx", x);
  write_matrix_market(folder / "x.mtx.gz", x, {.layout = Layout::coordinate});
  EXPECT_TRUE(read_text(folder / "x.mtx.gz").starts_with("\x1f\x8b"));
  for (const char* name : {"x.mtx", "x.mtx.gz"}) {
    EXPECT_TRUE(same_bits(read_matrix_market<DenseVector<T>>(this->context, folder / name).to_vector(), xs))
        << name;
  }
}

class MarketWriting : public OnBackend {
 protected:
  template <class T>
  std::string text_of(const std::vector<Triplet<T>>& entries, const MatrixMarketOptions& options) {
    const auto a = SparseMatrixCSR<T>::from_triplets(context, 2, 2, entries);
    write_matrix_market(file, a, options);
    if (options.field != Field::pattern) {
      EXPECT_EQ(dense_entries(read_matrix_market<SparseMatrixCSR<T>>(context, file)), dense_entries(a));
    }
    return read_text(file).substr(std::string("%%MatrixMarket matrix ").size());
  }

  TemporaryFolder folder;
  fs::path file = folder / "a.mtx";
};

TEST_F(MarketWriting, EveryLayoutFieldAndSymmetry) {
  const std::vector<Triplet<float>> symmetric{{0, 1, 2}, {1, 0, 2}, {1, 1, -3}};
  EXPECT_EQ(text_of<double>({{1, 0, 0.1}}, {}), "coordinate real general\n2 2 1\n2 1 0.1\n");
  EXPECT_EQ(text_of<double>({}, {.layout = Layout::array}), "array real general\n2 2\n0\n0\n0\n0\n");
  EXPECT_EQ(text_of(symmetric, {.field = Field::integer, .symmetry = Symmetry::symmetric}),
            "coordinate integer symmetric\n2 2 2\n2 1 2\n2 2 -3\n");
  EXPECT_EQ(text_of(symmetric, {.field = Field::pattern}),
            "coordinate pattern general\n2 2 3\n1 2\n2 1\n2 2\n");
  EXPECT_EQ(text_of<double>({{0, 1, 2}, {1, 0, -2}},
                            {.layout = Layout::array, .symmetry = Symmetry::skew_symmetric}),
            "array real skew-symmetric\n2 2\n-2\n");
  EXPECT_EQ(text_of<Z>({{0, 0, 1}, {0, 1, {2, 3}}, {1, 0, {2, -3}}}, {.symmetry = Symmetry::hermitian}),
            "coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 2 -3\n");
}

TEST_F(MarketWriting, AFormThatWouldLoseValuesIsRefused) {
  EXPECT_THAT([&] { text_of<double>({{0, 1, 2}}, {.symmetry = Symmetry::symmetric}); },
              fails_with("(0, 1)", "mirror"));
  EXPECT_THAT([&] { text_of<double>({{1, 1, 2}}, {.symmetry = Symmetry::skew_symmetric}); },
              fails_with("(1, 1)"));
  EXPECT_THAT([&] { text_of<double>({{1, 0, 2.5}}, {.field = Field::integer}); }, fails_with("integer"));
  EXPECT_THAT([&] { text_of<Z>({{1, 0, {1, 1}}}, {.field = Field::real}); }, fails_with("not real"));
  EXPECT_EQ(folder.file_count(), 0);
}

TEST_F(MarketWriting, ALargeSymmetricMatrixComesBack) {
  const auto a = make_problem(context, "tets:24");
  write_matrix_market(file, a, {.symmetry = Symmetry::symmetric});
  const auto back = read_matrix_market<SparseMatrixCSR<double>>(context, file);
  EXPECT_TRUE(same_bits(back.to_triplets(), a.to_triplets()));
}

TEST_F(MarketWriting, AFailedWriteLeavesTheOldFile) {
  folder.write("a.mtx", "old");
  const DenseVector<double> x(context, 100000);
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{4096, before.rlim_max};
  const auto write_on_a_small_disk = [&] {
    const std::shared_ptr<void> restore(nullptr, [&](void*) { setrlimit(RLIMIT_FSIZE, &before); });
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    write_matrix_market(file, x);
  };
  EXPECT_THAT(write_on_a_small_disk, fails_with<ResourceError>("a.mtx", "the old file is unchanged"));
  EXPECT_EQ(read_text(file), "old");
  EXPECT_EQ(folder.file_count(), 1);
  EXPECT_THAT([&] { write_matrix_market(folder / "no/a.mtx", x); },
              fails_with<FileError>("no/a.mtx", "No such file"));
}

TEST_F(MarketWriting, LinksAndPermissionsSurvive) {
  folder.write("a.mtx", "old");
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("a.mtx", folder / "link.mtx");
  write_matrix_market(folder / "link.mtx", DenseVector<double>(context, 1));
  EXPECT_TRUE(fs::is_symlink(folder / "link.mtx"));
  EXPECT_TRUE(read_text(file).starts_with("%%MatrixMarket"));
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(MarketWriting, DamagedGzipIsRefusedOnReading) {
  write_matrix_market(folder / "a.gz", make_problem(context, "rough:5"));
  std::string bytes = read_text(folder / "a.gz");
  const auto read = [&](const std::string& content) {
    return [=, this] { read_matrix_market<SparseMatrixCSR<double>>(context, folder.write("b.gz", content)); };
  };
  EXPECT_THAT(read(bytes.substr(0, bytes.size() - 3)), fails_with<FileError>("b.gz", "cut short"));
  bytes[bytes.size() - 6] ^= 1;  // in the checksum
  EXPECT_THAT(read(bytes), fails_with<FileError>("b.gz", "corrupt"));
}

}  // namespace
}  // namespace lafem::test
