// lafem poisson and lafem elasticity, against solutions in closed form.
#include "support/shell.hpp"

namespace lafem::test {
namespace {

/// Two unit squares side by side: a quadrilateral, and two triangles of opposite orientation. Node 9 is
/// unused.
constexpr const char* two_squares = R"($MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
5
1 1 "left"
1 2 "right"
1 3 "bottom"
2 1 "a <&> \ b"
2 4 "hard"
$EndPhysicalNames
$Nodes
7
10 0 0 0
20 1 0 0
30 2 0 0
9 7 7 7
40 0 1 0
50 1 1 0
60 2 1 0
$EndNodes
$Elements
8
1 1 2 1 1 10 40
2 1 2 2 2 30 60
3 1 2 3 3 10 20
4 1 2 3 3 30 20
5 3 2 1 1 10 20 50 40
6 2 2 4 2 20 30 60
7 2 2 4 2 20 50 60
8 2 2 5 2 20 50 60
$EndElements
)";

constexpr const char* shuffled_tags =
    "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 4 1 4\n2 1 0 4\n1\n4\n2\n3\n0 0 0\n0 2 0\n3 0 0\n3 2 "
    "0\n$EndNodes\n"
    "$Elements\n1 1 1 1\n2 1 3 1\n1 1 2 3 4\n$EndElements\n";

class FiniteElements : public InShell {
 protected:
  FiniteElements() { folder.write("m.msh", two_squares); }

  nlohmann::json report(const std::string& arguments) const {
    const Outcome outcome = run("lafem " + arguments + " --json");
    EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.err;
    return outcome.json();
  }
  double figure(const char* name, const std::string& arguments) const { return report(arguments).at(name); }

  /// One element of format 2.2, whose nodes are given in order.
  void write_one_element(int type, const std::vector<std::array<double, 3>>& nodes) const {
    std::string text = fmt::format("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{}\n", nodes.size());
    std::string element = fmt::format("1 {} 0", type);
    for (std::size_t a = 0; a < nodes.size(); ++a) {
      text += fmt::format("{} {} {} {}\n", a + 1, nodes[a][0], nodes[a][1], nodes[a][2]);
      element += fmt::format(" {}", a + 1);
    }
    folder.write("one.msh", fmt::format("{}$EndNodes\n$Elements\n1\n{}\n$EndElements\n", text, element));
  }

  /// The values of a DataArray in u.vtu.
  template <class Number>
  std::vector<Number> array(const std::string& name) const {
    const std::string bytes =
        run(fmt::format(R"(sed -n 's/.*Name="{}".*">\(.*\)<.*/\1/p' u.vtu | base64 -d)", name)).out;
    std::vector<Number> values((bytes.size() - 8) / sizeof(Number));
    std::memcpy(values.data(), &bytes[8], values.size() * sizeof(Number));
    return values;
  }
};

TEST_F(FiniteElements, PoissonHonoursGroupsCoefficientsAndFluxes) {
  const std::string exact = " --exact 'x<=1 ? 1+4*x : 4+x' --tol 1e-13";
  for (const char* options :
       {"--coefficient hard=4 --neumann 2=4", "--coefficient 'x<=1 ? 1 : 4' --dirichlet right=6 --order 2",
        "--coefficient 4 --coefficient 'a <&> \\ b=1' --neumann right=2*x --refine 3"}) {
    const auto json = report(fmt::format("poisson m.msh --dirichlet left=1 {}{}", options, exact));
    EXPECT_NEAR(json.at("measure"), 2, 1e-13);
    EXPECT_LT(json.at("l2_error"), 1e-11) << options;
  }
  EXPECT_EQ(figure("unknowns", "poisson m.msh --dirichlet 0"), 6);
  EXPECT_EQ(figure("unknowns", "poisson m.msh --dirichlet 0 --order 2 --refine 1"), 9 * 5);
  EXPECT_LT(
      figure("l2_error",
             "poisson m.msh --order 2 --refine 1 --source -2 --neumann right=4 --exact x^2 --tol 1e-12"),
      1e-10);
  EXPECT_NEAR(figure("l2_error", "poisson m.msh --dirichlet 0 --exact '-x*y'"), std::sqrt(8.0 / 9), 1e-14);
  EXPECT_THAT(run("lafem poisson m.msh --source 1").err, testing::HasSubstr("their sum, 2, was taken"));
  folder.write("tags.msh", shuffled_tags);
  EXPECT_NEAR(figure("measure", "poisson tags.msh --dirichlet x"), 6, 1e-14);
}

TEST_F(FiniteElements, ErrorsFallAtTheirOrderInAnyPrecision) {
  write_one_element(
      5, {{0, 0, 0}, {1, 0, 0}, {1, 1.2, 0}, {0, 1, 0}, {0, 0, 1}, {1.1, 0, 1}, {1, 1, 0.9}, {0, 1, 1}});
  const auto error = [&](const char* mesh, int order, int level, const char* precision) {
    return figure("l2_error", fmt::format("poisson {0} --dirichlet '{1}' --exact '{1}' --source '12*{1}' "
                                          "--order {2} --refine {3} --precision {4}",
                                          mesh, "sin(4*x)*exp(2*y)", order, level, precision));
  };
  for (const auto& [mesh, level] : {std::pair{"m.msh", 4}, {"one.msh", 3}, {"", 0}}) {
    for (const int order : {1, 2}) {
      const double fine = error(mesh, order, level + 1, "half");
      EXPECT_NEAR(std::log2(error(mesh, order, level, "half") / fine), order + 1, 0.12) << mesh;
      EXPECT_NEAR(error(mesh, order, level + 1, "double"), fine, 1e-3 * fine);
    }
  }
}

TEST_F(FiniteElements, CurvedCellsKeepTheirShape) {
  // One edge bulges by 0.3, which adds two thirds of that to a square.
  std::vector<std::array<double, 3>> square{{0, 0, 0},    {1, 0, 0},  {1, 1, 0},  {0, 1, 0},
                                            {.5, -.3, 0}, {1, .5, 0}, {.5, 1, 0}, {0, .5, 0}};
  std::vector<std::array<double, 3>> cube{{0, 0, 0},  {1, 0, 0},    {1, 1, 0},  {0, 1, 0},    {0, 0, 1},
                                          {1, 0, 1},  {1, 1, 1},    {0, 1, 1},  {.5, -.3, 0}, {0, .5, 0},
                                          {0, 0, .5}, {1, .5, 0},   {1, 0, .5}, {.5, 1, 0},   {1, 1, .5},
                                          {0, 1, .5}, {.5, -.3, 1}, {0, .5, 1}, {1, .5, 1},   {.5, 1, 1}};
  const auto expect_measure = [&](int type, const auto& nodes, double measure) {
    write_one_element(type, nodes);
    const auto json = report("poisson one.msh --refine 2 --dirichlet x+2*y-z --exact x+2*y-z --tol 1e-13");
    EXPECT_NEAR(json.at("measure"), measure, 1e-13) << type;
    EXPECT_LT(json.at("l2_error"), 1e-11) << type;
  };
  expect_measure(16, square, 1.2);
  expect_measure(17, cube, 1.2);
  cube.insert(cube.end(),
              {{.5, .4, 0}, {.5, -.3, .5}, {0, .5, .5}, {1, .5, .5}, {.5, 1, .5}, {.5, .4, 1}, {.5, .4, .5}});
  expect_measure(12, cube, 1.2);
  const std::vector<std::array<double, 3>> mirrored{{0, 0, 0},   {0, 1, 0},   {1, 0, 0},    {0, 0, 1},
                                                    {0, .5, 0},  {.5, .5, 0}, {.5, -.3, 0}, {0, 0, .5},
                                                    {.5, 0, .5}, {0, .5, .5}};
  expect_measure(11, mirrored, (1 + 0.3) / 6);
}

TEST_F(FiniteElements, ACantileverBendsAsTimoshenkosBeam) {
  const double shear_factor = 10 * 1.3 / (12 + 11 * 0.3);
  const double tip = 1e-4 * (std::pow(20, 3) * 12 / 3 + 20 * 2.6 / shear_factor);
  EXPECT_NEAR(figure("max_displacement", "elasticity --order 2"), tip, 0.02 * tip);
  const auto refined = report("elasticity --order 2 --refine 1 --material 8,0.3,2 --gravity 0,-1e-4,0");
  EXPECT_NEAR(refined.at("max_displacement"), 2e-4 * std::pow(20, 4) * 12 / 64, 0.02 * 6);
  EXPECT_LT(refined.at("iterations"), 50);
}

TEST_F(FiniteElements, UniformTensionIsExactAndIsWritten) {
  const auto bar = report(
      "elasticity --slip left --slip front --slip bottom --traction right=3,0,0 --material 60,0.25 --tol "
      "1e-11");
  EXPECT_NEAR(bar.at("max_displacement"), std::hypot(1, 0.0125, 0.0125), 1e-8);
  EXPECT_NEAR(bar.at("max_von_mises"), 3, 1e-7);

  report(
      "elasticity m.msh --slip left --slip bottom --traction right=2,0 --material 4,0.25 --order 2 --tol "
      "1e-13 --out u.vtu");
  const auto points = array<double>("Points");
  const auto u = array<double>("displacement");
  ASSERT_EQ(u.size(), 3 * 15);
  const std::array strains{0.5 * (1 - 0.0625), -0.5 * 0.25 * 1.25, 0.0};  // plane strain
  for (std::size_t k = 0; k < u.size(); ++k) EXPECT_NEAR(u[k], strains[k % 3] * points[k], 1e-11);
  EXPECT_THAT(array<double>("von_mises"),
              testing::Each(testing::DoubleNear(2 * std::sqrt(1 - 0.25 + 0.0625), 1e-10)));
  EXPECT_THAT(array<char>("types"), testing::ElementsAre(22, 22, 28));
  EXPECT_THAT(array<Index>("offsets"), testing::ElementsAre(6, 12, 21));
  EXPECT_THAT(array<int>("group"), testing::ElementsAre(4, 4, 1));
  const auto nodes = array<int>("connectivity");
  for (int k = 0; k < 3; ++k)
    EXPECT_EQ(points[3 * nodes[3 + k]], (points[3 * nodes[k]] + points[3 * nodes[(k + 1) % 3]]) / 2);
  EXPECT_THAT(read_text(folder / "u.vtu"), testing::HasSubstr("Name=\"a &#60;&#38;&#62; \\ b\""));
}

TEST_F(FiniteElements, BadInputIsNamedAndNothingIsWritten) {
  const auto refuses = [&](const std::string& arguments, const std::string& cause, int status = 2) {
    expect_failure("lafem " + arguments + " --out u.vtu", status, cause);
    EXPECT_FALSE(std::filesystem::exists(folder / "u.vtu"));
  };
  refuses("poisson m.msh --dirichlet top=0", R"(no group 'top'; its groups are 1 "left" (lines), 2 "right")");
  refuses("poisson m.msh --neumann hard=1", "has no sides of cells");
  refuses("poisson m.msh --neumann 1", "must start with GROUP=; its groups are 1");
  expect_failure("lafem poisson --out u.vtu.GZ", 2, "not written compressed");
  expect_failure("lafem solve --problem q1:2 --near-null-space m.msh --out m.msh", 2,
                 "would overwrite an input");
  refuses("poisson m.msh --source '1+w'", "--source '1+w': Unexpected token \"w");
  refuses("poisson m.msh --source 1,5", "a comma");
  refuses("poisson m.msh --source x=1", "lone = at position 1");
  refuses("poisson m.msh --dirichlet 'left=1/x'", "is inf at (0, ");
  refuses("poisson m.msh --coefficient x-1", "must be positive");
  refuses("poisson m.msh --refine 40", "--refine 40 gives", 3);
  refuses("poisson m.msh --order 3", "--order");
  refuses("elasticity m.msh --gravity 0,1", "nothing holds");
  refuses("elasticity m.msh --clamp left --material 1,0.5", "NU above -1 and below 0.5");
  refuses("elasticity m.msh --clamp left --material hard=1,0", "the cells of group 1");
  refuses("elasticity --gravity 0,1", "takes 3 numbers");

  const auto changed = [&](const std::string& from, const std::string& to) {
    std::string text = two_squares;
    folder.write("bad.msh", text.replace(text.find(from), from.size(), to));
    return "poisson bad.msh";
  };
  refuses(changed("6 2 2 4 2", "6 21 2 4 2"), "bad.msh:29: the element type 21 is not supported");
  refuses(changed("20 30 60", "20 30 10"), "bad.msh:29: element 6, a triangle, is degenerate");
  refuses(changed("10 20 50 40", "10 20 40 50"), "bad.msh:28: element 5, a quadrilateral, is degenerate");
  refuses(changed("20 30 60", "20 30 61"), "bad.msh:29: element 6 has the node 61");
  refuses(changed("9 7 7 7", "10 7 7 7"), "bad.msh:17: there is a second node 10");
  refuses(changed("9 7 7 7", "9 7 nan 7"), "node 9 has the coordinate nan");
  refuses(changed("2.2 0", "4 0"), "bad.msh:2: the format is 4");
  refuses(changed("Format\n2.2", "Format\r2.2"), "bad.msh:1: the lines end in a carriage return alone");
  for (std::size_t size = 0; size + 2 < std::strlen(two_squares); size += 23) {
    folder.write("cut.msh", std::string(two_squares, size));
    refuses("poisson cut.msh", "cut.msh:");
  }
}

TEST_F(FiniteElements, EveryPublicMeshGivesItsMeasureAndALinearSolution) {
  const std::filesystem::path index = data_folder / "meshes/INDEX.tsv";
  if (!std::filesystem::exists(index)) GTEST_SKIP() << "the test data is absent: " << data_folder;
  const auto rows = read_table(index);
  for (const auto& row : rows) {
    const std::string mesh = std::filesystem::absolute(data_folder / "meshes" / row.at("file"));
    const auto json =
        report(fmt::format("poisson '{}' --dirichlet 1+2*x-y+3*z --exact 1+2*x-y+3*z --tol 1e-12", mesh));
    if (row.at("area/volume (linear tri/quad/tet only)") != "-") {
      EXPECT_NEAR(double(json.at("measure")) / std::stod(row.at("area/volume (linear tri/quad/tet only)")), 1,
                  1e-9)
          << mesh;
    }
    EXPECT_LT(json.at("l2_error"),
              1e-9 * figure("l2_error", fmt::format("poisson '{}' --dirichlet 0 --exact 1+2*x-y+3*z", mesh)))
        << mesh;
    expect_failure(fmt::format("head -c 20000 '{}' | lafem poisson -", mesh), 2, "the file ends inside $");
  }
  EXPECT_GT(rows.size(), 0);
}

}  // namespace
}  // namespace lafem::test
