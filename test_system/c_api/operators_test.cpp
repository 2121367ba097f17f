// The C interface's views, block operations, operators and parts.
#include "support/solving.hpp"

#include <lafem.h>

namespace lafem::test {
namespace {

using testing::HasSubstr;
using Numbers = std::vector<double>;

/// Handles are kept until the test ends.
class COperators : public OnBackend {
 protected:
  void SetUp() override {
    OnBackend::SetUp();
    if (!IsSkipped()) handle = make(lafem_context_destroy, lafem_context_create, int(backend), -1);
  }

  template <class Handle, class... Parameter, class... Given>
  Handle* make(void (*destroy)(Handle*), int (*create)(Handle**, Parameter...), Given... given) {
    Handle* made = nullptr;
    EXPECT_EQ(create(&made, given...), LAFEM_SUCCESS) << lafem_last_error();
    kept.emplace_back(made, destroy);
    return made;
  }

  template <class Create, class... Given>
  lafem_operator* op(Create create, Given... given) {
    return make(lafem_operator_destroy, create, given...);
  }

  lafem_vector* vector(const Numbers& entries) {
    lafem_vector* const x =
        make(lafem_vector_destroy, lafem_vector_create, handle, LAFEM_DOUBLE, std::ssize(entries));
    lafem_vector_upload(x, entries.data());
    return x;
  }

  static Numbers read(const lafem_vector* x) {
    std::int64_t size = 0;
    lafem_vector_size(&size, x);
    Numbers entries(size);
    lafem_vector_download(entries.data(), x);
    return entries;
  }

  Numbers image(const lafem_operator* a, const Numbers& x, int transposition = LAFEM_OP_NONE) {
    lafem_vector* const y = vector(x);
    EXPECT_EQ(lafem_operator_apply(y, a, vector(x), transposition, {1, 0}, {0, 0}), LAFEM_SUCCESS)
        << lafem_last_error();
    return read(y);
  }

  /// [4 1; 2 8], with the diagonal first in each row, as deal.II has it.
  lafem_csr* matrix() {
    return make(lafem_csr_destroy, lafem_csr_create, handle, LAFEM_DOUBLE, 2, 2, offsets, columns,
                Numbers{4, 1, 8, 2}.data(), 1);
  }

  lafem_options* options_with(const char* preconditioner) {
    lafem_options* const options = make(lafem_options_destroy, lafem_options_create);
    lafem_options_set(options, "precond", preconditioner);
    return options;
  }

  static constexpr std::int64_t offsets[] = {1, 3, 5};
  static constexpr std::int32_t columns[] = {1, 2, 2, 1};
  std::vector<std::shared_ptr<void>> kept;
  lafem_context* handle = nullptr;
};

TEST_F(COperators, NewEntriesComeInTheCallersOrder) {
  lafem_csr* const a = matrix();
  const lafem_operator* const same = op(lafem_operator_from_csr, a);
  ASSERT_EQ(lafem_csr_set_entries(a, offsets, columns, Numbers{5, 1, 7, 3}.data(), 1), LAFEM_SUCCESS);
  EXPECT_EQ(image(same, {1, 10}), (Numbers{15, 73}));
  const std::int32_t from_zero[] = {1, 2, 2, 0};
  EXPECT_EQ(lafem_csr_set_entries(a, offsets, from_zero, Numbers(4).data(), 1), LAFEM_BAD_ARGUMENT);
  EXPECT_STREQ(lafem_last_error(), "the index 0 at place 4 is outside 1 to 2");
}

TEST_F(COperators, AViewOnTheCallersStreamSeesItsArrays) {
  if (backend == Backend::cuda)
    handle = make(lafem_context_destroy, lafem_context_create_on_stream, context.stream(), -1);
  auto own = SparseMatrixCSR<double>::from_triplets(context, 2, 2, chain<double>(2));
  const lafem_csr* const view =
      make(lafem_csr_destroy, lafem_csr_view, handle, LAFEM_DOUBLE, 2, 2, own.row_offsets().data(),
           own.row_offsets().entry_bytes(), own.column_indices(), own.values().data());
  own.values().scale(own.values(), 2);
  EXPECT_EQ(image(op(lafem_operator_from_csr, view), {1, 10}), (Numbers{-16, 38}));
  kept.clear();  // before the stream
}

TEST_F(COperators, Combinations) {
  lafem_operator* const a = op(lafem_operator_from_csr, matrix());
  lafem_operator* const jacobi = op(lafem_preconditioner_create, a, options_with("jacobi"));
  const lafem_apply twice = [](lafem_vector* y, const lafem_vector* x, void* /*data*/) {
    return lafem_scale(y, x, {2, 0});
  };
  lafem_operator* const function = op(lafem_operator_from_function, handle, LAFEM_DOUBLE, 2, twice, nullptr);
  EXPECT_EQ(image(op(lafem_operator_adjoint, a), {1, 10}), (Numbers{24, 81}));
  EXPECT_EQ(image(a, {1, 10}, LAFEM_OP_TRANSPOSE), (Numbers{24, 81}));
  EXPECT_EQ(image(op(lafem_operator_sum, a, function, lafem_number{2, 0}, lafem_number{-1, 0}), {1, 10}),
            (Numbers{26, 144}));
  EXPECT_EQ(image(op(lafem_operator_product, jacobi, a), {1, 10}), (Numbers{3.5, 10.25}));
  lafem_operator* const steps[] = {jacobi, jacobi};
  EXPECT_EQ(image(op(lafem_preconditioner_in_turn, a, steps, 2), {4, 8}), (Numbers{0.75, 0.75}));

  lafem_operator* const grid[] = {a, nullptr, function, a};
  const lafem_operator* const blocks = op(lafem_operator_blocks, grid, 2);
  EXPECT_EQ(image(blocks, {1, 0, 0, 1}), (Numbers{4, 2, 3, 8}));
  EXPECT_EQ(image(op(lafem_preconditioner_block_triangular, blocks, LAFEM_LOWER, steps, 2), {4, 8, 6, 2}),
            (Numbers{1, 1, 1, 0}));

  ASSERT_EQ(lafem_preconditioner_refresh(
                jacobi, op(lafem_operator_sum, a, nullptr, lafem_number{2, 0}, lafem_number{})),
            LAFEM_SUCCESS);
  EXPECT_EQ(image(jacobi, {8, 32}), (Numbers{1, 2}));
  EXPECT_EQ(lafem_preconditioner_refresh(a, a), LAFEM_BAD_ARGUMENT);
}

TEST_F(COperators, SolversTakeOperators) {
  if (!has_direct_solver()) GTEST_SKIP() << "lafem was built without a direct solver";
  lafem_operator* const a = op(lafem_operator_from_csr, matrix());
  lafem_options* const own = options_with("auto");
  lafem_options* const separate = options_with("direct");
  lafem_options_set_preconditioner_operator(own, op(lafem_preconditioner_create, a, nullptr));
  lafem_options_set_preconditioner_matrix(separate, a);
  for (const auto& [options, used] : {std::pair{own, "user"}, {separate, "direct"}}) {
    lafem_solver* const solver = make(lafem_solver_destroy, lafem_solver_create_operator, a, options);
    ASSERT_EQ(lafem_solver_refresh_operator(
                  solver, op(lafem_operator_sum, a, a, lafem_number{1, 0}, lafem_number{1, 0})),
              LAFEM_SUCCESS);
    lafem_vector* const x = vector({0, 0});
    EXPECT_EQ(lafem_solver_solve(solver, x, vector({28, 164}), nullptr, nullptr), LAFEM_SUCCESS);
    EXPECT_THAT(read(x), testing::Pointwise(testing::DoubleNear(3e-7), Numbers{1, 10}));
    EXPECT_THAT(lafem_last_solve(), HasSubstr(used));
  }

  double number = 0;
  std::int64_t entries = 0;
  std::int64_t bytes = 0;
  EXPECT_TRUE(lafem_direct_cost(&number, &entries, &bytes, a, nullptr) == 0 && entries >= 4 && bytes > 32);
  const lafem_analysis* const analysis = make(lafem_analysis_destroy, lafem_analysis_create, a, nullptr);
  EXPECT_TRUE(lafem_analysis_fact(&number, analysis, "nonzeros") == 0 && number == 4);
  EXPECT_EQ(lafem_analysis_fact(&number, analysis, "size"), LAFEM_BAD_ARGUMENT);
  EXPECT_THAT(lafem_last_error(), HasSubstr("there is no fact 'size'; there are block_size"));
}

TEST_F(COperators, TheWorstColumnIsReported) {
  lafem_solver* const solver = make(lafem_solver_destroy, lafem_solver_create, matrix(), nullptr);
  lafem_matrix* const x = make(lafem_matrix_destroy, lafem_matrix_create, handle, LAFEM_DOUBLE, 2, 2);
  lafem_matrix* const b = make(lafem_matrix_destroy, lafem_matrix_create, handle, LAFEM_DOUBLE, 2, 2);
  lafem_matrix_upload(b, Numbers{NAN, 1, 1, 1}.data(), 2);
  EXPECT_EQ(lafem_solver_solve_many(solver, x, b, nullptr, nullptr), LAFEM_NOT_CONVERGED);
  EXPECT_THAT(lafem_last_solve(), testing::StartsWith("not_finite"));
}

TEST_F(COperators, BlocksAndIndices) {
  lafem_vector* const x[] = {vector({3, 4, 0}), vector({3, 4, 2})};
  lafem_vector* const y = vector({1, 1, 1});
  lafem_matrix* const a = make(lafem_matrix_destroy, lafem_matrix_create, handle, LAFEM_DOUBLE, 2, 1);
  ASSERT_EQ(lafem_block_dot(a, x, 2, &y, 1), LAFEM_SUCCESS);
  EXPECT_EQ(read(make(lafem_vector_destroy, lafem_matrix_column, a, 0)), (Numbers{7, 9}));
  EXPECT_TRUE(lafem_block_axpy(&y, 1, x, 2, a) == 0 && read(y) == (Numbers{49, 65, 19}));
  EXPECT_TRUE(lafem_block_combine(&y, 1, x, 2, a) == 0 && read(y) == (Numbers{48, 64, 18}));

  const std::int64_t indices[] = {2, 0, 2};
  const lafem_index_map* const map =
      make(lafem_index_map_destroy, lafem_index_map_create, handle, indices, 3, 3, 0);
  EXPECT_TRUE(lafem_gather(y, x[1], map) == 0 && read(y) == (Numbers{2, 3, 2}));
  EXPECT_TRUE(lafem_scatter_add(y, x[1], map, {10, 0}) == 0 && read(y) == (Numbers{42, 3, 52}));

  std::int64_t rank = 0;
  EXPECT_TRUE(lafem_block_orthonormalize(&rank, x, 2) == 0 && rank == 2);
  EXPECT_THAT(read(x[1]), testing::Pointwise(testing::DoubleNear(1e-14), Numbers{0, 0, 1}));
  EXPECT_EQ(lafem_block_dot(a, x, 0, &y, 1), LAFEM_BAD_ARGUMENT);
}

}  // namespace
}  // namespace lafem::test
