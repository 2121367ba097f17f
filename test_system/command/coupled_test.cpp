// Side files for saddle points and edge elements, lafem eigen, and the modes of a solid.
#include "support/coupled.hpp"
#include "support/shell.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace lafem::test {
namespace {

using testing::HasSubstr;

class CoupledCommands : public InShell {
 protected:
  void write(const std::string& name, Index rows, Index columns, const Triplets<double>& entries) const {
    write_matrix_market(folder / name, SparseMatrixCSR<double>::from_triplets(host, rows, columns, entries));
  }

  nlohmann::json succeeds(const std::string& line) const {
    const Outcome outcome = run(line + " --json");
    EXPECT_EQ(outcome.status, 0) << line << ": " << outcome.err;
    return outcome.json();
  }
};

TEST_F(CoupledCommands, FieldsAndASchurMatrixComeFromFiles) {
  const StaggeredFlow flow{16};
  write("a.mtx", flow.rows(), flow.rows(), flow.entries());
  write("m.mtx", 256, 256, grid_operator<double>(16, 0, 100));
  folder.write("fields.txt", fmt::format("{}\n", fmt::join(flow.fields(), "\n")));
  for (const char* const options :
       {"--precond fieldsplit", "--fields fields.txt", "--fields fields.txt --schur-matrix m.mtx"}) {
    const nlohmann::json report = succeeds(std::string("lafem solve a.mtx --rhs random ") + options);
    EXPECT_EQ(report["preconditioner"], "fieldsplit");
    EXPECT_LE(report["iterations"], 50);
  }
  expect_failure("head -n 5 fields.txt >few.txt; lafem solve a.mtx --fields few.txt", 2,
                 "--fields few.txt: it has 5 x 1");
  expect_failure("sed 3s/0/0.5/ fields.txt >half.txt; lafem solve a.mtx --fields half.txt", 2,
                 "it has 0.5 for row 3");
  expect_failure("sed 3s/0/99/ fields.txt >high.txt; lafem solve a.mtx --fields high.txt", 2,
                 "--fields has 99");
  expect_failure("lafem solve a.mtx --schur-matrix a.mtx", 2,
                 "--schur-matrix is 736 x 736, but the last field has 256");
}

TEST_F(CoupledCommands, SoDoTheGradientAndItsCoordinates) {
  const EdgeGrid grid(6);
  write("a.mtx", grid.rows, grid.rows, grid.matrix(1e-6, 1e-6));
  write("g.mtx", grid.rows, grid.vertices, grid.gradient);
  write_matrix_market(folder / "xyz.mtx",
                      DenseMatrix<double>(host, 3, grid.vertices, grid.coordinates.values).transposed());
  const nlohmann::json report = succeeds("lafem solve a.mtx --gradient g.mtx --coordinates xyz.mtx");
  EXPECT_EQ(report["preconditioner"], "auxiliary");
  EXPECT_LE(report["iterations"], 30);
  EXPECT_THAT(run("lafem solve a.mtx").err, HasSubstr("--gradient with --coordinates"));
  expect_failure("lafem solve a.mtx --gradient g.mtx", 2, "--gradient needs --coordinates");
  expect_failure("lafem solve a.mtx --precond auxiliary", 2, "needs --gradient and --coordinates");
  expect_failure("lafem solve a.mtx --gradient a.mtx --coordinates xyz.mtx", 2,
                 "--coordinates xyz.mtx: it is 343 x 3");
  expect_failure("lafem solve a.mtx --gradient xyz.mtx --coordinates xyz.mtx", 2,
                 "--gradient xyz.mtx: it is 343 x 3");
}

TEST_F(CoupledCommands, EigenReportsValuesAndWritesVectors) {
  write("k.mtx", 400, 400, grid_operator<double>(20));
  Triplets<double> mass;
  for (Index i = 0; i < 400; ++i) mass.push_back({i, i, 4});
  write("m.mtx", 400, 400, mass);
  const nlohmann::json report = succeeds("lafem eigen k.mtx --mass m.mtx --out x.mtx");
  const auto x = read_matrix_market<DenseMatrix<double>>(host, folder / "x.mtx");
  ASSERT_EQ(x.columns(), 6);
  for (int j = 0; j < 6; ++j) {
    EXPECT_NEAR(report["eigenvalues"][j], grid_eigenvalues(20)[j] / 4, 1e-12);
    EXPECT_LE(report["residuals"][j], 1e-8);
    EXPECT_NEAR(x.column(j).norm2(), 0.5, 1e-12);
  }
  if (has_direct_solver()) {
    EXPECT_NEAR(succeeds("lafem eigen k.mtx --count 1 --near 9")["eigenvalues"][0],
                grid_eigenvalues(20).back(), 1e-11);
  }
  EXPECT_THAT(run("lafem eigen k.mtx --count 2").out, testing::ContainsRegex("2  0.11119"));
  EXPECT_EQ(run("lafem eigen k.mtx --max-iter 1").status, 1);

  mass[3].value = -1;
  write("indefinite.mtx", 400, 400, mass);
  write("small.mtx", 4, 4, grid_operator<double>(2));
  expect_failure("lafem eigen k.mtx --mass indefinite.mtx", 2, "--mass is indefinite");
  expect_failure("lafem eigen k.mtx --mass small.mtx", 2, "--mass small.mtx:2: it is 4 x 4");
  expect_failure("lafem eigen small.mtx", 2, "--count 6: the matrix has 4 rows");
}

/// The built-in beam is 20 long and 1 x 1 across. Euler and Bernoulli give 3.516 / (2 pi L^2) sqrt(E I / rho
/// A).
TEST_F(CoupledCommands, ASlenderCantileverVibratesAsBeamTheorySays) {
  const nlohmann::json report =
      succeeds("lafem elasticity --order 2 --material 210e9,0.3,7850 --modes 3 --out modes.vtu");
  const double theory = 3.516 / (2 * std::numbers::pi * 400) * std::sqrt(210e9 / 12 / 7850);
  EXPECT_NEAR(report["frequencies"][0], theory, 0.01 * theory);
  EXPECT_NEAR(report["frequencies"][1], report["frequencies"][0], 1e-7 * theory);
  EXPECT_THAT(read_text(folder / "modes.vtu"),
              testing::AllOf(HasSubstr(R"(Name="mode_3" NumberOfComponents="3")"),
                             HasSubstr(R"(Name="frequencies")")));
  expect_failure("lafem elasticity --modes 5000", 2, "--modes asks for 5000");
  expect_failure("lafem elasticity --modes 2 --gravity 0,0,1", 2, "neither --traction nor --gravity");
}

/// A bar that slides on its left end keeps two translations and a rotation.
TEST_F(CoupledCommands, SlipsLeaveTheirFreeMotionsWithoutAFrequency) {
  const nlohmann::json frequencies = succeeds("lafem elasticity --slip left --modes 5")["frequencies"];
  EXPECT_LE(frequencies[2], 1e-4 * double(frequencies[3]));
  EXPECT_NEAR(frequencies[4], frequencies[3], 1e-7 * double(frequencies[3]));
}

}  // namespace
}  // namespace lafem::test
