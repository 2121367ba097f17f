#include <lafem/container/containers.hpp>
#include <lafem/precond/block_substitution.hpp>
#include <lafem/precond/combinations.hpp>
#include <lafem/precond/composition.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

using namespace detail;

namespace {

void check_square_step(const char* name, const Operator& a, const Operator& m, Index size,
                       std::size_t number) {
  common_device(name, a.context, m.context);
  if (m.rows != size || m.columns != size)
    fail("{}: preconditioner {} is {} x {}, where one of {} x {} is needed", name, number, m.rows, m.columns,
         size, size);
}

template <class T>
Operands bodies_of(const std::vector<LinearOperator<T>>& operators) {
  Operands bodies;
  for (const LinearOperator<T>& a : operators) bodies.push_back(Containers::body(a));
  return bodies;
}

}  // namespace

template <ArithmeticEntry T>
LinearOperator<T> identity_operator(const Context& context, Index size) {
  check_sparse_shape("identity_operator", size, size);
  return Containers::linear_operator<T>(detail::identity_operator(context, format_of<T>, size));
}

template <ArithmeticEntry T>
LinearOperator<T> operator+(const LinearOperator<T>& a, const LinearOperator<T>& b) {
  common_device("A + B", a.context(), b.context());
  if (a.rows() != b.rows() || a.columns() != b.columns())
    fail("A + B: the operators are {} x {} and {} x {}", a.rows(), a.columns(), b.rows(), b.columns());
  return Containers::linear_operator<T>(added(Containers::body(a), Containers::body(b)));
}

template <ArithmeticEntry T>
LinearOperator<T> operator*(std::type_identity_t<Number<T>> factor, const LinearOperator<T>& a) {
  return Containers::linear_operator<T>(scaled(Containers::body(a), to_cell(factor)));
}

template <ArithmeticEntry T>
LinearOperator<T> operator*(const LinearOperator<T>& a, const LinearOperator<T>& b) {
  common_device("A * B", a.context(), b.context());
  if (a.columns() != b.rows())
    fail("A * B: a {} x {} operator cannot follow one of {} x {}", a.rows(), a.columns(), b.rows(),
         b.columns());
  return Containers::linear_operator<T>(chained(Containers::body(a), Containers::body(b)));
}

template <ArithmeticEntry T>
LinearOperator<T> adjoint(const LinearOperator<T>& a) {
  return Containers::linear_operator<T>(transpose_of(Containers::body(a), true));
}

template <ArithmeticEntry T>
LinearOperator<T> precond::in_turn(const LinearOperator<T>& a,
                                   const std::vector<LinearOperator<std::type_identity_t<T>>>& steps) {
  if (a.rows() != a.columns()) fail("in_turn: the matrix is {} x {}, not square", a.rows(), a.columns());
  if (steps.empty()) fail("in_turn: the list of preconditioners is empty");
  const Operands bodies = bodies_of(steps);
  for (std::size_t k = 0; k < bodies.size(); ++k)
    check_square_step("in_turn", body_of(a), *bodies[k], a.rows(), k);
  return Containers::linear_operator<T>(detail::in_turn(Containers::body(a), bodies));
}

template <ArithmeticEntry T>
BlockOperator<T> precond::block_diagonal(const std::vector<LinearOperator<T>>& blocks) {
  std::vector<typename BlockOperator<T>::Block> placed;
  placed.reserve(blocks.size());
  for (int i = 0; i < std::ssize(blocks); ++i) placed.push_back({i, i, blocks[i]});
  return BlockOperator<T>(placed);
}

template <ArithmeticEntry T>
LinearOperator<T> precond::block_triangular(
    const BlockOperator<T>& a, Uplo triangle,
    const std::vector<LinearOperator<std::type_identity_t<T>>>& inverses) {
  if (a.row_sizes() != a.column_sizes()) fail("block_triangular: the blocks on the diagonal are not square");
  if (inverses.size() != a.row_sizes().size())
    fail("block_triangular: there are {} blocks on the diagonal, and {} preconditioners",
         a.row_sizes().size(), inverses.size());
  const auto& grid = static_cast<const Grid&>(*Containers::body(a));
  const Operands bodies = bodies_of(inverses);
  for (std::size_t k = 0; k < bodies.size(); ++k)
    check_square_step("block_triangular", grid, *bodies[k], a.row_sizes()[k], k);
  return Containers::linear_operator<T>(block_substitution(grid, triangle, bodies));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define LAFEM_INSTANTIATE_COMBINATIONS(T)                                                   \
  template LinearOperator<T> identity_operator(const Context&, Index);                      \
  template LinearOperator<T> operator+(const LinearOperator<T>&, const LinearOperator<T>&); \
  template LinearOperator<T> operator* <T>(Number<T>, const LinearOperator<T>&);            \
  template LinearOperator<T> operator*(const LinearOperator<T>&, const LinearOperator<T>&); \
  template LinearOperator<T> adjoint(const LinearOperator<T>&);                             \
  template LinearOperator<T> precond::in_turn(const LinearOperator<T>&,                     \
                                              const std::vector<LinearOperator<T>>&);       \
  template BlockOperator<T> precond::block_diagonal(const std::vector<LinearOperator<T>>&); \
  template LinearOperator<T> precond::block_triangular(const BlockOperator<T>&, Uplo,       \
                                                       const std::vector<LinearOperator<T>>&);
// NOLINTEND(bugprone-macro-parentheses)
LAFEM_INSTANTIATE_COMBINATIONS(float)
LAFEM_INSTANTIATE_COMBINATIONS(double)
LAFEM_INSTANTIATE_COMBINATIONS(std::complex<float>)
LAFEM_INSTANTIATE_COMBINATIONS(std::complex<double>)

}  // namespace lafem
