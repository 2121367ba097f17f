#include "support/files.hpp"
#include "support/sparse_fixture.hpp"
#include "support/vectors.hpp"

namespace lafem::test {
namespace {

using Doubles = std::vector<double>;

class Checkpoints : public SparseFixture<double> {
 protected:
  SparseMatrixCSR<double> matrix() const {
    return make(4, 4, {{0, 0, 2}, {0, 3, -1.5}, {3, 0, 0.25}, {3, 2, 7}});
  }

  /// One of each kind, as the fixture of version 1 has them.
  void write_every_kind() const {
    const DenseVector<double> v(context, {1, 2, 3, 4, 5, 6});
    DenseMatrix<double> dense(context, 3, 2, v.to_vector());
    CheckpointWriter writer(path);
    writer.add("time", 0.125);
    writer.add("vector", v);
    writer.add("half", v.convert<Half>());
    writer.add("bfloat16", v.convert<BFloat16>());
    writer.add("fixed16", DenseVector<Fixed16>(context, {32767, -2, 3}));
    writer.add("complex fixed16", DenseVector<ComplexFixed16>(context, {C(32767, -2)}));
    writer.add("complex", DenseVector<Z>(context, {Z(1, -2)}));
    writer.add("empty", DenseVector<float>(context, 0));
    writer.add("blocked", DenseVectorBlocked<double>(v.clone(), 3));
    writer.add("blocks", BlockVector<double>(v.clone(), {2, 4}));
    writer.add("loads", SparseVector<double>(context, 3, std::vector{2}, Doubles{8}));
    writer.add("dense", dense.block(1, 0, 2, 2));
    writer.add("many", MultiVector<double>(dense));
    writer.add("batch", MatrixBatch<double>(v.clone(), 3, 1, 2));
    writer.add("order", IndexMap(context, std::vector{5, 0}, 6));
    writer.add("csr", matrix().convert<C>());
    writer.add("bcsr", SparseMatrixBCSR<double>(matrix(), 2));
    writer.add("banded", SparseMatrixBanded<double>(matrix()));
    writer.add("cscr", SparseMatrixCSCR<double>(matrix()));
    writer.add("sell", SparseMatrixSELL<double>(matrix(), Format::half));
    writer.commit();
  }

  void expect_every_kind(const std::filesystem::path& file, const Context& c) const {
    const CheckpointReader reader(file);
    const Doubles six{1, 2, 3, 4, 5, 6};
    const Doubles entries = dense_entries(matrix());
    EXPECT_EQ(reader.items().size(), 20);
    EXPECT_EQ(reader.read<double>(c, "time"), 0.125);
    for (const char* name : {"vector", "half", "bfloat16", "blocked", "blocks"})
      EXPECT_EQ(reader.read<DenseVector<double>>(c, name).to_vector(), six) << name;
    EXPECT_EQ(reader.read<DenseVector<Fixed16>>(c, "fixed16").to_vector(),
              (std::vector<float>{32767, -2, 3}));
    EXPECT_EQ(reader.read<DenseVector<ComplexFixed16>>(c, "complex fixed16").get(0), C(32767, -2));
    EXPECT_EQ(reader.read<DenseVector<Z>>(c, "complex").get(0), Z(1, -2));
    EXPECT_EQ(reader.read<DenseVector<float>>(c, "empty").size(), 0);
    EXPECT_EQ(reader.read<DenseVectorBlocked<double>>(c, "blocked").block(1).sum(), 15);
    EXPECT_EQ(reader.read<BlockVector<double>>(c, "blocks").block(1).sum(), 18);
    EXPECT_EQ(reader.read<SparseVector<double>>(c, "loads").to_dense().to_vector(), (Doubles{0, 0, 8}));
    EXPECT_EQ(reader.read<DenseMatrix<double>>(c, "dense").to_vector(), (Doubles{2, 3, 5, 6}));
    EXPECT_EQ(reader.read<MultiVector<double>>(c, "many").matrix().to_vector(), six);
    EXPECT_EQ(reader.read<MatrixBatch<double>>(c, "batch").matrix(2).get(0, 1), 6);
    DenseVector<double> picked(c, 2);
    picked.gather(DenseVector<double>(c, six), reader.read<IndexMap>(c, "order"));
    EXPECT_EQ(picked.to_vector(), (Doubles{6, 1}));
    EXPECT_EQ(dense_entries(reader.read<SparseMatrixCSR<C>>(c, "csr")),
              std::vector<C>(entries.begin(), entries.end()));
    for (const char* name : {"bcsr", "banded", "cscr", "sell"})
      EXPECT_EQ(dense_entries(reader.read<SparseMatrixCSR<double>>(c, name)), entries) << name;
    EXPECT_EQ(reader.read<SparseMatrixBCSR<double>>(c, "bcsr").block_count(), 4);
    EXPECT_EQ(reader.read<SparseMatrixBanded<double>>(c, "banded").offsets(),
              (std::vector<Index>{-3, -1, 0, 3}));
    EXPECT_EQ(reader.read<SparseMatrixCSCR<double>>(c, "cscr").stored_rows(), (std::vector<Index>{0, 3}));
    EXPECT_EQ(reader.read<SparseMatrixSELL<double>>(c, "sell").value_format(), Format::half);
  }

  TemporaryFolder folder;
  std::filesystem::path path = folder / "state.lafem";
};

TEST_F(Checkpoints, HoldEveryKindForAnyBackend) {
  write_every_kind();
  expect_every_kind(path, context);
  expect_every_kind(path, host);
}

TEST_F(Checkpoints, OfVersion1StayReadable) {
  const std::filesystem::path fixture = source_folder / "io/version1.lafem";
  EXPECT_EQ(CheckpointReader(fixture).version(), 1);
  expect_every_kind(fixture, context);
}

TEST_F(Checkpoints, KeepTheBitsOfLongVectors) {
  DenseVector<double> x(context, 1'200'001);
  x.fill_random(1);
  x.set(7, not_a_number);
  const auto fixed = x.convert<Fixed16>();
  CheckpointWriter writer(path);
  writer.add("x", x);
  writer.add("fixed", fixed);
  writer.commit();
  const CheckpointReader reader(path);
  EXPECT_TRUE(same_bits(reader.read<DenseVector<double>>(context, "x").to_vector(), x.to_vector()));
  EXPECT_TRUE(same_bits(reader.read<DenseVector<Fixed16>>(context, "fixed").to_vector(), fixed.to_vector()));
}

TEST_F(Checkpoints, NameEveryTruncationAndEveryChangedByte) {
  write_every_kind();
  const std::string whole = read_text(path);
  const auto verify = [&](const std::string& bytes) {
    return [&] { CheckpointReader(folder.write("bad.lafem", bytes)).verify(); };
  };
  for (std::size_t i = 0; i < whole.size(); ++i) {
    ASSERT_THAT(verify(whole.substr(0, i)), fails_with<FileError>("bad.lafem", "cut short")) << i;
    std::string changed = whole;
    changed[i] = static_cast<char>(changed[i] ^ 1 << i % 8);
    ASSERT_THAT(verify(changed), fails_with<FileError>("bad.lafem", "corrupt")) << i;
  }
  std::string changed = whole;
  changed[30] ^= 1;
  const CheckpointReader reader(folder.write("bad.lafem", changed));
  EXPECT_THAT([&] { reader.read<DenseVector<double>>(context, "vector"); },
              fails_with<FileError>("'vector'", "checksum"));
  EXPECT_EQ(reader.read<double>(context, "time"), 0.125);

  const std::string version2 =
      std::string("\x89LAFEM\r\n\2\0\0\0", 12) + "\xe1\x15\x9f\x9e" + whole.substr(16);
  EXPECT_THAT(verify(version2), fails_with<FileError>("version 2", "up to version 1"));
}

TEST_F(Checkpoints, RefuseWhatWouldLoseData) {
  write_every_kind();
  const std::string before = read_text(path);
  {
    CheckpointWriter abandoned(path);
    abandoned.add("a", 1.0);
    EXPECT_THAT([&] { abandoned.add("a", 2.0); }, fails_with("already has", "'a'"));
    EXPECT_THAT([&] { abandoned.add("", 2.0); }, fails_with("1 to 255"));
  }
  EXPECT_EQ(read_text(path), before);
  EXPECT_EQ(folder.file_count(), 1);

  const CheckpointReader reader(path);
  EXPECT_THAT([&] { reader.item("x"); }, fails_with<FileError>("no item 'x'", "'time', 'vector'"));
  EXPECT_THAT([&] { reader.read<DenseVector<float>>(context, "vector"); },
              fails_with<FileError>("double", "float cannot hold"));
  EXPECT_THAT([&] { reader.read<DenseVector<double>>(context, "complex"); },
              fails_with<FileError>("cannot hold"));
  EXPECT_THAT([&] { reader.read<DenseVector<double>>(context, "cscr"); },
              fails_with<FileError>("'cscr', not 'vector'"));
}

class VectorText : public Checkpoints {};

TEST_F(VectorText, ReadsBackExactlyAndNamesBadLines) {
  const Doubles entries = random_entries<double>(70000, 1);
  for (const char* name : {"x.exp", "x.exp.gz"}) {
    write_vector_text(folder / name, DenseVector<double>(context, entries));
    EXPECT_EQ(read_vector_text(context, folder / name).to_vector(), entries);
  }
  const auto read = [&](const char* text) {
    return read_vector_text(context, folder.write("v.exp", text)).to_vector();
  };
  EXPECT_EQ(read("# saved\r\n  1.5e+00\r\n\r\n-2 # two\r\n.25D1"), (Doubles{1.5, -2, 2.5}));
  EXPECT_EQ(read(""), Doubles{});
  EXPECT_THAT([&] { read("1\n2 3\n"); }, fails_with<FileError>("v.exp:2", "'3'"));
  EXPECT_THAT([&] { read("1\n\n1,5\n"); }, fails_with<FileError>("v.exp:3", "'1,5'"));
}

}  // namespace
}  // namespace lafem::test
