// Prisms and pyramids, node tags, and the systems that the finite-element commands write.
#include "support/shell.hpp"
#include "support/sparse.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace lafem::test {
namespace {

using Point = std::array<double, 3>;

/// A Gmsh file of format 2.2, in which equal points are one node. Nodes come in a random order, and a tag
/// tells its point.
class MeshText {
 public:
  static Index tag_of(const Point& p) {
    return 1 + std::lround(4 * p[0]) + 100 * std::lround(4 * p[1]) + 10000 * std::lround(4 * p[2]);
  }

  /// After the corners come the nodes amid those that each string of digits names.
  void add(int type, int group, const std::vector<Point>& corners,
           const std::vector<std::string>& further = {}) {
    elements_ += fmt::format("{} {} 2 {} 1", ++count_, type, group);
    std::vector<Point> points = corners;
    for (const std::string& digits : further) {
      Point& amid = points.emplace_back();
      for (int d = 0; d < 3; ++d) {
        for (const char digit : digits) amid[d] += corners[digit - '0'][d] / double(digits.size());
      }
    }
    for (const Point& point : points)
      elements_ += fmt::format(" {}", nodes_.emplace(tag_of(point), point).first->first);
    elements_ += '\n';
  }

  std::string text(unsigned seed) const {
    std::vector<std::pair<Index, Point>> nodes(nodes_.begin(), nodes_.end());
    std::ranges::shuffle(nodes, std::mt19937(seed));
    std::string lines;
    for (const auto& [tag, p] : nodes) lines += fmt::format("{} {} {} {}\n", tag, p[0], p[1], p[2]);
    return fmt::format(
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{}\n{}$EndNodes\n$Elements\n{}\n{}$EndElements\n",
        nodes.size(), lines, count_, elements_);
  }

 private:
  std::map<Index, Point> nodes_;
  std::string elements_;
  int count_ = 0;
};

/// Three unit cubes along x: a hexahedron, six pyramids, and two prisms. The face x = 3 is group 7.
std::string mixed_mesh(bool has_edge_nodes, unsigned seed) {
  MeshText mesh;
  const auto cube = [](double x, std::string_view digits) {
    std::vector<Point> points;
    for (const char digit : digits) {
      const int c = digit - '0';
      points.push_back({x + (c % 4 == 1 || c % 4 == 2 ? 1 : 0), c % 4 >= 2 ? 1.0 : 0.0, c >= 4 ? 1.0 : 0.0});
    }
    return points;
  };
  using Edges = std::vector<std::string>;
  const auto add = [&](int linear, int quadratic, const std::vector<Point>& corners, const Edges& edges) {
    mesh.add(has_edge_nodes ? quadratic : linear, 1, corners, has_edge_nodes ? edges : Edges{});
  };
  add(5, 17, cube(0, "01234567"), {"01", "03", "04", "12", "15", "23", "26", "37", "45", "47", "56", "67"});
  for (const char* base : {"0123", "4567", "0154", "1265", "2376", "0374"}) {
    std::vector<Point> corners = cube(1, base);
    corners.push_back({1.5, 0.5, 0.5});
    add(7, 19, corners, {"01", "03", "04", "12", "14", "23", "24", "34"});
  }
  for (const char* digits : {"012456", "023467"})
    add(6, 18, cube(2, digits), {"01", "02", "03", "12", "14", "25", "34", "35", "45"});
  mesh.add(3, 7, cube(2, "1265"));
  return mesh.text(seed);
}

class MeshFiles : public InShell {
 protected:
  nlohmann::json report(const std::string& arguments) const {
    const Outcome outcome = run("lafem " + arguments + " --tol 1e-12 --json");
    EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.err;
    return outcome.json();
  }

  DenseMatrix<double> read(const char* name) const {
    return read_matrix_market<DenseMatrix<double>>(host, folder / name);
  }

  /// One of the arrays of u.vtu.
  template <class Number>
  std::vector<Number> in_vtu(const char* name) const {
    const std::string bytes =
        run(fmt::format(R"(sed -n 's/.*Name="{}"[^>]*>\([^<]*\)<.*/\1/p' u.vtu | base64 -d)", name))
            .out.substr(8);
    std::vector<Number> numbers(bytes.size() / sizeof(Number));
    std::ranges::copy(bytes, reinterpret_cast<char*>(numbers.data()));
    return numbers;
  }
};

/// Quadratic elements hold x^2 + y z exactly, but only if they fit together: a face that two neighbours cut
/// differently would count as boundary, and --dirichlet would fix the wrong values there.
TEST_F(MeshFiles, PrismsPyramidsAndHexahedraFitTogether) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    folder.write("m.msh", mixed_mesh(seed % 2 == 1, seed));
    const nlohmann::json found = report(
        "poisson m.msh --order 2 --refine 1 --source=-2 --exact 'x^2+y*z' --dirichlet "
        "'x^2+y*z+x*(3-x)*y*(1-y)*z*(1-z)'");
    EXPECT_NEAR(found["measure"], 3, 1e-13);
    EXPECT_LT(found["l2_error"], 1e-9);
    EXPECT_LT(report("poisson m.msh --order 2 --source 2 --dirichlet 7=0 --exact '9-x^2'")["l2_error"], 1e-9);
  }
}

TEST_F(MeshFiles, SamplesOfGmsh) {
  const std::filesystem::path cases = std::filesystem::absolute(source_folder / "io/cases");
  for (const char* name : {"one_prism.msh", "parametric_22.msh"})
    EXPECT_NEAR(report(fmt::format("poisson {} --dirichlet x", (cases / name).string()))["measure"], 0.5,
                1e-15);
  MeshText folded;
  folded.add(6, 1, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, -1}, {0, 1, 1}});
  folder.write("m.msh", folded.text(0));
  expect_failure("lafem poisson m.msh --dirichlet 0", 2, "element 1, a prism, is degenerate");
}

TEST_F(MeshFiles, ALogicalOperationTakesAnyNumberButZeroAsTrue) {
  EXPECT_LT(report("poisson --dirichlet '(0||0.5)+(0.5&&0.25)' --exact 2")["l2_error"], 1e-10);
}

TEST_F(MeshFiles, NodeTagsSurviveRefinement) {
  for (const auto& [has_edge_nodes, given] : {std::pair{false, 17}, {true, 17 + 28 + 8 + 2}}) {
    folder.write("m.msh", mixed_mesh(has_edge_nodes, 1));
    report("poisson m.msh --dirichlet x --refine 1 --order 2 --out u.vtu --write-system s");
    const auto tags = in_vtu<Index>("node_tag");
    const auto points = in_vtu<Point>("Points");
    EXPECT_EQ(std::ssize(tags) - std::ranges::count(tags, 0), given);
    for (std::size_t i = 0; i < tags.size(); ++i)
      EXPECT_THAT(tags[i], testing::AnyOf(0, MeshText::tag_of(points[i])));
    EXPECT_THAT(read("s/node_tags.mtx").to_vector(), testing::ElementsAreArray(tags));
  }
}

/// The bound is that of the tolerance, times a condition number of up to 1e6.
TEST_F(MeshFiles, AWrittenSystemHasTheSameSolution) {
  folder.write("m.msh", mixed_mesh(false, 2));
  const char* const launcher =
      LAFEM_HAS_MPI != 0 ? "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
                           "OMPI_MCA_rmaps_base_oversubscribe=1 ASAN_OPTIONS=detect_leaks=0 mpiexec -n 2"
                         : "";
  for (const auto& [problem, field] :
       {std::pair{"poisson m.msh --refine 1 --source 1 --dirichlet 7=1+y", "u"},
        {"elasticity --material 2e11,0.3 --clamp left --slip bottom --traction top=1e6,1e5,1e4",
         "displacement"}}) {
    for (const char* start : {"", launcher}) {
      ASSERT_EQ(
          run(fmt::format("{} lafem {} --tol 1e-11 --out u.vtu --write-system s", start, problem)).status, 0);
      ASSERT_EQ(run("lafem solve s/A.mtx --rhs s/b.mtx --tol 1e-10 --out x.mtx").status, 0);
      const DenseVector<double> expected(host, in_vtu<double>(field));
      EXPECT_LT(read("x.mtx").column(0).axpy_norm2(expected, -1), 1e-5 * expected.norm2())
          << start << problem;
      EXPECT_EQ(read("s/coordinates.mtx").transposed().to_vector(), in_vtu<double>("Points"));
    }
  }
  const double frequency = run("lafem elasticity --modes 1 --write-system s --json").json()["frequencies"][0];
  const double value = run("lafem eigen s/A.mtx --mass s/M.mtx --count 1 --json").json()["eigenvalues"][0];
  EXPECT_NEAR(std::sqrt(value) / (2 * std::numbers::pi), frequency, 1e-7 * frequency);
}

}  // namespace
}  // namespace lafem::test
