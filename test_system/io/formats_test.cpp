// The formats besides Matrix Market, and what real writers make of that.
#include "support/shell.hpp"
#include "support/sparse.hpp"

#include <bit>

namespace lafem::test {
namespace {

using testing::HasSubstr;
using Numbers = std::vector<double>;

class Formats : public InShell {
 protected:
  static std::filesystem::path sample(const char* name) { return source_folder / "io/cases" / name; }

  /// Column by column.
  template <class T = double>
  std::vector<T> matrix(const std::filesystem::path& path, FileFormat format) const {
    MatrixReader reader(path, FileContent::sparse_matrix);
    EXPECT_EQ(reader.format(), format);
    return dense_entries(reader.sparse_matrix<T>(context));
  }

  Numbers table(const std::string& text) const {
    return MatrixReader(folder.write("t.csv", text), FileContent::vectors)
        .dense_matrix<double>(context)
        .to_vector();
  }

  /// The x of a small system with a condition number below 10.
  void expect_solution(const std::string& line, const Numbers& expected) const {
    ASSERT_EQ(run(line + " --tol 1e-14 --out x.txt").status, 0) << line;
    EXPECT_THAT(read_vector_text(host, folder / "x.txt").to_vector(),
                testing::Pointwise(testing::DoubleNear(1e-12), expected));
  }

  void expect_refused(const std::string& text, const std::string& cause,
                      FileContent wanted = FileContent::sparse_matrix) const {
    EXPECT_THAT([&] { MatrixReader(folder.write("f", text), wanted).sparse_matrix<Z>(context); },
                fails_with<FileError>(cause))
        << text;
  }
};

TEST_F(Formats, MatrixMarketAsFortranMatlabAndPetscWriteIt) {
  EXPECT_EQ(matrix(sample("long_exponent.mtx"), FileFormat::matrix_market),
            (Numbers{2, 0, 0, 1e-101, 4, 0, 0, 0, 8}));
  EXPECT_EQ(matrix(sample("float_indices.mtx"), FileFormat::matrix_market),
            (Numbers{2, 0, 0, 0, 4, 0, 0, 0, 8}));
  EXPECT_EQ(matrix(sample("petsc_preamble.mtx"), FileFormat::matrix_market),
            (Numbers{2, 0, 0, 1, 4, 0, 0, 0, 8}));
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  expect_refused(banner + "2000000 2000000 1\n1.23457e+06 1 1\n", "'1.23457e+06' is not a whole number");
  expect_refused(banner + "1 1 1\n1 1 2026-12\n", "'2026-12' is not a number");
  expect_refused(banner + "%%AMGX rhs\n1 1 1\n1 1 2\n1\n4\n", "f:2: this is AmgX's extension with vectors");
  EXPECT_EQ(run("awk 'NF > 1 && !/^%%(AMGX|NVAMG)/' f | lafem solve -").status, 0);
}

TEST_F(Formats, ValuesThatAreNoNumbersAreNoComments) {
  for (const auto& [name, cause] : {std::pair{"windows_nan.txt", ":1: the value '1.#INF'"},
                                    {"spreadsheet_error.txt", ":2: the value '#DIV/0!'"}}) {
    EXPECT_THAT([&] { read_vector_text(host, sample(name)); }, fails_with<FileError>(cause));
    EXPECT_THAT([&] { MatrixReader{sample(name)}; }, fails_with<FileError>(cause));
  }
  for (const char* word : {"-1.#IND00e+000", "1.#J", "#N/A", "#NAME?", "50%"})
    expect_refused(fmt::format("1\n{}\n", word), fmt::format("f:2: the value '{}'", word),
                   FileContent::vectors);
  const auto path = folder.write("v.txt", "#TODO\n#####\n1.5#metres\n2. # OK!\n3 % #REF!\n");
  EXPECT_EQ(read_vector_text(host, path).to_vector(), (Numbers{1.5, 2, 3}));
  EXPECT_EQ(MatrixReader(path).vector<double>(host).to_vector(), (Numbers{1.5, 2, 3}));
}

TEST_F(Formats, EveryGzipMemberCounts) {
  ASSERT_EQ(run("echo 1 | gzip >a; echo 2 | gzip >b; cat a b >whole.txt; (cat a b; head -c 9 /dev/zero) "
                ">padded.txt; (cat a; echo -n x; tail -c +2 b) >damaged.txt")
                .status,
            0);
  for (const char* name : {"whole.txt", "padded.txt"})
    EXPECT_EQ(read_vector_text(host, folder / name).to_vector(), (Numbers{1, 2}));
  expect_failure("lafem convert damaged.txt -", 2, "the gzip data is corrupt");
  expect_failure("cat damaged.txt | lafem convert - -", 2, "the gzip data is corrupt");
}

TEST_F(Formats, Tables) {
  for (const char* text : {"1.5 2\n3 4", "x,y\r\n1.5, 2\r\n\r\n3,4,\r\n",
                           "\xef\xbb\xbf\"1.5\";\"2\"\n3;4\n;\n", "# x y\n  1.5\t2\n3 4 # last\n"})
    EXPECT_EQ(table(text), (Numbers{1.5, 3, 2, 4})) << text;
  expect_refused("1,5\n2,25\n", "f:1: each line has one comma", FileContent::vectors);
  expect_refused("x y\n", "the file is empty, or has no numbers", FileContent::vectors);
  expect_refused("1,5;2\n", "decimal comma", FileContent::vectors);
  expect_refused("1 2\n3\n", "f:2: the line has 1 numbers, and line 1 has 2", FileContent::vectors);
  expect_refused("1.0,,2\n", "f:1: the value '' is not a number", FileContent::vectors);
  expect_refused("1\nNA\n", "f:2: the value 'NA'", FileContent::vectors);
}

TEST_F(Formats, Triplets) {
  EXPECT_EQ(matrix(sample("triplets.dat"), FileFormat::triplets), (Numbers{2, 0, 0, 0, 4, 0, 0, 0, 8}));
  EXPECT_EQ(matrix(folder.write("a", "1 1 2\n0 1 3\n1 1 4\n"), FileFormat::triplets), (Numbers{0, 0, 3, 6}));
  EXPECT_EQ(matrix<Z>(folder.write("a", "1.0e0,1,2,-3\n1,2,0,0\n"), FileFormat::triplets),
            (std::vector<Z>{{2, -3}, 0}));
  expect_refused("3 3 2\n1 1 2\n2 2 4\n", "f:1: this looks like the size line");
  expect_refused("1 1 2\n1.5 1 2\n", "f:2: the line of a sparse matrix starts with indices");
  expect_refused("1 1 2\n-1 1 2\n", "f:2: an index is negative");
  expect_refused("1 1\n", "its lines have 2 numbers");
  EXPECT_THAT(run("printf '1 1 2\\n2 1 1\\n2 2 2\\n' | lafem solve -").err,
              HasSubstr("is read as a triangular matrix"));
}

TEST_F(Formats, AbaqusNumbersItsUnknownsByNode) {
  EXPECT_EQ(matrix(sample("abaqus.mtx"), FileFormat::abaqus), (Numbers{4, -1, -1, 3}));
  const std::string both = "70,1, 70,1, 1.\n8,3, 70,1, 2.\n70,1, 8,3, 3.\n8,3, 8,2, 4.\n";
  EXPECT_EQ(matrix(folder.write("a.mtx", both), FileFormat::abaqus), (Numbers{0, 4, 0, 0, 0, 3, 0, 2, 1}));
}

/// Whole numbers of one width, and then values, all big-endian.
template <class Value>
std::string petsc_object(int width, const std::vector<Index>& integers, const std::vector<Value>& values) {
  std::string bytes;
  const auto add = [&](std::uint64_t bits, int count) {
    while (count-- > 0) bytes += static_cast<char>(bits >> 8 * count);
  };
  for (const Index integer : integers) add(integer, width);
  for (const Value value : values)
    add(std::bit_cast<std::conditional_t<sizeof(Value) == 4, std::uint32_t, std::uint64_t>>(value),
        sizeof(Value));
  return bytes;
}

TEST_F(Formats, PetscBinaryOfEveryConfiguration) {
  const std::vector<Index> pattern{1211216, 2, 2, 3, 2, 1, 0, 1, 1};
  for (const int width : {4, 8}) {
    const std::string a = petsc_object(width, pattern, Numbers{1, 2, 4});
    EXPECT_EQ(matrix(folder.write("a", a), FileFormat::petsc_binary), (Numbers{1, 0, 2, 4}));
    EXPECT_EQ(matrix(folder.write("a", petsc_object(width, pattern, std::vector{1.F, 2.F, 4.F})),
                     FileFormat::petsc_binary),
              (Numbers{1, 0, 2, 4}));
    EXPECT_EQ(matrix<Z>(folder.write("a", petsc_object(width, pattern, Numbers{1, 2, 3, 4, 5, 6})),
                        FileFormat::petsc_binary),
              (std::vector<Z>{{1, 2}, 0, {3, 4}, {5, 6}}));
    EXPECT_EQ(matrix(folder.write("a", petsc_object(width, {1211216, 2, 3, -1}, Numbers{1, 2, 3, 4, 5, 6})),
                     FileFormat::petsc_binary),
              (Numbers{1, 4, 2, 5, 3, 6}));

    folder.write("system", a + petsc_object(width, {1211214, 2}, Numbers{7, 12}));
    for (const char* line : {"cat system | lafem solve -", "lafem solve system --rhs system"})
      expect_solution(line, {1, 3});
    expect_refused(a.substr(0, a.size() - 1), "is the file cut short?");
  }
  expect_refused(petsc_object(4, {1211216, 1, 2, 1, 1, 2}, Numbers{1}),
                 "column 2 is outside the 1 x 2 matrix");
  expect_refused(petsc_object(4, {1211216, 2000000000, 2, 2000000000}, Numbers{}),
                 "which the file cannot hold");
}

TEST_F(Formats, HarwellBoeingWithFieldsThatTouch) {
  const std::string header =
      "A symmetric matrix, with a right-hand side                              KEY\n"
      "             5             1             1             2             1\n"
      "RSA                        3             3             4             0\n"
      "(4I1)           (4I1)           (1P,3D9.2)          (3F4.1)\n"
      "F                          1             0\n";
  const std::string body = "1345\n1323\n 4.00D+00-1.00D+00 0.50-100\n     30.0\n 1.5-2.5  35\n";
  MatrixReader reader(folder.write("a.rsa", header + body));
  EXPECT_EQ(reader.format(), FileFormat::rutherford_boeing);
  EXPECT_EQ(dense_entries(reader.sparse_matrix<double>(context)),
            (Numbers{4, 0, -1, 0, 5e-101, 0, -1, 0, 3}));
  std::optional<MatrixReader> b = reader.take_right_hand_sides();
  EXPECT_EQ(b ? b->vector<double>(context).to_vector() : Numbers{}, (Numbers{1.5, -2.5, 3.5}));
  expect_refused(header + "1345\n1423\n", "f:7: the row 4 is outside 1 to 3");
  expect_refused(header + "1345\n1323\n 4.00D+00\n", "f:8: the line has 1 numbers, and should have 3");
  expect_refused(header + "1435\n", "the column pointers must rise");
}

TEST_F(Formats, RutherfordBoeing) {
  const auto file = [](const char* type) {
    return fmt::format(
        "title\n3 1 1 1\n{} 2 2 2 0\n(3i3) (2i3) (4e8.1)\n  1  3  3\n  1  2\n 1.0 0.0 2.0 3.0\n", type);
  };
  EXPECT_EQ(matrix<Z>(folder.write("a.rb", file("cha")), FileFormat::rutherford_boeing),
            (std::vector<Z>{1, {2, 3}, {2, -3}, 0}));
  EXPECT_EQ(matrix(folder.write("a.rb", file("pua")), FileFormat::rutherford_boeing), (Numbers{1, 1, 0, 0}));
  expect_refused(file("rse"), "f:3: the file has element matrices");
}

TEST_F(Formats, HypresPartsByTheirPrefix) {
  folder.write("IJ.A.00000", "1 1 1 1\n1 1 2.0e+00\n1 2 -1.0e+00\n");
  folder.write("IJ.A.00001", "2 1 2 1\n");
  EXPECT_THAT([&] { MatrixReader(folder / "IJ.A"); },
              fails_with<FileError>("IJ.A.00002: this part is missing"));
  folder.write("IJ.A.00002", "2 2 2 2\n2 2 4.0e+00\n");
  for (const char* name : {"IJ.A", "IJ.A.00000"})
    EXPECT_EQ(matrix(folder / name, FileFormat::hypre_parts), (Numbers{2, 0, -1, 4}));
  folder.write("IJ.b.00000", "1 1\n1 3\n");
  folder.write("IJ.b.00001", "2 2\n2 4\n");
  expect_solution("lafem solve IJ.A --rhs IJ.b", {2, 1});
  folder.write("IJ.A.00002", "3 3 3 3\n");
  EXPECT_THAT([&] { MatrixReader(folder / "IJ.A"); },
              fails_with<FileError>("IJ.A.00002:1: its rows start at 3"));
}

TEST_F(Formats, TheCommandTakesTables) {
  folder.write("b.csv", "load\n2\n8\n24\n");
  expect_solution("lafem solve --rhs b.csv " + std::filesystem::absolute(sample("triplets.dat")).string(),
                  {1, 2, 3});
  ASSERT_EQ(run("lafem elasticity --write-system s && grep -v % s/coordinates.mtx | tail -n +2 | pr -3 -t -l "
                "1000 -w 99 >xyz.txt")
                .status,
            0);
  const auto iterations = [&](const char* file) {
    return run(fmt::format("lafem solve s/A.mtx --rhs s/b.mtx --precond amg --coordinates {} --json", file))
        .json()["iterations"];
  };
  EXPECT_EQ(iterations("xyz.txt"), iterations("s/coordinates.mtx"));
}

}  // namespace
}  // namespace lafem::test
