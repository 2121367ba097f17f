// lafem eigen.
#include "backend.hpp"
#include "output.hpp"
#include "progress_line.hpp"
#include "report.hpp"
#include "side_files.hpp"

namespace lafem::command {
namespace {

/// Refuses files and flags that do not fit, before any long work. Returns whether a matrix is complex.
bool check_files(const EigenArguments& arguments, const Input& k, const std::optional<Input>& m) {
  if (k.rows != k.columns)
    throw FileError(
        fmt::format("{}: the matrix is {} x {}; eigen needs a square one", k.place, k.rows, k.columns));
  if (m && (m->rows != k.rows || m->columns != k.rows))
    throw FileError(fmt::format("--mass {}: it is {} x {}, but the matrix is {} x {}", m->place, m->rows,
                                m->columns, k.rows, k.rows));
  if (arguments.count < 1 || arguments.count > k.rows)
    throw ArgumentError(fmt::format("--count {}: the matrix has {} rows, so it must lie between 1 and that",
                                    arguments.count, k.rows));
  const bool is_complex = k.is_complex || (m && m->is_complex);
  if (!arguments.out) return is_complex;
  if (arguments.count > 1 && kind_by_name(*arguments.out) == FileKind::vector_text)
    throw ArgumentError(
        fmt::format("{}: one number on each line cannot hold {} vectors", *arguments.out, arguments.count));
  check_vector_path(*arguments.out, is_complex);
  return is_complex;
}

template <class T>
ExitStatus find_eigenpairs(const EigenArguments& arguments, std::optional<Input>& k_file,
                           std::optional<Input>& m_file, const Comm& comm) {
  const auto whole_of = [&](std::optional<Input>& file) {
    const Context host(Backend::generic);
    auto whole = SparseMatrixCSR<T>::from_triplets(host, 0, 0, {});
    comm.on_first([&] {
      if (file) whole = file->matrix<T>(host);
    });
    return whole;
  };
  const SideData<T> side(arguments.side, comm);
  EigenOptions options{arguments.count, arguments.near, arguments.solver.options};
  int& block_size = options.solver.block_size;
  if (block_size == 0) block_size = side.block_size();
  const bool has_blocks = block_size > 0 && comm.broadcast(k_file ? k_file->rows : 0) % block_size == 0;
  const auto k = GlobalMatrix<T>::distribute(comm.context(), whole_of(k_file), has_blocks ? block_size : 1);
  const Partition& rows = k.row_partition();
  side.add_to(options.solver, rows);
  const LinearOperator<T> m = arguments.mass
                                  ? LinearOperator<T>(GlobalMatrix<T>::scatter(rows, rows, whole_of(m_file)))
                                  : identity_operator<T>(comm.context(), rows.size());

  EigenResult<T> result = [&] {
    const ProgressLine line(comm, options.solver);
    return eigenpairs(k, m, options);
  }();
  if (arguments.out) write_columns(comm, *arguments.out, result.vectors.matrix(), rows);
  report({comm, rows.global_size(), k.global_nonzeros(), "", {{"eigenvalues", result.values}}},
         arguments.solver, result, "eigenvalues", report_stream(arguments.out));
  return arguments.solver.accepts(result) ? success : not_converged;
}

}  // namespace

ExitStatus run(const EigenArguments& arguments, const Comm& world) {
  std::optional<Input> k;  // on the first rank alone, as is the next
  std::optional<Input> m;
  bool is_complex = false;
  world.on_first([&] {
    if (arguments.matrix == "-" && arguments.mass == "-")
      throw ArgumentError("only one file can come from standard input");
    check_out_option(arguments.out, arguments.solver.json,
                     arguments.side.after({arguments.matrix, arguments.mass}));
    const Input& matrix = k.emplace(arguments.matrix, Input::Wanted::matrix);
    if (arguments.mass) m.emplace(*arguments.mass, Input::Wanted::matrix);
    is_complex = check_files(arguments, matrix, m);
  });
  const Comm comm = on_backend(world, arguments.solver.backend);
  return comm.broadcast(is_complex) ? find_eigenpairs<std::complex<double>>(arguments, k, m, comm)
                                    : find_eigenpairs<double>(arguments, k, m, comm);
}

}  // namespace lafem::command
