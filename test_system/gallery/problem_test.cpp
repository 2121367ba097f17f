#include "support/sparse.hpp"
#include "support/threads.hpp"

#include <lafem/gallery/cube_cell.hpp>

namespace lafem::test {
namespace {

using Problems = OnBackend;

TEST_F(Problems, HaveTheirStencils) {
  const auto laplace = make_problem(context, "laplace7:3");
  EXPECT_EQ(laplace.nonzeros(), 27 + 6 * 18);
  EXPECT_EQ(laplace.get(13, 13), 6);
  EXPECT_EQ(laplace.get(13, 4), -1);

  const detail::Corners cube{
      {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}}};
  const auto cell = detail::hexahedron_stiffness(cube)[0];
  const auto q1 = make_problem(context, "q1:3");
  EXPECT_EQ(q1.nonzeros(), 7 * 7 * 7);
  // The centre shares 8 cells with itself, and 4, 2 and 1 with its neighbours across faces, edges and
  // corners.
  for (const auto [column, corner, cells] : {std::array{13, 0, 8}, {14, 1, 4}, {17, 3, 2}, {26, 7, 1}}) {
    EXPECT_NEAR(q1.get(13, column), 12 * cells * cell[corner], 1e-13);
  }
}

TEST(CubeCells, GiveTheEnergyOfALinearFunction) {
  detail::Corners sheared{};
  std::array<double, 8> u{};
  for (int a = 0; a < 8; ++a) {
    const double x = a & 1;
    const double y = a >> 1 & 1;
    const double z = a >> 2 & 1;
    sheared[a] = {2 * x + 0.3 * y - 0.1 * z, y + 0.2 * z, 1.5 * z};  // of volume 3
    u[a] = 5 + sheared[a][0] - 2 * sheared[a][1] + 3 * sheared[a][2];
  }
  for (const auto& k : {detail::hexahedron_stiffness(sheared), detail::tetrahedra_stiffness(sheared)}) {
    const Exact energy = sum_over(64, [&](Index i) { return Exact(u[i / 8]) * k[i / 8][i % 8] * u[i % 8]; });
    EXPECT_TRUE(is_within(energy, 3.0 * (1 + 4 + 9), 64 * double_roundoff * energy.scale));
  }
}

TEST_F(Problems, AreSymmetricWithInteriorRowsThatSumToZero) {
  constexpr Index n = 6;
  for (const auto& [name, row_length] :
       {std::pair{"laplace7:6", 7}, {"q1:6", 27}, {"rough:6", 27}, {"tets:6", 15}}) {
    SCOPED_TRACE(name);
    const auto a = make_problem(context, name).clone(host);
    ASSERT_EQ(a.rows(), n * n * n);
    for (const auto& [row, column, value] : a.to_triplets()) ASSERT_EQ(a.get(column, row), value);

    const auto sums = exact_product(a.rows(), a.to_triplets(), std::vector<double>(a.rows(), 1));
    Index interior = 0;
    for (Index row = 0; row < a.rows(); ++row) {
      if (a.row_offsets()[row + 1] - a.row_offsets()[row] < row_length) continue;
      ++interior;
      EXPECT_LE(sums[row].magnitude(), 64 * double_roundoff * sums[row].scale);
    }
    EXPECT_EQ(interior, (n - 2) * (n - 2) * (n - 2));
  }
}

TEST_F(Problems, RoughOnesVaryAndRepeat) {
  const auto a = make_problem(context, "rough:15");
  const auto entries = a.to_triplets();
  std::vector<double> diagonal;
  for (const auto& [row, column, value] : entries) {
    if (row == column) diagonal.push_back(value);
  }
  EXPECT_NEAR(std::ranges::max(diagonal) / std::ranges::min(diagonal), 10, 2);
  const Threads threads(3);
  EXPECT_TRUE(same_bits(make_problem(host, "rough:15").to_triplets(), entries));
}

TEST_F(Problems, BadNamesAndSizesAreExplained) {
  EXPECT_THAT([&] { make_problem(context, "q2:8"); }, fails_with("'q2'", "laplace7, q1, rough, tets"));
  for (const char* name : {"q1", "q1:", "q1:0", "q1:-3", "q1:8x", "q1:1291", "q1:99999999999999999999"}) {
    EXPECT_THAT([&] { make_problem(context, name); }, fails_with("size from 1 to 1290")) << name;
  }
  if (host.available_memory() < Index{600} << 30) {
    EXPECT_THAT([&] { make_problem(context, "q1:1290"); }, fails_with<ResourceError>("out of memory"));
  }
}

TEST_F(Problems, ElasticityAndItsKinHaveTheirTextbookEntries) {
  const auto elastic = make_problem(context, "elasticity:5");
  constexpr Index centre = Index{3} * 62;
  EXPECT_NEAR(elastic.get(centre, centre), 12 * (1.5 + 4) * 8 / 9, 1e-13);  // 12 (lambda + 4 mu) 8 / 9
  for (const std::vector<double>& mode : with_problem_structure("elasticity:5").multigrid.near_null_space) {
    DenseVector<double> forces(context, 375);
    elastic.apply(forces, DenseVector<double>(context, mode));
    EXPECT_LT(forces.range(centre, 3).norm_max(), 1e-12);
    EXPECT_GT(forces.norm2(), 1);
  }
  EXPECT_NEAR(make_problem(context, "aniso:5").get(62, 62), 12 * 2.001 * 8 / 9, 1e-13);
  const auto jumps = make_problem(context, "jumps:7");
  EXPECT_NEAR(jumps.get(0, 0), 32, 1e-13);
  EXPECT_NEAR(jumps.get(2, 2), 32e6, 1e-7);
}

}  // namespace
}  // namespace lafem::test
