// Saddle points, edge elements and eigenvalues on several ranks, through the C interface.
#include "global/ranks_fixture.hpp"
#include "support/coupled.hpp"

#include <lafem.h>

namespace lafem::test {
namespace {

using testing::HasSubstr;

class CCoupled : public OnRanks {
 protected:
  void SetUp() override {
    OnRanks::SetUp();
    if (IsSkipped()) return;
    all = made(lafem_context_destroy, lafem_context_create_mpi, MPI_Comm_c2f(MPI_COMM_WORLD), int(backend));
    options = made(lafem_options_destroy, lafem_options_create);
  }

  static void check(int status) {
    if (status != LAFEM_SUCCESS) throw std::runtime_error(lafem_last_error());
  }

  /// The handle lives until the test ends.
  template <class Handle, class Create, class... Arguments>
  Handle* made(void (*destroy)(Handle*), Create create, Arguments... arguments) {
    Handle* handle = nullptr;
    check(create(&handle, arguments...));
    handles_.emplace_back(handle, destroy);
    return handle;
  }

  lafem_global_csr* matrix(const Partition& rows, const Partition& columns, Triplets<double> entries) {
    std::erase_if(entries, [&](const auto& entry) {
      return entry.row < rows.first() || entry.row >= rows.first() + rows.size();
    });
    std::ranges::sort(entries, {}, &Triplet<double>::row);
    std::vector<std::int64_t> offsets(rows.size() + 1);
    std::vector<std::int64_t> indices;
    std::vector<double> values;
    for (const auto& [row, column, value] : entries) {
      ++offsets[row - rows.first() + 1];
      indices.push_back(column);
      values.push_back(value);
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    return made(lafem_global_csr_destroy, lafem_global_csr_create_rectangular, all, LAFEM_DOUBLE, rows.size(),
                columns.size(), offsets.data(), indices.data(), values.data(), 0);
  }

  /// Solves with the options, checks the residual against the oracle, and returns the iterations.
  std::int64_t solve_and_check(const Partition& rows, const Triplets<double>& entries) {
    const Index n = rows.global_size();
    const std::vector<double> load = random_entries<double>(n, 1);
    lafem_vector* x = made(lafem_vector_destroy, lafem_vector_create, all, LAFEM_DOUBLE, rows.size());
    lafem_vector* b = made(lafem_vector_destroy, lafem_vector_create, all, LAFEM_DOUBLE, rows.size());
    check(lafem_vector_upload(b, own_part(rows, load).data()));
    lafem_operator* a =
        made(lafem_operator_destroy, lafem_operator_from_global_csr, matrix(rows, rows, entries));
    std::int64_t iterations = 0;
    check(lafem_solver_solve(made(lafem_solver_destroy, lafem_solver_create_operator, a, options), x, b,
                             &iterations, nullptr));
    std::vector<double> own(rows.size());
    check(lafem_vector_download(own.data(), x));
    EXPECT_LE(exact_residual(SparseMatrixCSR<double>::from_triplets(host, n, n, entries),
                             DenseVector<double>(host, whole(rows, DenseVector<double>(context, own))),
                             DenseVector<double>(host, load)),
              SolveOptions{}.tolerance);
    return iterations;
  }

  lafem_context* all = nullptr;
  lafem_options* options = nullptr;

 private:
  std::vector<std::shared_ptr<void>> handles_;
};

TEST_F(CCoupled, TheSchurMatrixIsUsed) {
  const StaggeredFlow flow{24};
  const Partition rows = uneven(flow.rows());
  const std::vector<int> fields = own_part(rows, flow.fields());
  const Partition cells(context, std::ranges::count(fields, 1));
  check(lafem_options_set_fields(options, fields.data(), rows.size()));
  const auto iterations_with = [&](auto weight) {
    Triplets<double> mass;
    for (Index k = 0; k < flow.n * flow.n; ++k) mass.push_back({k, k, weight(k) / double(flow.n * flow.n)});
    check(lafem_options_set_schur_matrix_global(options, matrix(cells, cells, mass)));
    const std::int64_t iterations = solve_and_check(rows, flow.entries());
    EXPECT_THAT(lafem_last_solve(), HasSubstr("fieldsplit"));
    return iterations;
  };
  const std::int64_t with_mass = iterations_with([](Index /*cell*/) { return 1.0; });
  EXPECT_LT(with_mass, iterations_with([](Index cell) { return 1.0 + double(cell % 7); }));
}

TEST_F(CCoupled, TheGradientIsRectangular) {
  const EdgeGrid grid(10);
  const Partition rows = uneven(grid.rows);
  const Partition vertices = uneven(grid.vertices, 0);
  check(lafem_options_set_gradient_global(options, matrix(rows, vertices, grid.gradient),
                                          grid.coordinates.values.data() + 3 * vertices.first(), 3));
  EXPECT_LE(solve_and_check(rows, grid.matrix(1.0, 1e-3)), 35);
  EXPECT_THAT(lafem_last_solve(), HasSubstr("auxiliary"));
}

TEST_F(CCoupled, EigenvaluesAreTheKnownOnes) {
  const Partition rows = uneven(900);
  Triplets<double> mass;
  for (Index i = 0; i < 900; ++i) mass.push_back({i, i, 2});
  lafem_matrix* x = made(lafem_matrix_destroy, lafem_matrix_create, all, LAFEM_DOUBLE, rows.size(), 3);
  std::array<double, 3> values{};
  check(lafem_eigenpairs_global(values.data(), x, nullptr, matrix(rows, rows, grid_operator<double>(30)),
                                matrix(rows, rows, mass), nullptr, nullptr));
  const std::vector<double> exact = grid_eigenvalues(30);
  for (int j = 0; j < 3; ++j) EXPECT_NEAR(2 * values[j], exact[j], 1e-8 * exact[j]);
}

}  // namespace
}  // namespace lafem::test
