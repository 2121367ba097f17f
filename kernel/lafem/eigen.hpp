// lafem as a solver with the interface of Eigen's, for version 3.4 or later. The program finds Eigen's
// headers itself.
#pragma once

#include <lafem/lafem.hpp>

#include <Eigen/SparseCore>

namespace lafem::eigen {

/// Stands in the place of Eigen::SparseLU, SimplicialLDLT, ConjugateGradient and the like:
///
///     lafem::eigen::Solver<Eigen::SparseMatrix<double>> solver(a);
///     Eigen::VectorXd x = solver.solve(b);
///
/// On the CPU it works in the arrays of a compressed row-major matrix with int indices, which must then
/// outlive it, as for Eigen's iterative solvers. Any other matrix, an expression such as
/// `a.selfadjointView<Eigen::Lower>()`, or a temporary is copied. Sizes that do not fit throw ArgumentError.
/// One thread at a time may use it.
template <class Matrix>
class Solver : public Eigen::SparseSolverBase<Solver<Matrix>> {
  using Base = Eigen::SparseSolverBase<Solver>;

 public:
  // NOLINTBEGIN(readability-identifier-naming): Eigen's names
  using MatrixType = Matrix;                           ///< Eigen reads the type of the matrix here.
  using Scalar = typename Matrix::Scalar;              ///< The entries have this type.
  using RealScalar = typename Matrix::RealScalar;      ///< Their real parts have this type.
  using StorageIndex = typename Matrix::StorageIndex;  ///< The matrix's indices have this type.

  /// Tells Eigen that the size of the matrix is known only at run time.
  enum {
    ColsAtCompileTime = Eigen::Dynamic,    ///< The number of columns is not fixed.
    MaxColsAtCompileTime = Eigen::Dynamic  ///< It has no fixed bound either.
  };

  /// Makes a solver without a matrix, which works in the default Context or in the given one.
  Solver() = default;
  explicit Solver(const Context& context) : context_(context) {}

  /// Makes a solver in the default Context, and calls compute().
  template <class Source>
    requires requires(Source a) { a.derived(); }
  explicit Solver(Source&& a) {
    compute(std::forward<Source>(a));
  }

  /// The options, for reading and changing. They hold from the next compute() on; the tolerance and the
  /// iteration limit hold from the next solve on.
  SolveOptions& options() { return options_; }

  /// Sets up for a matrix. What is wrong with the values shows in info() after a solve.
  template <class Source>
  Solver& compute(Source&& a) {
    analyzePattern(a);
    return factorize(std::forward<Source>(a));
  }

  /// Announces a new pattern. The set-up needs the values, so the work is left to factorize().
  template <class Source>
  Solver& analyzePattern(const Source& a) {
    solver_.reset();
    rows_ = a.rows();
    result_ = {};
    this->m_isInitialized = true;
    return *this;
  }

  /// Sets up for new values, and keeps what rests on the pattern alone.
  template <class Source>
  Solver& factorize(Source&& a) {
    if (!solver_ || a.rows() != rows_) analyzePattern(a);
    const SparseMatrixCSR<Scalar> matrix = import(std::forward<Source>(a));
    if (solver_) solver_->refresh(matrix);
    else solver_.emplace(matrix, options_);
    result_ = {};
    return *this;
  }

  /// Sets the bound on |b - A x| / |b|, which info() then insists on.
  Solver& setTolerance(double tolerance) {
    options_.tolerance = tolerance;
    has_tolerance_ = true;
    return *this;
  }

  /// Sets the limit of iterations for later solves.
  Solver& setMaxIterations(Eigen::Index limit) {
    options_.max_iterations = limit;
    return *this;
  }

  /// Returns the solution of A x = b, as solve(b) does, but iterates from `start`.
  template <class Rhs, class Guess>
  typename Rhs::PlainObject solveWithGuess(const Eigen::MatrixBase<Rhs>& b, const Guess& start) const {
    Dense x = start;
    improve(x, b);
    return x;
  }

  /// Success if the latest solve was solved, or met a tolerance from setTolerance().
  Eigen::ComputationInfo info() const {
    if (has_tolerance_ ? result_.converged() : result_.solved()) return Eigen::Success;
    const bool is_slow =
        result_.status == SolveStatus::max_iterations || result_.status == SolveStatus::stagnated;
    return is_slow ? Eigen::NoConvergence : Eigen::NumericalIssue;
  }

  /// The whole result of the latest solve or, with several right-hand sides, of the worst.
  const SolveResult& result() const { return result_; }

  /// The number of iterations in result().
  Eigen::Index iterations() const { return result_.iterations; }

  /// The true relative residual |b - A x| / |b| in result().
  double error() const { return result_.relative_residual; }

  /// Why the latest solve did not converge, and what to try.
  const std::string& lastErrorMessage() const { return result_.message; }

  /// The number of rows of the matrix, or 0 before one is given.
  Eigen::Index rows() const { return rows_; }

  /// The number of columns, which equals rows().
  Eigen::Index cols() const { return rows_; }

  using Base::_solve_impl;

  /// Eigen calls this to evaluate solve(b), which starts from zero.
  template <class Rhs, class Target>
  void _solve_impl(const Eigen::MatrixBase<Rhs>& b, Eigen::MatrixBase<Target>& target) const {
    Dense x = Dense::Zero(b.rows(), b.cols());
    improve(x, b);
    target = x;
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  using ByRows = Eigen::SparseMatrix<Scalar, Eigen::RowMajor, std::int32_t>;

  template <class Source>
  SparseMatrixCSR<Scalar> import(Source&& a) const {
    using Plain = std::remove_cvref_t<Source>;
    if constexpr (std::is_lvalue_reference_v<Source> &&
                  (std::is_same_v<Plain, ByRows> || std::is_same_v<Plain, Eigen::Map<ByRows>> ||
                   std::is_same_v<Plain, Eigen::Map<const ByRows>>)) {
      if (a.isCompressed()) return on_backend(a, nullptr);
    }
    const auto copy = std::make_shared<ByRows>();
    *copy = a;
    copy->makeCompressed();
    return on_backend(*copy, copy);
  }

  template <class Compressed>
  SparseMatrixCSR<Scalar> on_backend(const Compressed& a, const std::shared_ptr<const void>& owner) const {
    const IndexSpan offsets(a.outerIndexPtr(), a.rows() + 1);
    if (context_.backend() != Backend::generic)
      return SparseMatrixCSR<Scalar>::from_arrays(context_, a.rows(), a.cols(), offsets,
                                                  {a.innerIndexPtr(), a.nonZeros()},
                                                  {a.valuePtr(), static_cast<std::size_t>(a.nonZeros())});
    return SparseMatrixCSR<Scalar>::view(context_, a.rows(), a.cols(), offsets, a.innerIndexPtr(),
                                         const_cast<Scalar*>(a.valuePtr()), owner);
  }

  void improve(Dense& x, const Eigen::Ref<const Dense>& b) const {
    if (!solver_) throw ArgumentError("solve: neither compute nor factorize has been called");
    const bool is_on_host = context_.backend() == Backend::generic;
    const Context host = is_on_host ? context_ : Context(Backend::generic);
    auto own_x = DenseMatrix<Scalar>::view(host, x.data(), x.rows(), x.cols(), std::max<Index>(x.rows(), 1));
    auto own_b = DenseMatrix<Scalar>::view(host, const_cast<Scalar*>(b.data()), b.rows(), b.cols(),
                                           std::max<Index>(b.outerStride(), 1));
    DenseMatrix<Scalar> unknowns = is_on_host ? own_x.block(0, 0, x.rows(), x.cols()) : own_x.clone(context_);
    DenseMatrix<Scalar> loads = is_on_host ? std::move(own_b) : own_b.clone(context_);
    MultiVector<Scalar> columns(unknowns);
    solver_->set_limits(options_.tolerance, options_.max_iterations);
    result_ = worst_of(solver_->solve(columns, MultiVector<Scalar>(loads)));
    if (!is_on_host) own_x.copy(unknowns);
  }

  Context context_;
  SolveOptions options_;
  bool has_tolerance_ = false;
  Eigen::Index rows_ = 0;
  mutable std::optional<lafem::Solver<Scalar>> solver_;  // Eigen's solve() is const
  mutable SolveResult result_;
};

}  // namespace lafem::eigen
