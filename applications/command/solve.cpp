#include "input.hpp"
#include "progress_line.hpp"
#include "report.hpp"

#include <algorithm>
#include <complex>
#include <filesystem>
#include <optional>

namespace lafem::command {
namespace {

/// The vectors of the system and of its solver.
constexpr double vectors_needed = 8;

/// The files of one run, with their headers read, so that all mismatches show before any long work.
struct Inputs {
  explicit Inputs(const SolveArguments& arguments) {
    if (arguments.matrix) matrix.emplace(*arguments.matrix, Input::Wanted::matrix);
    if (arguments.rhs && arguments.rhs != "random") rhs.emplace(*arguments.rhs, Input::Wanted::vector);
    if (!arguments.out) return;
    if (rhs && rhs->rows > 1 && rhs->columns > 1 && kind_by_name(*arguments.out) == FileKind::vector_text)
      throw ArgumentError(
          fmt::format("{}: one number on each line cannot hold {} solutions", *arguments.out, rhs->columns));
    check_vector_path(*arguments.out, any_complex());
    for (const auto* input : {&matrix, &rhs}) {
      std::error_code ignored;
      if (*input && std::filesystem::equivalent((*input)->file, *arguments.out, ignored))
        throw ArgumentError(fmt::format("--out {} would overwrite an input file", *arguments.out));
    }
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
  if (!arguments.out) return;
  if (arguments.solver.json && (arguments.out == "-" || arguments.out == "/dev/stdout")) {
    throw ArgumentError("--json and --out cannot both use standard output");
  }
  check_output_path(*arguments.out);
}

void check_rhs(const Inputs& inputs, Index rows) {
  if (!inputs.rhs) return;
  const Input& b = *inputs.rhs;
  if ((b.rows == rows && b.columns > 0) || (b.rows == 1 && b.columns == rows)) return;
  throw FileError(fmt::format("{}: the right-hand side is {} x {}, but the matrix needs one of {} x 1",
                              b.place, b.rows, b.columns, rows));
}

template <class T>
SparseMatrixCSR<T> load_matrix(const Context& context, const SolveArguments& arguments, Inputs& inputs) {
  if (!inputs.matrix) {
    SparseMatrixCSR<double> a = make_problem(context, arguments.problem.value_or(""));
    check_rhs(inputs, a.rows());
    if constexpr (std::is_same_v<T, double>) return a;
    else return a.convert<T>();
  }
  const Input& a = *inputs.matrix;
  if (a.rows != a.columns)
    throw FileError(
        fmt::format("{}: the matrix is {} x {}; solve needs a square one", a.place, a.rows, a.columns));
  check_rhs(inputs, a.rows);
  const double gib_needed = vectors_needed * sizeof(T) * double(a.rows) / 0x1p30;
  if (const double gib_free = double(context.available_memory()) / 0x1p30; gib_needed > gib_free) {
    throw FileError(
        fmt::format("{}: a system of {} rows needs {:.1f} GiB of memory, and {:.1f} GiB are available",
                    a.place, a.rows, gib_needed, gib_free));
  }
  return inputs.matrix->matrix<T>(context);
}

/// A column for each right-hand side.
template <class T>
DenseMatrix<T> load_rhs(const SparseMatrixCSR<T>& a, const SolveArguments& arguments, Inputs& inputs) {
  if (inputs.rhs && inputs.rhs->rows == a.rows()) return inputs.rhs->dense<T>(a.context());
  if (inputs.rhs) return inputs.rhs->dense<T>(a.context()).transposed();
  DenseMatrix<T> b(a.context(), a.rows(), 1, uninitialized);
  if (arguments.rhs) {
    b.column(0).fill_random();
  } else {
    fmt::print(stderr, "lafem: no --rhs given, so the right-hand side is A times ones\n");
    b.column(0).copy(a.row_sums());
  }
  return b;
}

DenseMatrix<double> load_real(const std::string& path) {
  return Input(path, Input::Wanted::any).dense<double>(Context(Backend::generic));
}

template <class T>
SolveOptions load_options(const Context& context, const SolveArguments& arguments) {
  SolveOptions options = arguments.problem
                             ? with_problem_structure(*arguments.problem, arguments.solver.options)
                             : arguments.solver.options;
  MultigridOptions& multigrid = options.multigrid;
  if (arguments.coordinates) {
    const DenseMatrix<double> nodes = load_real(*arguments.coordinates);
    multigrid.near_null_space =
        rigid_body_modes(nodes.transposed().to_vector(), static_cast<int>(nodes.columns()));
    if (options.block_size == 0) options.block_size = static_cast<int>(nodes.columns());
  }
  if (arguments.near_null_space) {
    const DenseMatrix<double> modes = load_real(*arguments.near_null_space);
    for (Index j = 0; j < modes.columns(); ++j)
      multigrid.near_null_space.push_back(modes.column(j).to_vector());
  }
  for (const std::string& path : arguments.prolongations)
    multigrid.prolongations.emplace_back(Input(path, Input::Wanted::matrix).matrix<T>(context));
  return options;
}

/// Of several right-hand sides, the one that fared worst.
template <class T>
SolveResult solve_with_progress(const SparseMatrixCSR<T>& a, DenseMatrix<T>& x, DenseMatrix<T>& b,
                                SolveOptions options) {
  ProgressLine line;
  options.progress = [&](Index iterations, double residual) { line.show(iterations, residual); };
  MultiVector<T> unknowns(x);
  const auto badness = [](const SolveResult& result) {
    return std::pair(!result.converged(), result.relative_residual);
  };
  return std::ranges::max(solve(a, unknowns, MultiVector<T>(b), options), {}, badness);
}

template <class T>
ExitStatus solve_in(const SolveArguments& arguments, Inputs& inputs) {
  const Context context(arguments.solver.backend);
  const auto a = load_matrix<T>(context, arguments, inputs);
  auto b = load_rhs(a, arguments, inputs);
  DenseMatrix<T> x(context, a.rows(), b.columns());
  const SolveResult result = solve_with_progress(a, x, b, load_options<T>(context, arguments));
  if (arguments.out && x.columns() == 1) write_vector(*arguments.out, "x", x.column(0));
  else if (arguments.out && kind_by_name(*arguments.out) == FileKind::checkpoint)
    write_checkpoint(*arguments.out, "x", x);
  else if (arguments.out) write_matrix_market(*arguments.out, x);

  const bool out_is_taken = arguments.out == "-" || arguments.out == "/dev/stdout";
  report({context, a.rows(), a.nonzeros(), arguments.rhs.value_or("A times ones")}, arguments.solver, result,
         out_is_taken ? stderr : stdout);
  return result.converged() ? success : not_converged;
}

}  // namespace

ExitStatus run(const SolveArguments& arguments) {
  check_arguments(arguments);
  Inputs inputs(arguments);
  return inputs.any_complex() ? solve_in<std::complex<double>>(arguments, inputs)
                              : solve_in<double>(arguments, inputs);
}

}  // namespace lafem::command
