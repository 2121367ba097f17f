#include "input.hpp"
#include "progress_line.hpp"
#include "record.hpp"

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
  if ((b.rows == rows && b.columns == 1) || (b.rows == 1 && b.columns == rows)) return;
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

template <class T>
DenseVector<T> load_rhs(const SparseMatrixCSR<T>& a, const SolveArguments& arguments, Inputs& inputs) {
  if (inputs.rhs) return inputs.rhs->vector<T>(a.context());
  DenseVector<T> b(a.context(), a.rows(), uninitialized);
  if (arguments.rhs) {
    b.fill_random();
  } else {
    fmt::print(stderr, "lafem: no --rhs given, so the right-hand side is A times ones\n");
    DenseVector<T> ones(a.context(), a.rows(), uninitialized);
    ones.fill(1.0);
    a.apply(b, ones);
  }
  return b;
}

const char* advice_for(SolveStatus status) {
  switch (status) {
    case SolveStatus::max_iterations: return "; try a larger --max-iter";
    case SolveStatus::zero_diagonal: return "; try --precond none";
    default: return "";
  }
}

template <class T>
void report(const SolveArguments& arguments, const SparseMatrixCSR<T>& a, const SolveResult& result) {
  if (!result.converged())
    fmt::print(stderr, "lafem: not converged: {}{}\n", result.message, advice_for(result.status));
  if (arguments.solver.json) {
    print_json({{"converged", result.converged()},
                {"status", to_string(result.status)},
                {"message", result.message},
                {"iterations", result.iterations},
                {"relative_residual", result.relative_residual},
                {"tolerance", arguments.solver.options.tolerance},
                {"rows", a.rows()},
                {"nonzeros", a.nonzeros()},
                {"rhs", arguments.rhs.value_or("A times ones")},
                {"backend", to_string(a.context().backend())},
                {"device", a.context().description()},
                {"solver", to_string(result.method)},
                {"preconditioner", to_string(result.preconditioner)},
                {"precision", to_string(result.precision)},
                {"setup_seconds", result.setup_seconds},
                {"solve_seconds", result.solve_seconds}});
    return;
  }
  fmt::print(arguments.out == "-" || arguments.out == "/dev/stdout" ? stderr : stdout,
             "{} after {} iteration{}: relative residual {:.2e}\n"
             "{} rows, {} nonzeros; {} with preconditioner {}, {} precision\n"
             "set-up {:.3g} s, solve {:.3g} s on {}\n",
             result.converged() ? "converged" : fmt::format("not converged ({})", to_string(result.status)),
             result.iterations, result.iterations == 1 ? "" : "s", result.relative_residual, a.rows(),
             a.nonzeros(), to_string(result.method), to_string(result.preconditioner),
             to_string(result.precision), result.setup_seconds, result.solve_seconds,
             a.context().description());
}

template <class T>
SolveResult solve_with_progress(const SparseMatrixCSR<T>& a, DenseVector<T>& x, const DenseVector<T>& b,
                                SolveOptions options) {
  ProgressLine line;
  options.progress = [&](Index iterations, double residual) { line.show(iterations, residual); };
  return solve(a, x, b, options);
}

template <class T>
ExitStatus solve_in(const SolveArguments& arguments, Inputs& inputs) {
  const Context context(arguments.solver.backend);
  const auto a = load_matrix<T>(context, arguments, inputs);
  const auto b = load_rhs(a, arguments, inputs);
  DenseVector<T> x(context, a.rows());
  const SolveResult result = solve_with_progress(a, x, b, arguments.solver.options);
  if (arguments.out) write_vector(*arguments.out, "x", x);
  report(arguments, a, result);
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
