// The lafem command as a user's script sees it.
#include "support/shell.hpp"
#include "support/sparse.hpp"

namespace lafem::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Command : public InShell {
 protected:
  Command() {
    folder.write("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2\n2 1 -1\n2 2 2\n");
    folder.write("b.mtx", "%%MatrixMarket matrix array real general\n2 1\n2\n5\n");
  }

  std::vector<Z> solution() const {
    return read_matrix_market<DenseVector<Z>>(host, folder / "x.mtx").to_vector();
  }
};

TEST_F(Command, SolvesAFileAndReportsJson) {
  const Outcome outcome = run("lafem solve a.mtx --rhs b.mtx --out x.mtx --json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto json = outcome.json();
  const nlohmann::json expected{
      {"converged", true}, {"status", "converged"},        {"iterations", 1}, {"rows", 2}, {"nonzeros", 4},
      {"rhs", "b.mtx"},    {"backend", to_string(backend)}};
  for (const auto& item : expected.items()) EXPECT_EQ(json.at(item.key()), item.value());
  EXPECT_LE(json.at("relative_residual"), 1e-8);
  EXPECT_GT(json.at("setup_seconds"), 0);
  EXPECT_GT(json.at("solve_seconds"), 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(matches(solution(), 20, [](Index i) { return Exact(3.0 + double(i)); }));
}

TEST_F(Command, SaysThatTheDefaultRightHandSideIsATimesOnes) {
  const Outcome outcome = run("gzip -c a.mtx | lafem solve - --out -");
  EXPECT_EQ(outcome.out, "%%MatrixMarket matrix array real general\n2 1\n1\n1\n");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("A times ones"), HasSubstr("converged after 1 iteration")));
}

TEST_F(Command, TakesAComplexRightHandSideWithARealMatrix) {
  folder.write("z.mtx", "%%MatrixMarket matrix array complex general\n1 1\n6 -12\n");
  ASSERT_EQ(run("lafem solve --problem laplace7:1 --rhs z.mtx --precond none --out x.mtx").status, 0);
  EXPECT_TRUE(matches(solution(), 4, [](Index) { return Exact(Z(1, -2)); }));
}

TEST_F(Command, StillWritesTheIterateWhenNotConverged) {
  const Outcome outcome =
      run("lafem solve --problem tets:6 --rhs random --max-iter 3 --solver cg --precision double --out x.mtx "
          "--json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.json().at("status"), "max_iterations");
  EXPECT_THAT(outcome.err, HasSubstr("lafem: not converged: the limit of 3 iterations"));

  DenseVector<double> b(host, 216);
  b.fill_random();
  const auto x = read_matrix_market<DenseVector<double>>(host, folder / "x.mtx");
  EXPECT_NEAR(outcome.json().at("relative_residual"), exact_residual(make_problem(host, "tets:6"), x, b),
              1e-13);
}

TEST_F(Command, KeepsItsJsonValidWithNaN) {
  folder.write("nan.mtx", "%%MatrixMarket matrix array real general\n2 1\n1\nnan\n");
  const Outcome outcome = run("lafem solve a.mtx --rhs nan.mtx --json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(outcome.json().at("relative_residual").is_null());
  EXPECT_THAT(outcome.err, HasSubstr("row 1 (2 counting from 1) of the right-hand side"));
}

TEST_F(Command, RefusesBadUsage) {
  expect_failure("lafem solve", 2, "matrix file or --problem");
  expect_failure("lafem solve a.mtx --problem q1:2", 2, "either");
  expect_failure("lafem frobnicate", 2, "frobnicate");
  expect_failure("lafem solve a.mtx --precond best", 2, "none of auto|none|jacobi");
  expect_failure("lafem solve a.mtx --tol 1,5", 2, "--tol");
  expect_failure("lafem solve a.mtx --tol nan", 2, "--tol");
  expect_failure("lafem solve a.mtx --max-iter -1", 2, "--max-iter");
  expect_failure("lafem solve a.mtx --out - --json", 2, "standard output");
  expect_failure("lafem solve a.mtx --out ./a.mtx", 2, "overwrite an input");
  expect_failure("lafem solve a.mtx --out nowhere/x.mtx", 2, "nowhere/x.mtx: cannot write");
  expect_failure("lafem solve --problem q1:2 --rhs b.mtx", 2, "b.mtx:2: the right-hand side is 2 x 1");
  expect_failure("lafem solve b.mtx", 2, "b.mtx:2: the matrix is 2 x 1");
  expect_failure("LAFEM_SIMD=sse lafem solve a.mtx --backend generic", 2, "LAFEM_SIMD");
}

TEST_F(Command, FailuresLeaveTheOldOutput) {
  folder.write("x.mtx", "old");
  expect_failure("head -n 4 a.mtx >cut.mtx; lafem solve cut.mtx --out x.mtx", 2,
                 "cut.mtx:4: the file ends after 2");
  expect_failure("(head -n 1 a.mtx; echo 9 9 4000000000000) | lafem convert - x.mtx", 2, "of memory");
  expect_failure("ulimit -f 4; lafem solve --problem rough:8 --backend generic --out x.mtx", 3,
                 "the old file is unchanged");
  expect_failure("CUDA_VISIBLE_DEVICES= lafem solve a.mtx --backend cuda --out x.mtx", 3,
                 "CUDA backend is not available");
  EXPECT_EQ(read_text(folder / "x.mtx"), "old");
}

TEST_F(Command, ConvertsThroughGzipKeepingTheForm) {
  EXPECT_EQ(run("lafem convert a.mtx a.mtx.gz && gzip -dc a.mtx.gz").out, read_text(folder / "a.mtx"));
  EXPECT_EQ(run("lafem convert b.mtx B.TXT.GZ && gzip -dc <B.TXT.GZ").out,
            run("lafem convert b.mtx b.txt && cat b.txt").out);
  EXPECT_EQ(run("lafem convert b.mtx B.MTX.GZ && gzip -dc <B.MTX.GZ").out, read_text(folder / "b.mtx"));
  EXPECT_EQ(run("lafem convert - - <b.mtx").out, read_text(folder / "b.mtx"));
  folder.write("i.mtx", "%%MatrixMarket matrix array integer general\n2 1\n1\ninf\n");
  EXPECT_EQ(run("lafem convert i.mtx -").out, "%%MatrixMarket matrix array real general\n2 1\n1\ninf\n");
}

TEST_F(Command, DescribesFilesAndTheMachine) {
  const auto json = run("lafem info a.mtx --json").json();
  EXPECT_EQ(json.at("nonzeros"), 4);
  EXPECT_EQ(json.at("symmetry"), "symmetric");
  EXPECT_EQ(json.at("zero_diagonals"), 0);
  EXPECT_EQ(json.at("frobenius_norm"), std::sqrt(10.0));
  EXPECT_THAT(run("lafem info").out, AllOf(HasSubstr(version), HasSubstr("CPU ("), HasSubstr("cuda:")));
}

TEST_F(Command, ShowsProgressOnATerminalOnly) {
  if (run("command -v script").status != 0)
    GTEST_SKIP() << "script, which lends a terminal, is not installed";
  EXPECT_THAT(run("script -qec 'lafem solve --problem q1:16' /dev/null").out,
              HasSubstr("\r\x1b[Kiteration 1, residual"));
  EXPECT_THAT(run("lafem solve --problem q1:16").err, testing::Not(HasSubstr("\r")));
}

TEST_F(Command, ReachesTheSolversOptions) {
  folder.write("two.mtx", "%%MatrixMarket matrix array real general\n2 2\n3\n0\n0\n6\n");
  folder.write("p.mtx", "%%MatrixMarket matrix coordinate real general\n2 1 2\n1 1 1\n2 1 1\n");
  EXPECT_EQ(run("lafem solve a.mtx --rhs two.mtx --out - | awk 'NR > 2 {printf \"%.6f \", $1}'").out,
            "2.000000 1.000000 2.000000 4.000000 ");
  EXPECT_EQ(run("lafem solve a.mtx --prolongation p.mtx --json").json()["levels"][1]["rows"], 1);
  const auto chosen = run("lafem solve --problem elasticity:8 --solver gmres --basis fixed16 --cycle w "
                          "--level-precisions half,float --json")
                          .json();
  EXPECT_EQ(std::tuple(chosen["converged"], chosen["solver"], chosen["levels"][1]["precision"]),
            std::tuple(true, "gmres", "float"));
  EXPECT_EQ(chosen["levels"][1]["rows"].get<int>() % 6, 0);
  EXPECT_EQ(chosen["history"].size(), chosen["iterations"].get<int>() + 1);
  expect_failure("lafem solve a.mtx --coordinates two.mtx", 2, "those of 2 nodes in 2 dimensions");
  expect_failure("lafem solve a.mtx --near-null-space p.mtx --block-size 3", 2, "blocks of 3");
  expect_failure("lafem solve a.mtx --rhs two.mtx --out x.exp", 2, "2 solutions");
}

TEST_F(Command, KnowsCheckpointsAndVectorText) {
  EXPECT_EQ(run("lafem convert a.mtx a.lafem && lafem convert b.mtx b.EXP && lafem solve a.lafem --rhs b.EXP "
                "--out x.lafem >&2 &&"
                "lafem convert x.lafem x.txt && awk '{printf \"%.6f \", $1}' x.txt")
                .out,
            "3.000000 4.000000 ");
  EXPECT_EQ(run("lafem convert a.lafem:A -").out,
            "%%MatrixMarket matrix coordinate real general\n2 2 4\n1 1 2\n1 2 -1\n2 1 -1\n2 2 2\n");
  EXPECT_EQ(run("lafem info a.lafem --json").json()["items"][0]["kind"], "csr");
  EXPECT_EQ(run("lafem info a.lafem:A --json").json()["nonzeros"], 4);
  EXPECT_EQ(run("cp a.mtx a.txt && lafem info a.txt --json").json()["columns"], 2);

  CheckpointWriter writer(folder / "two.lafem");
  writer.add("u", DenseVector<float>(context, 2));
  writer.add("v", DenseVector<Z>(context, 2));
  writer.commit();
  EXPECT_THAT(run("lafem info two.lafem").out, HasSubstr("\"v\": \"vector\", 2 x 1 of complex<double>"));
  expect_failure("lafem convert two.lafem u.mtx", 2, "two.lafem:NAME");
  expect_failure("lafem convert two.lafem:w u.mtx", 2, "'u', 'v'");
  expect_failure("lafem convert two.lafem:v v.exp", 2, "complex");
  expect_failure("cp two.lafem TWO.LAFEM; lafem convert TWO.LAFEM:w u.mtx", 2, "'u', 'v'");
  expect_failure("lafem convert two.lafem:u two.lafem", 2, "lose the others");
  expect_failure("lafem solve a.mtx --rhs two.lafem:u --out two.lafem", 2, "overwrite an input");
  expect_failure("lafem convert a.mtx a.exp", 2, "not a vector");
  expect_failure("head -c 40 a.lafem > cut.lafem; lafem info cut.lafem", 2, "cut short");
}

}  // namespace
}  // namespace lafem::test
