#include "backend.hpp"
#include "output.hpp"
#include "progress_line.hpp"
#include "report.hpp"
#include "side_files.hpp"

#include <algorithm>
#include <complex>
#include <filesystem>
#include <optional>

namespace lafem::command {
namespace {

/// The vectors of the system and of its solver.
constexpr double vectors_needed = 8;

/// The files of one run, with their headers read, so that all mismatches show before any long work. Only the
/// first rank has any.
struct Inputs {
  void open(const SolveArguments& arguments) {
    if (arguments.matrix) matrix.emplace(*arguments.matrix, Input::Wanted::matrix);
    if (arguments.rhs && arguments.rhs != "random") rhs.emplace(*arguments.rhs, Input::Wanted::vector);
    if (!arguments.rhs && matrix) rhs = matrix->take_right_hand_sides();
    if (!arguments.out) return;
    if (rhs && rhs->columns > 1 && (rhs->rows > 1 || (matrix && matrix->rows == 1)) &&
        kind_by_name(*arguments.out) == FileKind::vector_text)
      throw ArgumentError(
          fmt::format("{}: one number on each line cannot hold {} solutions", *arguments.out, rhs->columns));
    check_vector_path(*arguments.out, any_complex());
  }

  bool any_complex() const { return (matrix && matrix->is_complex) || (rhs && rhs->is_complex); }

  std::optional<Input> matrix;
  std::optional<Input> rhs;
};

void check_arguments(const SolveArguments& arguments) {
  if (arguments.matrix.has_value() == arguments.problem.has_value()) {
    throw ArgumentError("solve takes either a matrix file or --problem NAME:N; see lafem solve --help");
  }
  if (arguments.matrix == "-" && arguments.rhs == "-")
    throw ArgumentError("only one file can come from standard input");
  check_out_option(arguments.out, arguments.solver.json,
                   arguments.side.after({arguments.matrix, arguments.rhs}));
}

void check_rhs(const Inputs& inputs, Index rows) {
  if (!inputs.rhs) return;
  const Input& b = *inputs.rhs;
  if ((b.rows == rows && b.columns > 0) || (b.rows == 1 && b.columns == rows)) return;
  throw FileError(fmt::format("{}: the right-hand side is {} x {}, but the matrix needs one of {} x 1",
                              b.place, b.rows, b.columns, rows));
}

/// Bare triplets cannot say that they are half of a symmetric matrix.
template <class T>
void warn_of_one_triangle(const std::vector<Triplet<T>>& entries, const std::string& file) {
  const auto any = [&](const auto& lies) {
    return std::ranges::any_of(entries,
                               [&](const Triplet<T>& entry) { return lies(entry.row, entry.column); });
  };
  if (any(std::less{}) != any(std::greater{}))
    fmt::print(stderr,
               "lafem: {} has one triangle, and is read as a triangular matrix; if it is symmetric, give it "
               "a Matrix Market banner that says so\n",
               file);
}

void check_shapes(const Input& a, const Inputs& inputs) {
  if (a.rows != a.columns)
    throw FileError(
        fmt::format("{}: the matrix is {} x {}; solve needs a square one", a.place, a.rows, a.columns));
  check_rhs(inputs, a.rows);
}

template <class T>
SparseMatrixCSR<T> read_matrix(const Context& context, Input& a) {
  const double gib_needed = vectors_needed * sizeof(T) * double(a.rows) / 0x1p30;
  if (gib_needed > double(context.available_memory()) / 0x1p30) {
    throw FileError(fmt::format("{}: a system of {} rows needs {:.1f} GiB of memory, and {}", a.place, a.rows,
                                gib_needed, context.available_memory_text()));
  }
  SparseMatrixCSR<T> matrix = a.matrix<T>(context);
  if (a.format == FileFormat::triplets) warn_of_one_triangle(matrix.to_triplets(), a.file);
  return matrix;
}

/// One run. Files are in the order of the rows' ids, and the first rank reads and writes all but checkpoints.
template <class T>
class Run {
 public:
  Run(const SolveArguments& arguments, Inputs& inputs, const Comm& comm)
      : arguments_(arguments), inputs_(inputs), comm_(comm) {}

  ExitStatus operator()() {
    const SideData<T> side(arguments_.side, comm_);
    SolveOptions options = arguments_.solver.options;
    if (options.block_size == 0) options.block_size = side.block_size();
    const GlobalMatrix<T> a = load_matrix(options.block_size);
    const Partition& rows = a.row_partition();
    DenseMatrix<T> b = load_rhs(a);
    DenseMatrix<T> x(comm_.context(), a.rows(), b.columns());
    if (arguments_.problem) describe_problem(*arguments_.problem, options);
    side.add_to(options, rows);

    const SolveResult result = solve_with_progress(a, x, b, options);
    if (arguments_.out) write_columns(comm_, *arguments_.out, x, rows);
    report({comm_, rows.global_size(), a.global_nonzeros(),
            arguments_.rhs.value_or(inputs_.rhs ? inputs_.rhs->file : "A times ones")},
           arguments_.solver, result, report_stream(arguments_.out));
    return arguments_.solver.accepts(result) ? success : not_converged;
  }

 private:
  GlobalMatrix<T> load_matrix(int block_size) const {
    if (arguments_.problem) {
      const GlobalMatrix<double> a = make_global_problem(comm_.context(), *arguments_.problem);
      check_rhs(inputs_, a.row_partition().global_size());
      return a.convert<T>();
    }
    if (inputs_.matrix) check_shapes(*inputs_.matrix, inputs_);
    if (block_size < 1 || comm_.broadcast(inputs_.matrix ? inputs_.matrix->rows : 0) % block_size != 0)
      block_size = 1;
    if (const auto item = item_for_all(comm_, inputs_.matrix, true))
      return GlobalCheckpointReader(comm_, item->first).matrix<T>(item->second, block_size);
    auto whole = SparseMatrixCSR<T>::from_triplets(host_, 0, 0, {});
    if (inputs_.matrix) whole = read_matrix<T>(comm_.size() > 1 ? host_ : comm_.context(), *inputs_.matrix);
    return GlobalMatrix<T>::distribute(comm_.context(), whole, block_size);
  }

  /// A built-in problem's structure goes only to a preconditioner that has a use for it.
  void describe_problem(const std::string& problem, SolveOptions& options) const {
    SolveOptions described = with_problem_structure(comm_.context(), problem, options);
    if (fem::may_use_multigrid(options)) options = std::move(described);
    else if (options.preconditioner == Preconditioner::block_jacobi)
      options.block_size = described.block_size;
  }

  /// A column for each right-hand side.
  DenseMatrix<T> load_rhs(const GlobalMatrix<T>& a) const {
    const Partition& rows = a.row_partition();
    if (const auto item = item_for_all(comm_, inputs_.rhs, false)) {
      DenseMatrix<T> b(comm_.context(), a.rows(), 1, uninitialized);
      b.column(0).copy(GlobalCheckpointReader(comm_, item->first).vector<T>(item->second, rows));
      return b;
    }
    DenseMatrix<T> whole(host_, 0, 1);
    if (inputs_.rhs) whole = inputs_.rhs->template dense<T>(host_);
    if (inputs_.rhs && whole.rows() != rows.global_size()) whole = whole.transposed();
    DenseMatrix<T> b(comm_.context(), a.rows(), comm_.broadcast(whole.columns()), uninitialized);
    const bool is_given = comm_.broadcast(inputs_.rhs.has_value());
    for (Index j = 0; j < b.columns(); ++j) {
      DenseVector<T> column = b.column(j);
      if (arguments_.rhs == "random") rows.fill_random(column);
      else column.copy(is_given ? rows.scatter(whole.column(comm_.rank() == 0 ? j : 0)) : a.row_sums());
    }
    if (!arguments_.rhs && comm_.rank() == 0)
      fmt::print(stderr, "lafem: no --rhs given, so the right-hand side is {}\n",
                 is_given ? "the one in the matrix's file" : "A times ones");
    return b;
  }

  /// Of several right-hand sides, the one that fared worst.
  SolveResult solve_with_progress(const GlobalMatrix<T>& a, DenseMatrix<T>& x, DenseMatrix<T>& b,
                                  SolveOptions options) const {
    ProgressLine line(comm_, options);
    MultiVector<T> unknowns(x);
    return worst_of(solve(a, unknowns, MultiVector<T>(b), options));
  }

  const SolveArguments& arguments_;
  Inputs& inputs_;
  Comm comm_;
  Context host_{Backend::generic};
};

}  // namespace

ExitStatus run(const SolveArguments& arguments, const Comm& world) {
  Inputs inputs;
  world.on_first([&] {
    check_arguments(arguments);
    inputs.open(arguments);
  });
  const Comm comm = on_backend(world, arguments.solver.backend);
  return comm.broadcast(inputs.any_complex()) ? Run<std::complex<double>>(arguments, inputs, comm)()
                                              : Run<double>(arguments, inputs, comm)();
}

}  // namespace lafem::command
