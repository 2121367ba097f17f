#include "global/ranks_fixture.hpp"

#include <lafem.h>

namespace lafem::test {
namespace {

template <class T>
class GlobalVectors : public OnRanks {};
TYPED_TEST_SUITE(GlobalVectors, AllFormats, FormatName);

TYPED_TEST(GlobalVectors, ReductionsSpanTheRanksInOneAllreduce) {
  using T = TypeParam;
  const Partition rows = this->uneven(1000);
  const auto u = random_entries<T>(1000, 1);
  auto v = random_entries<T>(1000, 2);
  v[700] = v[990] = T(-9);
  const auto x = this->share(rows, u);
  const auto y = this->share(rows, v);

  const Index before = this->comm.message_counts().allreduces;
  const auto [dot, squares] = x.dot_with_other_norm2sqr(y);
  EXPECT_EQ(this->comm.message_counts().allreduces - before, this->comm.size() > 1 ? 1 : 0);
  const Exact exact_dot = sum_over(1000, [&](Index i) { return Exact(u[i]).conj() * v[i]; });
  const Exact exact_squares = sum_over(1000, [&](Index i) { return Exact(v[i]).conj() * v[i]; });
  EXPECT_TRUE(is_within(dot, exact_dot, error_bound<Number<T>>(exact_dot, 1000)));
  EXPECT_TRUE(is_within(squares, exact_squares, error_bound<double>(exact_squares, 1000)));
  EXPECT_TRUE(is_within(y.norm2(), exact_squares.root(), error_bound<double>(exact_squares.root(), 1000)));
  EXPECT_EQ(y.max_abs().index, 700);
  EXPECT_TRUE(same_bits(this->whole(rows, y), v));
  EXPECT_TRUE(same_bits(rows.scatter(DenseVector<T>(this->host, v)).to_vector(), y.to_vector()));
}

using Vectors = OnRanks;

TEST_F(Vectors, OfTwoCallersOfWorldMix) {
  const DenseVector<double> x(Comm::world(backend).context(), std::vector{2.0});
  const DenseVector<double> y(Comm::world(backend).context(), std::vector{3.0});
  EXPECT_EQ(x.dot(y), 6 * comm.size());
}

TEST_F(Vectors, ExtremesAndNormsKeepTheirMeaning) {
  const Partition rows = uneven(10, 0);
  const auto x = share<double>(rows, {-1e200, -5, -2, -3, -2, -8, -9, -7, -4, -1e200});
  EXPECT_DOUBLE_EQ(x.norm2(), std::sqrt(2.0) * 1e200);
  EXPECT_EQ(std::pair(x.max().value, x.max().index), std::pair(-2.0, Index{2}));
  EXPECT_EQ(x.min().index, 0);
  EXPECT_EQ(share<double>(rows, {9, 9, 9, 9, 9, 9, 9, 9, not_a_number, not_a_number}).max().index, 8);
  EXPECT_EQ(DenseVector<float>(context, 0).max_abs().index, -1);
  EXPECT_EQ(DenseVector<float>(context, is_last() ? 3 : 0).max_abs().index, 0);
  if (comm.size() > 1) {
    EXPECT_THAT([&] { x.dot(x.clone(context.local())); }, fails_with("different contexts", "across ranks"));
  }
}

TEST_F(Vectors, RandomEntriesDoNotDependOnTheRanks) {
  DenseVector<double> serial(host, 100);
  serial.fill_random(5);
  const Partition rows = uneven(100);
  DenseVector<double> x(context, rows.size());
  x.fill_random(5);
  EXPECT_EQ(whole(rows, x), serial.to_vector());

  std::vector<Index> ids(rows.size());
  for (Index i = 0; i < rows.size(); ++i) ids[i] = (rows.first() + i) * 37 % 100;
  const auto shuffled = Partition::with_ids(context, ids);
  shuffled.fill_random(x, 5);
  EXPECT_EQ(whole(shuffled, x), serial.to_vector());
}

TEST_F(Vectors, BlockOperationsSpanTheRanks) {
  const Partition rows = uneven(300);
  MultiVector<Z> x(context, rows.size(), 3);
  for (int j = 0; j < 3; ++j) x.vector(j).copy(share(rows, random_entries<Z>(300, j)));
  EXPECT_EQ(x.orthonormalize().rank, 3);
  DenseMatrix<Z> g(context, 3, 3);
  const Index before = comm.message_counts().allreduces;
  x.dot(g, x);
  EXPECT_LE(comm.message_counts().allreduces - before, 1);
  for (int k = 0; k < 9; ++k) {
    const auto u = whole(rows, x.vector(k % 3));
    const auto v = whole(rows, x.vector(k / 3));
    const Exact dot = sum_over(300, [&](Index i) { return Exact(u[i]).conj() * v[i]; });
    EXPECT_TRUE(is_within(g.get(k % 3, k / 3), dot, error_bound<Z>(dot, 300)));
    EXPECT_TRUE(is_within(dot, k % 4 == 0 ? 1.0 : 0.0, 300 * double_roundoff));
  }
}

template <class T>
class GlobalMatrices : public OnRanks {};
TYPED_TEST_SUITE(GlobalMatrices, ArithmeticFormats, FormatName);

TYPED_TEST(GlobalMatrices, ProductsMatchTheOracle) {
  using T = TypeParam;
  std::mt19937 generator(3);
  Triplets<T> entries;
  Triplets<T> adjoint;
  for (const T value : random_entries<T>(900, 4)) {
    entries.push_back({Index(generator() % 90), Index(generator() % 70), value});
    adjoint.push_back({entries.back().column, entries.back().row, entry<T>(std::conj(Z(value)))});
  }
  const Partition rows = this->uneven(90);
  const Partition columns = this->uneven(70, 0);
  const auto a = this->spread(rows, columns, entries);
  const auto u = random_entries<T>(70, 1);
  const auto v = random_entries<T>(90, 2);

  const auto image = exact_product(90, entries, u);
  auto y = this->share(rows, v);
  a.apply(y, this->share(columns, u), 2.0, -1.0);
  EXPECT_TRUE(matches(this->whole(rows, y), 40, [&](Index i) { return Exact(2.0) * image[i] - v[i]; }));

  const auto back = exact_product(70, adjoint, v);
  auto x = this->share(columns, u);
  a.apply(x, this->share(rows, v), 2.0, 1.0, Op::conjugate_transpose);
  EXPECT_TRUE(matches(this->whole(columns, x), 40, [&](Index i) { return Exact(2.0) * back[i] + u[i]; }));

  MultiVector<T> many(this->context, columns.size(), 3);
  MultiVector<T> images(this->context, rows.size(), 3);
  many.vector(2).copy(this->share(columns, u));
  a.apply(images, many);
  EXPECT_TRUE(matches(this->whole(rows, images.vector(2)), 40, [&](Index i) { return image[i]; }));
  EXPECT_EQ(images.vector(1).norm2(), 0);

  const Exact squares = sum_over(90, [&](Index i) { return (v[i] - image[i]).conj() * (v[i] - image[i]); });
  EXPECT_TRUE(is_within(a.residual_norm2sqr(y, this->share(columns, u), this->share(rows, v)), squares,
                        error_bound<T>(squares, 100)));
}

using Matrices = OnRanks;

TEST_F(Matrices, TheHaloTravelsOnceInTheVectorsFormat) {
  const Partition rows = Partition::even(context, 12 * 12);
  const auto a = spread(rows, rows, grid_operator<float>(12));
  DenseVector<float> x(context, rows.size());
  DenseVector<float> y(context, rows.size());
  const MessageCounts before = comm.message_counts();
  a.apply(y, x);
  const int neighbours = int{comm.rank() > 0} + int{!is_last()};
  EXPECT_EQ(comm.message_counts().messages - before.messages, neighbours);
  EXPECT_EQ(comm.message_counts().bytes - before.bytes, neighbours * 12 * 4);
  EXPECT_EQ(comm.message_counts().allreduces, before.allreduces);
  EXPECT_EQ(a.diagonal().sum(), 4 * 144);
}

TEST_F(Matrices, BuiltInProblemsAndPartitionedOnesAreTheSerialMatrix) {
  for (const char* name : {"rough:7", "tets:6", "elasticity:3", "laplace7:1"}) {
    const auto serial = make_problem(host, name);
    for (const auto& a : {make_global_problem(context, name).gather(),
                          GlobalMatrix<double>::distribute(context, serial).gather()}) {
      if (comm.rank() == 0) {
        EXPECT_EQ(dense_entries(a), dense_entries(serial)) << name;
      }
    }
  }
  const auto shuffled = GlobalMatrix<double>::distribute(context, make_problem(host, "tets:20"));
  const Index before = comm.message_counts().bytes;
  shuffled.row_sums();
  EXPECT_LT(comm.message_counts().bytes - before, 3 * 20 * 20 * 8);  // a few planes of the cube
  EXPECT_LE(shuffled.rows(), 1.05 * 8000 / comm.size());
}

TEST_F(Matrices, OneRanksMistakeIsThrownOnAll) {
  const Partition rows = Partition::even(context, 8);
  const Triplets<double> entries{{0, is_last() ? Index{1} << 40 : 0, 1}};
  EXPECT_THAT([&] { GlobalMatrix<double>::from_triplets(rows, rows, entries); },
              fails_with("(0, 1099511627776)", "8 x 8"));
  EXPECT_THAT([&] { Partition(context, is_last() ? -1 : 1); }, fails_with("cannot own -1"));
  EXPECT_THAT([&] { Gate(context, is_last() ? std::vector{4, 4} : std::vector{4}); },
              fails_with("both have the id 4"));
  EXPECT_THAT(
      [&] { comm.together([&] { DenseVector<double>(context, is_last() ? Index{1} << 50 : 1).norm2(); }); },
      fails_with<ResourceError>("memory"));
  EXPECT_EQ(comm.sum(1), comm.size());
}

TEST_F(Matrices, ACheckpointOpensOnAnyNumberOfRanks) {
  const TemporaryFolder folder;  // only the first rank's is used
  const auto a = make_global_problem(context, "tets:6");
  const auto entries = random_entries<double>(216, 1);
  GlobalCheckpointWriter writer(comm, folder / "state.lafem");
  writer.add("A", a);
  writer.add("u", share(a.row_partition(), entries), a.row_partition());
  writer.add("time", 0.25);
  writer.commit();
  if (comm.rank() == 0) {
    EXPECT_EQ(CheckpointReader(folder / "state.lafem").read<DenseVector<double>>(host, "u").to_vector(),
              entries);
  }

  MPI_Comm fewer = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, comm.rank() < 2 ? 0 : MPI_UNDEFINED, 0, &fewer);
  if (fewer == MPI_COMM_NULL) return;
  const GlobalCheckpointReader reader(Comm(fewer, backend), folder / "state.lafem");
  MPI_Comm_free(&fewer);
  const auto restored = reader.matrix<double>("A");
  const Partition& rows = restored.row_partition();
  DenseVector<double> y(rows.context(), rows.size());
  restored.apply(y, reader.vector<double>("u", rows));
  const auto image = exact_product(216, make_problem(host, "tets:6").to_triplets(), entries);
  EXPECT_TRUE(matches(y.to_vector(), 20, [&](Index i) { return image[rows.id(i)]; }));
  EXPECT_EQ(reader.number("time"), 0.25);
  EXPECT_THAT([&] { reader.number("none"); }, fails_with<FileError>("none"));
}

TEST_F(Matrices, TheCInterfaceTakesAFortranHandle) {
  lafem_context* handle = nullptr;
  ASSERT_EQ(lafem_context_create_mpi(&handle, MPI_Comm_c2f(MPI_COMM_WORLD), static_cast<int>(backend)),
            LAFEM_SUCCESS);
  // Each rank has one row of I + ones, counted from 1.
  std::vector<int64_t> columns(comm.size());
  std::iota(columns.begin(), columns.end(), 1);
  std::vector<double> values(comm.size(), 1);
  values[comm.rank()] = 2;
  const int64_t offsets[] = {1, 1 + comm.size()};
  lafem_global_csr* a = nullptr;
  lafem_solver* solver = nullptr;
  lafem_vector* x = nullptr;
  lafem_vector* b = nullptr;
  double norm = 0;
  EXPECT_EQ(lafem_global_csr_create(&a, handle, LAFEM_DOUBLE, 1, offsets, columns.data(), values.data(), 1) +
                lafem_vector_create(&x, handle, LAFEM_DOUBLE, 1) +
                lafem_vector_create(&b, handle, LAFEM_DOUBLE, 1) + lafem_fill(b, {1.0 + comm.size(), 0}) +
                lafem_solver_create_global(&solver, a, nullptr) +
                lafem_solver_solve(solver, x, b, nullptr, nullptr) + lafem_norm2(&norm, x),
            LAFEM_SUCCESS)
      << lafem_last_error();
  EXPECT_NEAR(norm, std::sqrt(comm.size()), 1e-7);
  lafem_solver_destroy(solver);
  lafem_global_csr_destroy(a);
  lafem_vector_destroy(x);
  lafem_vector_destroy(b);
  lafem_context_destroy(handle);
}

}  // namespace
}  // namespace lafem::test
