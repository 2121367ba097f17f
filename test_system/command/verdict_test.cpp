// Exit statuses at the floor of rounding, bodies that nothing holds, and what lafem info says.
#include "support/shell.hpp"

namespace lafem::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Two unit squares, whose nodes on x = 1 are not shared.
constexpr const char* unjoined_squares = R"($MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
4
1 1 "left"
1 2 "right"
2 3 "wall"
2 4 "door"
$EndPhysicalNames
$Nodes
8
1 0 0 0
2 1 0 0
3 1 1 0
4 0 1 0
5 1 0 0
6 2 0 0
7 2 1 0
8 1 1 0
$EndNodes
$Elements
4
1 1 2 1 1 1 4
2 1 2 2 2 6 7
3 3 2 3 1 1 2 3 4
4 3 2 4 2 5 6 7 8
$EndElements
)";

class CommandVerdicts : public InShell {
 protected:
  CommandVerdicts() { folder.write("m.msh", unjoined_squares); }

  /// Of n cells in a row, `slenderness` times as long as it is high. Its ends are the groups 1 and 2.
  void write_beam(int n, double slenderness) const {
    std::string nodes;
    std::string cells = fmt::format("1 1 2 1 1 1 2\n2 1 2 2 2 {} {}\n", 2 * n + 1, 2 * n + 2);
    for (int i = 0; i <= n; ++i) {
      nodes += fmt::format("{0} {2} 0 0\n{1} {2} 1 0\n", 2 * i + 1, 2 * i + 2, slenderness * i / n);
      if (i < n)
        cells += fmt::format("{} 3 2 3 3 {} {} {} {}\n", i + 3, 2 * i + 1, 2 * i + 3, 2 * i + 4, 2 * i + 2);
    }
    folder.write(
        "beam.msh",
        fmt::format(
            "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{}\n{}$EndNodes\n$Elements\n{}\n{}$EndElements\n",
            2 * n + 2, nodes, n + 2, cells));
  }

  template <class Matcher>
  void expect_singular(const std::string& arguments, const Matcher& words) const {
    const Outcome outcome = run("lafem " + arguments + " --json");
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_EQ(outcome.json()["status"], "singular");
    EXPECT_EQ(outcome.json()["iterations"], 0);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("singular"), Not(HasSubstr("--tol")), words));
  }
};

TEST_F(CommandVerdicts, ASlenderBeamIsSolvedUnlessAToleranceIsAskedFor) {
  write_beam(200, 200);
  const std::string beam =
      "lafem elasticity beam.msh --material 210e9,0 --clamp 1 --traction 2=0,-1000 --order 2 --json";
  const Outcome outcome = run(beam);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.json()["solved"], true);
  EXPECT_EQ(outcome.json()["converged"], false);
  EXPECT_LT(outcome.json()["backward_error"], 32 * 0x1p-53);
  const double deflection = 4 * 1000 * std::pow(200, 3) / 210e9;  // F L^3 / (3 E I), with I = 1 / 12
  EXPECT_NEAR(outcome.json()["max_displacement"], deflection, 0.01 * deflection);
  EXPECT_EQ(run(beam + " --tol 1e-8").status, 1);
}

TEST_F(CommandVerdicts, ALoadOnABodyThatNothingHoldsNamesItAndWhatItTouches) {
  const auto names_it =
      AllOf(HasSubstr("nothing holds"), HasSubstr("group 4 \"door\""), HasSubstr("without sharing nodes"));
  expect_singular("elasticity m.msh --clamp left --traction right=0,1 --refine 2", names_it);
  expect_singular("poisson m.msh --dirichlet left=0 --neumann right=1 --order 2", names_it);
  expect_singular("poisson m.msh --neumann left=-1 --neumann right=1", HasSubstr("nothing holds"));
}

TEST_F(CommandVerdicts, ALoadAlongAFreeMotionNamesTheMotions) {
  expect_singular("elasticity --slip left --order 2",
                  HasSubstr("free to move along y, move along z, turn about x"));
}

TEST_F(CommandVerdicts, FreeMotionsAreTakenOutSoThatEveryMethodGivesOneAnswer) {
  // The bar of 20 x 1 x 1 is pulled by 0.01 at both ends, and so each moves 0.1 from the middle.
  for (const char* method : {"auto", "jacobi", "chebyshev"}) {
    const Outcome outcome =
        run(fmt::format("lafem elasticity --material 1,0 --slip bottom --traction left=-0.01,0,0 --traction "
                        "right=0.01,0,0 --tol 1e-11 --json --precond {}",
                        method));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("free to move along x, move along y, turn about z"));
    EXPECT_NEAR(outcome.json()["max_displacement"], 0.1, 1e-6) << method;
  }
  const Outcome outcome =
      run("lafem poisson m.msh --refine 3 --dirichlet left=5 --source 'x > 1 ? x - 1.5 : 0' --order 2 --json "
          "--exact 'x > 1 ? (x - 1.5) / 8 - (x - 1.5)^3 / 6 : 5'");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("nothing holds"));
  EXPECT_LT(outcome.json()["l2_error"], std::pow(1.0 / 8, 3) / 100);  // interpolation leaves h^3 / 174
}

TEST_F(CommandVerdicts, AMistypedGroupAmongManyGetsTheNearestFew) {
  std::string names;
  std::string lines;
  for (int k = 1; k <= 500; ++k) {
    names += fmt::format("1 {0} \"rivet_{0}\"\n", k);
    lines += fmt::format("{0} 1 2 {0} {0} 1 2\n", k);
  }
  folder.write(
      "many.msh",
      fmt::format(
          "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n500\n{}$EndPhysicalNames\n$Nodes\n3\n"
          "1 0 0 0\n2 1 0 0\n3 0 1 0\n$EndNodes\n$Elements\n501\n{}501 2 0 1 2 3\n$EndElements\n",
          names, lines));
  const Outcome outcome = run("lafem poisson many.msh --dirichlet rivte_417=0");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("the nearest of its 500 groups are 417 \"rivet_417\""));
  EXPECT_LT(outcome.err.size(), 600);
}

TEST_F(CommandVerdicts, InfoTellsTheFactsThePlanAndWhatWouldHelp) {
  write_matrix_market(folder / "a.mtx", make_problem(context, "elasticity:6"));
  const nlohmann::json info = run("lafem info a.mtx --json").json();
  EXPECT_EQ(info["symmetric"], true);
  EXPECT_EQ(info["block_size"], 3);
  EXPECT_EQ(info["floating_parts"], 0);
  EXPECT_EQ(info["preconditioner"], "direct");
  EXPECT_THAT(run("lafem info a.mtx").out, AllOf(HasSubstr("reason:"), HasSubstr("--coordinates")));
}

}  // namespace
}  // namespace lafem::test
