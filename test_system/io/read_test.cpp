#include "support/files.hpp"
#include "support/sparse.hpp"
#include "support/threads.hpp"

#include <fmt/format.h>

#include <locale>

namespace lafem::test {
namespace {

const char* const real_general = "%%MatrixMarket matrix coordinate real general\n";

class MarketReading : public OnBackend {
 protected:
  template <class Container = SparseMatrixCSR<double>>
  Container read(const std::string& text) const {
    return read_matrix_market<Container>(context, folder.write("a.mtx", text));
  }

  std::vector<double> entries(const std::string& text) const { return dense_entries(read(text)); }
  std::vector<double> general(const std::string& rest) const { return entries(real_general + rest); }

  template <class Container = SparseMatrixCSR<Z>>
  void expect_refused(const std::string& text, int line, const std::string& cause) const {
    EXPECT_THAT([&] { read<Container>(text); }, fails_with<FileError>(fmt::format("a.mtx:{}: ", line), cause))
        << text.substr(0, 200);
  }

  TemporaryFolder folder;
};
using Doubles = std::vector<double>;

TEST_F(MarketReading, SymmetriesFillTheOtherTriangle) {
  EXPECT_EQ(read("%%MatrixMarket matrix coordinate real symmetric\n4 4 10\n1 1 1\n2 1 2\n3 1 3\n4 1 4\n2 2 "
                 "5\n3 2 6\n"
                 "4 2 7\n3 3 8\n4 3 9\n4 4 10\n")
                .nonzeros(),
            16);
  const std::string skew = "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n0\n3\n";
  EXPECT_EQ(entries(skew), (Doubles{0, 1, 0, -1, 0, 3, 0, -3, 0}));
  EXPECT_EQ(read(skew).nonzeros(), 4);
  EXPECT_EQ(entries("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 3\n1 2\n3 1\n3 1\n"),
            (Doubles{0, 1, 1, 1, 0, 0, 1, 0, 0}));
  EXPECT_EQ(dense_entries(read<SparseMatrixCSR<C>>(
                "%%MatrixMarket matrix array complex hermitian\n2 2\n1 0\n2 3\n4 0\n")),
            (std::vector<C>{1, {2, 3}, {2, -3}, 4}));
}

TEST_F(MarketReading, ArraysAreColumnMajor) {
  const auto a = read("%%MatrixMarket matrix array integer general\n3 2\n1\n2\n3\n4\n5\n6\n");
  EXPECT_EQ(a.get(0, 1), 4);
  EXPECT_EQ(a.get(2, 0), 3);
}

TEST_F(MarketReading, VectorsComeInAnyLayout) {
  for (const char* text :
       {"matrix array real general\n3 1\n5\n0\n7\n", "matrix array real general\n1 3\n5\n0\n7\n",
        "matrix coordinate integer general\n3 1 3\n3 1 3\n1 1 5\n3 1 4\n",
        "vector coordinate real general\n3 2\n1 5\n3 7\n"}) {
    EXPECT_EQ(read<DenseVector<Z>>(std::string("%%MatrixMarket ") + text).to_vector(),
              (std::vector<Z>{5, 0, 7}))
        << text;
  }
}

TEST_F(MarketReading, FilesAsPeopleSaveThem) {
  for (const char* text : {
           " %MatrixMarket matrix coordinate real general\r\n2 1 2\r\n1 1 .45\r\n2 1 +2",
           "\xef\xbb\xbf%%MATRIXMARKET Matrix Coordinate Real General\n\n% note\n\n2\t1\t2\n\n1\t1\t4.5D-01 "
           "\n% more\n+2 01 2.\n\n\n",
           "\r%%MatrixMarket matrix coordinate double general\r2 1 2\r2 1 2e0 % remark\r1 1 0.45\r\x1a",
           "%%MatrixMarket matrix coordinate real general\r\r\n2 1 3\r\r\n1 1 0.45\r\r\n2 1 2\r\r\n2 1 "
           "1e-999\r\r\n",
       }) {
    EXPECT_EQ(entries(text), (Doubles{0.45, 2})) << text;
  }
  EXPECT_THAT(general("3 1 3\n1 1 -Inf\n2 1 NaN\n3 1 4.9e-324\n"),
              testing::ElementsAre(-infinity, testing::IsNan(), 0x1p-1074));
}

TEST_F(MarketReading, TheLocaleDoesNotMatter) {
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    std::string do_grouping() const override { return "\1"; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Comma));
  write_matrix_market(folder / "x.mtx",
                      read<DenseVector<double>>(real_general + std::string("1 1 1\n1 1 1234.5\n")));
  std::locale::global(before);
  EXPECT_EQ(read_text(folder / "x.mtx"), "%%MatrixMarket matrix array real general\n1 1\n1234.5\n");
}

TEST_F(MarketReading, BadHeadersGetLineAndCause) {
  expect_refused("", 1, "empty");
  expect_refused("1 1 1\n1 1 1\n", 1, "banner");
  expect_refused(std::string("\xff\xfe%\0%\0", 6), 1, "UTF-16");
  expect_refused(std::string(40 << 20, 'x'), 1, "");
  expect_refused("%%MatrixMarket matrix coordinate real", 1, "ends before its symmetry");
  expect_refused("%%MatrixMarket matrix sparse real general\n", 1, "'sparse' is none of coordinate, array");
  expect_refused("%%MatrixMarket matrix array pattern general\n1 1\n", 1, "cannot be a pattern");
  expect_refused("%%MatrixMarket matrix array real symmetric\n2 3\n", 2, "square");
  expect_refused("%%MatrixMarket matrix array real general\n4000000000 4000000000\n", 2, "no file can hold");
  const std::string banner = real_general;
  expect_refused(banner + "% only a comment", 2, "ends inside its header");
  expect_refused(banner + "2 2\n", 2, "number of entries");
  expect_refused(banner + "2 -2 1\n", 2, "negative");
  expect_refused(banner + "9 9 90000000000\n1 1 1\n", 2, "more than a file of this size can hold");
  expect_refused(banner + "3000000000 1 0\n", 2, "limit of 2147483647");
}

TEST_F(MarketReading, BadEntriesGetLineAndCause) {
  const std::string head = real_general + std::string("% note\n2 2 2\n1 1 1\n\n");
  expect_refused(head + "2 3 1\n", 6, "column 3 is outside the 2 x 2 matrix declared on line 3");
  expect_refused(head + "0 1 1\n", 6, "count from 1");
  expect_refused(head + "1.5 1 1\n", 6, "'1.5' is not a whole number");
  expect_refused(head + "2 2 1,5\n", 6, "decimal comma");
  expect_refused(head + "2 2 1.5.2\n", 6, "not a number");
  expect_refused(head + "2 2 0x10\n", 6, "not a number");
  expect_refused(head +
                     "2 2 \xe2\x88\x92"
                     "1\n",
                 6, "not plain ASCII");
  expect_refused(head + std::string("2 2 1\0\0\n", 8), 6, "not a number");
  expect_refused(head + "2 2 1e999\n", 6, "beyond the range of double");
  expect_refused(head + "2 2\n", 6, "ends before the value");
  expect_refused(head + "2 2 1 000\n", 6, "goes on with '000'");
  expect_refused(head, 5, "ends after 1 of the 2 entries");
  expect_refused(head + "2 2 1\n\n1 2 1\n", 8, "more entries than the 2");
  expect_refused<SparseMatrixCSR<float>>(head + "2 2 1e39\n", 6, "beyond the range of float");
  expect_refused<DenseVector<double>>(head + "2 2 1\n", 3, "not a vector");
  expect_refused<DenseVector<Half>>("%%MatrixMarket matrix array real general\n2 1\n65519\n65520\n", 4,
                                    "range of Half");
  expect_refused<SparseMatrixCSR<double>>("%%MatrixMarket matrix array complex general\n1 1\n1 1\n", 2,
                                          "complex");
}

TEST_F(MarketReading, ContradictionsAreRefused) {
  expect_refused("%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n2 1 5\n1 1 1\n1 2 5\n", 5,
                 "mirrors the one on line 3");
  expect_refused("%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 2 5\n", 3, "zero diagonal");
  expect_refused("%%MatrixMarket matrix coordinate complex hermitian\n2 2 1\n2 2 5 1\n", 3, "real diagonal");
  expect_refused("%%MatrixMarket matrix array complex hermitian\n2 2\n1 0\n2 3\n\n4 1\n", 6, "real diagonal");
}

TEST_F(MarketReading, MissingFilesAndSecondReadsAreNamed) {
  EXPECT_THAT([&] { MatrixMarketReader(folder / "none.mtx"); },
              fails_with<FileError>("none.mtx", "No such file"));
  EXPECT_THAT([&] { MatrixMarketReader{folder.path()}; }, fails_with<FileError>("folder"));
  MatrixMarketReader reader(folder.write("a.mtx", real_general + std::string("1 1 0\n")));
  reader.read<DenseVector<float>>(context);
  EXPECT_THAT([&] { reader.read<DenseVector<float>>(context); }, fails_with("only once"));
}

TEST_F(MarketReading, LinesAreCountedAcrossWindowsAndThreads) {
  constexpr int n = 400000;
  std::string body;
  for (int i = 1; i <= n; ++i)
    body += fmt::format("{} {} {}\r\n{}", i, n + 1 - i, i + 0.5, i % 1000 == 0 ? "% gap\r\n" : "");
  for (const int count : {1, 3}) {
    const Threads threads(count);
    const auto triplets = read(real_general + fmt::format("{0} {0} {0}\n", n) + body).to_triplets();
    ASSERT_EQ(triplets.size(), n);
    for (int i = 0; i < n; ++i)
      ASSERT_EQ(std::tuple(triplets[i].row, triplets[i].column, triplets[i].value),
                std::tuple(i, n - 1 - i, i + 1.5));
    expect_refused(real_general + fmt::format("{0} {0} {1}\n", n, n + 1) + body + "1 1 x\n", 3 + n + n / 1000,
                   "'x'");
  }
}

TEST_F(MarketReading, DamagedTextIsReadOrRefusedWithALine) {
  const std::string good =
      "%%MatrixMarket matrix coordinate complex hermitian\n% c\n3 3 3\n1 1 1 0\n3 1 -2.5e1 4\n2 2 .5 0\n";
  std::mt19937 generator(7);
  for (int trial = 0; trial < 500; ++trial) {
    std::string text = good.substr(0, good.size() - (trial % 5 == 0 ? generator() % good.size() : 0));
    text[generator() % text.size()] = trial % 2 == 0 ? "0189-+e. \n%"[generator() % 11] : char(generator());
    try {
      const auto a = read<SparseMatrixCSR<Z>>(text);
      for (const auto& [row, column, value] : a.to_triplets())
        ASSERT_EQ(a.get(column, row), std::conj(value)) << text;
    } catch (const FileError& error) {
      ASSERT_THAT(error.what(), testing::ContainsRegex("a.mtx:[1-9]: "));
    }
  }
}

using MarketCorpus = WithData;

/// Borderline files that contradict themselves, or hold a value that no double can.
bool has_no_meaning(const std::string& why) {
  return why == "value beyond double" || why == "non-real diagonal in hermitian" ||
         why.starts_with("diagonal entry in skew");
}

TEST_F(MarketCorpus, EveryFileMeetsItsVerdict) {
  const auto table = read_table(data_folder / "mtx-format/INDEX.tsv");
  ASSERT_FALSE(table.empty());
  for (const auto& row : table) {
    SCOPED_TRACE(row.at("file"));
    const auto read = [&] {
      return read_matrix_market<SparseMatrixCSR<Z>>(context, data_folder / "mtx-format" / row.at("file"));
    };
    if (row.at("verdict") == "invalid" || has_no_meaning(row.at("why"))) {
      EXPECT_THAT(read, testing::ThrowsMessage<FileError>(testing::ContainsRegex("\\.mtx:[0-9]+: ")));
      continue;
    }
    const auto a = read();
    if (row.at("verdict") != "valid") continue;
    EXPECT_EQ(fmt::format("{}x{}", a.rows(), a.columns()), row.at("shape"));

    Exact sum;
    for (const auto& [i, j, value] : a.to_triplets()) sum += Exact(double(i + 1 + 2 * (j + 1))) * value;
    char* imaginary = nullptr;
    const double real = std::strtod(row.at("weighted_sum").c_str(), &imaginary);
    EXPECT_TRUE(
        is_within(Z(real, std::strtod(imaginary, nullptr)), sum, 1e-14 * sum.scale));  // listed to 15 digits
  }
}

}  // namespace
}  // namespace lafem::test
