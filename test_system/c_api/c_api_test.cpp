// What the C and Fortran examples leave out: every vector operation, and the failures.
#include "support/oracle.hpp"

#include <lafem.h>

namespace lafem::test {
namespace {

using testing::HasSubstr;
constexpr lafem_number one{1, 0};
constexpr lafem_number two{2, 0};

class CInterface : public OnBackend {
 protected:
  void SetUp() override {
    OnBackend::SetUp();
    if (IsSkipped()) return;
    ASSERT_EQ(lafem_context_create(&handle, int(backend), -1), LAFEM_SUCCESS);
  }

  void TearDown() override {
    lafem_context_destroy(handle);  // before its vectors
    for (lafem_vector* x : vectors) lafem_vector_destroy(x);
  }

  lafem_vector* make(std::array<double, 2> entries, int format = LAFEM_DOUBLE) {
    lafem_vector*& x = vectors.emplace_back();
    EXPECT_EQ(lafem_vector_create(&x, handle, format, 2), LAFEM_SUCCESS);
    EXPECT_EQ(
        format == LAFEM_DOUBLE ? lafem_vector_upload(x, entries.data()) : lafem_fill(x, {entries[0], 0}),
        LAFEM_SUCCESS);
    return x;
  }

  static std::array<double, 2> read(const lafem_vector* x) {
    std::array<double, 2> entries{};
    EXPECT_EQ(lafem_vector_download(entries.data(), x), LAFEM_SUCCESS);
    return entries;
  }

  lafem_context* handle = nullptr;
  std::vector<lafem_vector*> vectors;
};

TEST_F(CInterface, VectorOperations) {
  lafem_vector* x = make({3, -4});
  lafem_vector* y = make({1, 2});
  lafem_vector* z = make({0, 0});
  const auto leaves = [&](int status, const lafem_vector* where, double a, double b) {
    return status == LAFEM_SUCCESS && read(where) == std::array{a, b};
  };
  EXPECT_TRUE(leaves(lafem_scale(z, make({5}, LAFEM_HALF), two), z, 10, 10));
  EXPECT_TRUE(leaves(lafem_axpby(z, x, one, two), z, 23, 16));
  EXPECT_TRUE(leaves(lafem_axpbypcz(z, x, y, two, one, one), z, 30, 10));
  EXPECT_TRUE(leaves(lafem_component_product(z, x, y), z, 3, -8));
  EXPECT_TRUE(leaves(lafem_component_inverse(z, y, two), z, 2, 1));
  EXPECT_TRUE(leaves(lafem_two_axpys_then_axpy(z, x, y, x, one, two), z, 7, 1));  // y = (-5, 10)
  EXPECT_TRUE(leaves(lafem_axpy_then_axpby(z, y, x, one, two, one), y, 1, 2));
  EXPECT_TRUE(leaves(lafem_copy(z, x), z, 3, -4));

  lafem_number number{};
  double real = 0;
  std::int64_t index = 0;
  EXPECT_TRUE(lafem_sum(&number, x) == 0 && number.re == -1);
  EXPECT_TRUE(lafem_norm1(&real, x) == 0 && real == 7);
  EXPECT_TRUE(lafem_norm2sqr(&real, x) == 0 && real == 25);
  EXPECT_TRUE(lafem_min(&real, &index, x) == 0 && real == -4 && index == 1);
  EXPECT_TRUE(lafem_max(&real, &index, x) == 0 && real == 3 && index == 0);
  EXPECT_TRUE(lafem_max_abs(&real, &index, x) == 0 && real == 4 && index == 1);
  EXPECT_TRUE(lafem_triple_dot(&number, y, x, x) == 0 && number.re == 41);
  EXPECT_TRUE(lafem_dot_with_own_norm2sqr(&number, &real, y, x) == 0 && number.re == -5 && real == 5);
  EXPECT_TRUE(lafem_axpby_norm2sqr(&real, z, y, two, one) == 0 && real == 25);      // z = (5, 0)
  EXPECT_TRUE(lafem_axpby_dot(&number, z, y, x, two, one) == 0 && number.re == 5);  // z = (7, 4)
  EXPECT_TRUE(lafem_two_axpys_then_axpy_dot(&number, &real, z, x, y, x, x, two, one) == 0 &&
              number.re == -30 && real == 40);
}

TEST_F(CInterface, SolversTakeFunctionsFiltersAndManyRightHandSides) {
  lafem_csr* a = nullptr;
  ASSERT_EQ(lafem_csr_create(&a, handle, LAFEM_DOUBLE, 2, 2, std::array<std::int64_t, 3>{0, 2, 4}.data(),
                             std::array{0, 1, 0, 1}.data(), std::array{2.0, -1.0, -1.0, 2.0}.data(), 0),
            LAFEM_SUCCESS);
  const lafem_apply multiply = [](lafem_vector* y, const lafem_vector* x, void* matrix) {
    return lafem_csr_apply(y, static_cast<lafem_csr*>(matrix), x, one, {0, 0});
  };
  const lafem_progress count = [](std::int64_t iteration, double /*estimate*/, void* last) {
    *static_cast<std::int64_t*>(last) = iteration;
    return 0;
  };
  std::int64_t seen = 0;
  lafem_options* options = nullptr;
  lafem_solver* solver = nullptr;
  lafem_vector* x = make({0, 0});
  ASSERT_EQ(lafem_options_create(&options), LAFEM_SUCCESS);
  EXPECT_EQ(lafem_options_set(options, "solver", "minres"), LAFEM_SUCCESS);
  EXPECT_EQ(lafem_options_set_progress(options, count, &seen), LAFEM_SUCCESS);
  EXPECT_EQ(lafem_options_set_preconditioner(options, handle, LAFEM_DOUBLE, 2, multiply, a), LAFEM_SUCCESS);
  EXPECT_EQ(lafem_options_add_unit_filter(options, handle, 2, std::array<std::int64_t, 1>{1}.data(),
                                          std::array{6.0}.data(), 1, 1),
            LAFEM_SUCCESS);
  ASSERT_EQ(lafem_solver_create_matrix_free(&solver, handle, LAFEM_DOUBLE, 2, multiply, a, options),
            LAFEM_SUCCESS);
  EXPECT_EQ(lafem_solver_solve(solver, x, make({9, 2}), nullptr, nullptr), LAFEM_SUCCESS);
  EXPECT_THAT(read(x), testing::ElementsAre(6, testing::DoubleNear(4, 1e-14)));
  EXPECT_STREQ(lafem_last_solve(), "converged: minres with preconditioner user, double precision");
  std::int64_t length = 0;
  EXPECT_LT(lafem_last_history(&length)[1], 1e-8);
  EXPECT_EQ(std::pair(seen, length), std::pair(1L, 2L));
  lafem_solver_destroy(solver);
  lafem_options_destroy(options);

  lafem_matrix* unknowns = nullptr;
  lafem_matrix* loads = nullptr;
  std::array<double, 4> entries{3, 0, 0, 6};
  ASSERT_EQ(lafem_options_create(&options), LAFEM_SUCCESS);
  EXPECT_EQ(lafem_options_set_coordinates(options, handle, entries.data(), 1, 2), LAFEM_SUCCESS);
  EXPECT_EQ(lafem_options_add_level(options, a, nullptr), LAFEM_SUCCESS);
  ASSERT_EQ(lafem_solver_create(&solver, a, options), LAFEM_SUCCESS);
  ASSERT_EQ(lafem_matrix_create(&unknowns, handle, LAFEM_DOUBLE, 2, 2) |
                lafem_matrix_create(&loads, handle, LAFEM_DOUBLE, 2, 2) |
                lafem_matrix_upload(loads, entries.data(), 2),
            LAFEM_SUCCESS);
  EXPECT_EQ(lafem_solver_solve_many(solver, unknowns, loads, nullptr, nullptr) |
                lafem_matrix_download(entries.data(), 2, unknowns),
            LAFEM_SUCCESS);
  EXPECT_THAT(entries, testing::Pointwise(testing::DoubleNear(1e-7), std::array{2.0, 1.0, 2.0, 4.0}));
  lafem_matrix_destroy(unknowns);
  lafem_matrix_destroy(loads);
  lafem_solver_destroy(solver);
  lafem_options_destroy(options);
  lafem_csr_destroy(a);
}

TEST_F(CInterface, ViewsShareMemory) {
  lafem_vector* x = make({3, 4});
  void* entries = nullptr;
  void* stream = x;
  ASSERT_EQ(lafem_vector_data(&entries, x) | lafem_context_stream(&stream, handle), LAFEM_SUCCESS);
  EXPECT_EQ(stream, Context(backend).stream());
  ASSERT_EQ(lafem_vector_view(&vectors.emplace_back(), handle, LAFEM_DOUBLE, entries, 2), LAFEM_SUCCESS);
  lafem_vector* view = vectors.back();
  ASSERT_EQ(lafem_vector_range(&vectors.emplace_back(), view, 1, 1), LAFEM_SUCCESS);
  EXPECT_EQ(lafem_fill(vectors.back(), two), LAFEM_SUCCESS);
  lafem_number dot{};
  EXPECT_TRUE(lafem_dot(&dot, x, view) == 0 && dot.re == 13);

  lafem_matrix* row = nullptr;
  std::array<double, 2> copy{};
  ASSERT_EQ(lafem_matrix_view(&row, handle, LAFEM_DOUBLE, entries, 1, 2, 1), LAFEM_SUCCESS);
  EXPECT_TRUE(lafem_matrix_download(copy.data(), 1, row) == 0 && copy == (std::array{3.0, 2.0}));
  lafem_matrix_destroy(row);
  EXPECT_EQ(lafem_vector_data(&entries, make({1}, LAFEM_FIXED16)), LAFEM_BAD_ARGUMENT);
}

TEST_F(CInterface, SolversRefreshStopAndKeepConstraints) {
  lafem_csr* a = nullptr;
  ASSERT_EQ(lafem_csr_create(&a, handle, LAFEM_DOUBLE, 2, 2, std::array<std::int64_t, 3>{0, 2, 4}.data(),
                             std::array{0, 1, 0, 1}.data(), std::array{1.0, -1.0, -1.0, 1.0}.data(), 0),
            LAFEM_SUCCESS);
  const auto is_near = [](double first, double second) {
    return testing::Pointwise(testing::DoubleNear(1e-7), std::array{first, second});
  };
  lafem_options* options = nullptr;
  lafem_solver* solver = nullptr;
  lafem_vector* x = make({0, 0});
  lafem_vector* b = make({2, -2});
  ASSERT_EQ(lafem_options_create(&options), LAFEM_SUCCESS);
  EXPECT_EQ(lafem_options_add_mean_filter(options, make({1, 1}), make({1, 1}), 5), LAFEM_SUCCESS);
  EXPECT_EQ(lafem_options_add_near_null_vector(options, std::array{1.0, 1.0}.data(), 2), LAFEM_SUCCESS);
  ASSERT_EQ(lafem_solver_create(&solver, a, options), LAFEM_SUCCESS);
  EXPECT_EQ(lafem_solver_solve(solver, x, b, nullptr, nullptr), LAFEM_SUCCESS);
  EXPECT_THAT(read(x), is_near(6, 4));
  EXPECT_EQ(lafem_csr_set_values(a, std::array{2.0, -2.0, -2.0, 2.0}.data()), LAFEM_SUCCESS);
  EXPECT_EQ(lafem_solver_refresh(solver, a) | lafem_solver_set_limits(solver, 1e-8, 0), LAFEM_SUCCESS);
  EXPECT_EQ(lafem_solver_solve(solver, x, b, nullptr, nullptr), LAFEM_NOT_CONVERGED);
  EXPECT_EQ(lafem_solver_set_limits(solver, 1e-8, 9), LAFEM_SUCCESS);
  EXPECT_EQ(lafem_solver_solve(solver, x, b, nullptr, nullptr), LAFEM_SUCCESS);
  EXPECT_THAT(read(x), is_near(5.5, 4.5));
  lafem_solver_destroy(solver);
  lafem_options_destroy(options);

  ASSERT_EQ(lafem_options_create(&options), LAFEM_SUCCESS);
  EXPECT_EQ(lafem_options_add_slip_filter(options, handle, 2, 2, std::array<std::int64_t, 1>{1}.data(),
                                          std::array{0.0, 3.0}.data(), 1, 1),
            LAFEM_SUCCESS);
  EXPECT_EQ(lafem_solve(a, x, b, options, nullptr, nullptr), LAFEM_SUCCESS);
  EXPECT_THAT(read(x), is_near(1, 0));
  EXPECT_EQ(lafem_last_solved(), 1);
  EXPECT_LE(lafem_last_backward_error(), 1e-8);
  EXPECT_EQ(lafem_options_set_progress(
                options, [](std::int64_t, double, void*) { return 7; }, nullptr),
            LAFEM_SUCCESS);
  EXPECT_EQ(lafem_solve(a, make({0, 0}), b, options, nullptr, nullptr), LAFEM_BAD_ARGUMENT);
  EXPECT_THAT(lafem_last_error(), HasSubstr("the progress function returned 7"));
  EXPECT_EQ(lafem_options_set_setup_progress(
                options, [](const char*, void*) { return 8; }, nullptr),
            LAFEM_SUCCESS);
  EXPECT_EQ(lafem_solve(a, x, b, options, nullptr, nullptr), LAFEM_BAD_ARGUMENT);
  EXPECT_THAT(lafem_last_error(), HasSubstr("the progress function returned 8"));
  lafem_options_destroy(options);
  lafem_csr_destroy(a);
}

TEST_F(CInterface, FailuresBecomeStatusesWithAText) {
  const auto refused = [](int status, int expected, const char* words) {
    EXPECT_EQ(status, expected) << words;
    EXPECT_THAT(lafem_last_error(), HasSubstr(words));
  };
  lafem_vector* x = make({1, 2});
  lafem_vector* untouched = nullptr;
  lafem_csr* a = nullptr;
  lafem_context* gpu = nullptr;
  refused(lafem_axpy(make({1}, LAFEM_FIXED16), x, one), LAFEM_BAD_ARGUMENT, "double, Fixed16");
  refused(lafem_component_product(x, x, make({1}, LAFEM_FLOAT)), LAFEM_BAD_ARGUMENT, "double, float");
  refused(lafem_axpy(x, x, {0, 1}), LAFEM_BAD_ARGUMENT, "imaginary part");
  refused(lafem_axpy(x, nullptr, one), LAFEM_BAD_ARGUMENT, "null");
  refused(lafem_axpby_norm2sqr(nullptr, x, x, two, two), LAFEM_BAD_ARGUMENT, "null");
  refused(lafem_vector_create(&untouched, handle, 99, 1), LAFEM_BAD_ARGUMENT, "99 is not a value of format");
  refused(lafem_vector_create(&untouched, handle, LAFEM_DOUBLE, Index{1} << 50), LAFEM_OUT_OF_RESOURCES,
          "memory");
  refused(lafem_csr_read(&a, handle, LAFEM_DOUBLE, "no such file.mtx"), LAFEM_BAD_FILE, "no such file.mtx");
  refused(lafem_csr_read(&a, handle, LAFEM_HALF, "a.mtx"), LAFEM_BAD_ARGUMENT, "format Half");
  refused(lafem_context_create(&gpu, LAFEM_CUDA, 4096), LAFEM_DEVICE_FAILURE, "");
  EXPECT_EQ(untouched, nullptr);
  EXPECT_EQ(read(x), (std::array{1.0, 2.0}));

  ASSERT_EQ(lafem_csr_create(&a, handle, LAFEM_DOUBLE, 2, 2, std::array<std::int64_t, 3>{0, 1, 1}.data(),
                             std::array{0}.data(), std::array{1.0}.data(), 0),
            LAFEM_SUCCESS);
  refused(lafem_solve(a, make({0, 0}), x, nullptr, nullptr, nullptr), LAFEM_NOT_CONVERGED, "row 1");
  lafem_csr_destroy(a);
}

TEST_F(CInterface, FieldsGradientsAndEigenpairs) {
  const std::int64_t offsets[] = {0, 2, 4};
  const std::int32_t columns[] = {0, 1, 0, 1};
  const auto csr = [&](std::array<double, 4> values) {
    lafem_csr* a = nullptr;
    EXPECT_EQ(lafem_csr_create(&a, handle, LAFEM_DOUBLE, 2, 2, offsets, columns, values.data(), 0),
              LAFEM_SUCCESS);
    return std::unique_ptr<lafem_csr, void (*)(lafem_csr*)>(a, lafem_csr_destroy);
  };
  const auto solves = [&](const lafem_csr* a, const auto& describe, const char* used) {
    lafem_options* options = nullptr;
    lafem_options_create(&options);
    EXPECT_EQ(describe(options), LAFEM_SUCCESS);
    lafem_vector* x = make({0, 0});
    EXPECT_EQ(lafem_solve(a, x, make({3, 1}), options, nullptr, nullptr), LAFEM_SUCCESS);
    EXPECT_THAT(lafem_last_solve(), HasSubstr(used));
    lafem_options_destroy(options);
    return read(x);
  };
  const std::int32_t fields[] = {0, 1};
  const auto with_fields = [&](lafem_options* options) {
    return lafem_options_set_fields(options, fields, 2);
  };
  EXPECT_NEAR(solves(csr({2, 1, 1, 0}).get(), with_fields, "fieldsplit")[1], 1, 1e-7);
  const auto with_too_large_schur_matrix = [&] {
    lafem_options* options = nullptr;
    EXPECT_FALSE(lafem_options_create(&options) || with_fields(options) ||
                 lafem_options_set_schur_matrix(options, csr({1, 0, 0, 1}).get()));
    const int status =
        lafem_solve(csr({2, 1, 1, 0}).get(), make({0, 0}), make({3, 1}), options, nullptr, nullptr);
    lafem_options_destroy(options);
    return status;
  };
  EXPECT_EQ(with_too_large_schur_matrix(), LAFEM_BAD_ARGUMENT);
  EXPECT_THAT(lafem_last_error(), HasSubstr("schur_matrix"));
  const auto k = csr({2, -1, -1, 2});
  const double points[] = {0, 0, 1, 1};
  const auto with_edges = [&](lafem_options* options) {
    return lafem_options_set_gradient(options, csr({-1, 1, 1, -1}).get(), points, 2);
  };
  EXPECT_NEAR(solves(k.get(), with_edges, "auxiliary")[0], 7. / 3, 1e-7);

  lafem_matrix* x = nullptr;
  ASSERT_EQ(lafem_matrix_create(&x, handle, LAFEM_DOUBLE, 2, 2), LAFEM_SUCCESS);
  std::array<double, 2> values{};
  EXPECT_EQ(lafem_eigenpairs(values.data(), x, nullptr, k.get(), csr({2, 0, 0, 2}).get(), nullptr, nullptr),
            LAFEM_SUCCESS);
  EXPECT_THAT(values, testing::Pointwise(testing::DoubleNear(1e-14), {0.5, 1.5}));
  EXPECT_EQ(lafem_eigenpairs(values.data(), x, nullptr, k.get(), csr({1, 2, 2, 1}).get(), nullptr, nullptr),
            LAFEM_BAD_ARGUMENT);
  const double entries[] = {2, -1, -1, 2};
  lafem_matrix_upload(x, entries, 2);
  EXPECT_EQ(lafem_dense_eigenpairs(values.data(), x, x, nullptr), LAFEM_SUCCESS);
  EXPECT_THAT(values, testing::Pointwise(testing::DoubleNear(1e-14), {1.0, 3.0}));
  lafem_matrix_destroy(x);
}

}  // namespace
}  // namespace lafem::test
