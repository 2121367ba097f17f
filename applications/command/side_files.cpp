#include "side_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lafem::command {
namespace {

/// The first rank reads the matrix, once `check` has passed its Input. The other ranks get an empty one.
template <class T, class Check>
SparseMatrixCSR<T> load_whole(const Comm& comm, const std::string& path, const Check& check) {
  const Context host(Backend::generic);
  auto whole = SparseMatrixCSR<T>::from_triplets(host, 0, 0, {});
  comm.on_first([&] {
    Input input(path, Input::Wanted::matrix);
    check(input);
    whole = input.matrix<T>(host);
  });
  return whole;
}

/// The first rank gets a list of the rank that owns each id.
std::vector<double> owners_of(const Comm& comm, const Partition& rows) {
  DenseVector<double> own(comm.context(), rows.size(), uninitialized);
  own.fill(comm.rank());
  return rows.gather(own).to_vector();
}

/// Makes a Partition from the first rank's list of the rank that owns each id.
Partition partition_by(const Comm& comm, std::vector<double> owners) {
  if (comm.size() == 1) return {comm.context(), std::ssize(owners)};
  owners = comm.broadcast(std::move(owners));
  std::vector<Index> ids;
  for (Index id = 0; id < std::ssize(owners); ++id) {
    if (owners[id] == comm.rank()) ids.push_back(id);
  }
  return Partition::with_ids(comm.context(), ids);
}

template <class T>
GlobalMatrix<T> load_preconditioner_matrix(const Comm& comm, const std::string& path, const Partition& rows) {
  const auto check = [&](const Input& input) {
    if (input.rows != rows.global_size() || input.columns != rows.global_size())
      throw FileError(fmt::format("{}: the preconditioning matrix is {} x {}, but the system has {} rows",
                                  path, input.rows, input.columns, rows.global_size()));
  };
  return GlobalMatrix<T>::scatter(rows, rows, load_whole<T>(comm, path, check));
}

}  // namespace

template <class T>
SideData<T>::SideData(const SideFiles& files, const Comm& comm) : files_(files), comm_(comm) {
  if (files.gradient && !files.coordinates)
    throw ArgumentError("--gradient needs --coordinates, with a row for each vertex");
  comm_.on_first([&] {
    if (files.coordinates) coordinates_ = load_real(*files.coordinates);
  });
}

template <class T>
int SideData<T>::block_size() const {
  return files_.gradient ? 0 : comm_.broadcast(static_cast<int>(coordinates_.columns()));
}

template <class T>
DenseMatrix<double> SideData<T>::load_real(const std::string& path) const {
  return Input(path, Input::Wanted::columns).dense<double>(host_);
}

template <class T>
void SideData<T>::add_to(SolveOptions& options, const Partition& rows) const {
  if (files_.preconditioner_matrix)
    options.preconditioner_matrix = load_preconditioner_matrix<T>(comm_, *files_.preconditioner_matrix, rows);
  load_multigrid(options, rows);
  if (files_.gradient) load_gradient(*files_.gradient, options, rows);
  if (files_.fields) options.fields = load_fields(*files_.fields, rows);
  if (files_.schur_matrix)
    options.schur_matrix = load_schur_matrix(*files_.schur_matrix, rows, options.fields);
}

template <class T>
void SideData<T>::load_multigrid(SolveOptions& options, Partition rows) const {
  MultigridOptions& multigrid = options.multigrid;
  for (const std::string& path : files_.prolongations) {
    const SparseMatrixCSR<T> whole = load_whole<T>(comm_, path, [&](const Input& input) {
      if (input.rows != rows.global_size())
        throw FileError(fmt::format("{}: the prolongation is {} x {}, but its finer level has {} rows", path,
                                    input.rows, input.columns, rows.global_size()));
    });
    const Partition coarse = Partition::even(comm_.context(), comm_.broadcast(whole.columns()));
    multigrid.prolongations.emplace_back(GlobalMatrix<T>::scatter(rows, coarse, whole));
    rows = coarse;
  }
  if (!files_.prolongations.empty() || files_.coordinates) multigrid.near_null_space.clear();
  if (files_.coordinates && !files_.gradient) {
    comm_.on_first([&] {
      if (coordinates_.rows() * coordinates_.columns() != rows.global_size())
        throw ArgumentError(
            fmt::format("solve: the {} has {} rows, but the coordinates are those of {} nodes in {} "
                        "dimensions; --coordinates "
                        "are a solid's nodes, or with --gradient the vertices",
                        level_of_modes(), rows.global_size(), coordinates_.rows(), coordinates_.columns()));
    });
    options.coordinates = {
        rows.scatter(DenseVector<double>(host_, coordinates_.transposed().to_vector())).to_vector(),
        block_size()};
  }
  if (files_.near_null_space) load_modes(*files_.near_null_space, multigrid, rows);
}

template <class T>
void SideData<T>::load_modes(const std::string& path, MultigridOptions& multigrid,
                             const Partition& rows) const {
  DenseMatrix<double> modes(host_, 0, 1);
  comm_.on_first([&] {
    modes = load_real(path);
    if (modes.rows() != rows.global_size())
      throw ArgumentError(
          fmt::format("solve: the {} has {} rows, but a near-null-space vector has {} entries",
                      level_of_modes(), rows.global_size(), modes.rows()));
  });
  for (Index j = 0, count = comm_.broadcast(modes.columns()); j < count; ++j)
    multigrid.near_null_space.push_back(rows.scatter(modes.column(comm_.rank() == 0 ? j : 0)).to_vector());
}

/// Returns the coordinates of the vertices that this rank owns.
template <class T>
Coordinates SideData<T>::own_coordinates(const Partition& vertices) const {
  const int dimensions = comm_.broadcast(static_cast<int>(coordinates_.columns()));
  const DenseVector<double> none(host_, 0);
  Coordinates own{std::vector<double>(vertices.size() * dimensions), dimensions};
  for (int d = 0; d < dimensions; ++d) {
    const DenseVector<double> part =
        comm_.rank() == 0 ? vertices.scatter(coordinates_.column(d)) : vertices.scatter(none);
    for (Index vertex = 0; const double value : part.to_vector())
      own.values[vertex++ * dimensions + d] = value;
  }
  return own;
}

/// A vertex goes to the rank of one of its edges.
template <class T>
void SideData<T>::load_gradient(const std::string& path, SolveOptions& options, const Partition& rows) const {
  const SparseMatrixCSR<double> whole = load_whole<double>(comm_, path, [&](const Input& input) {
    if (input.rows != rows.global_size())
      throw FileError(fmt::format("--gradient {}: it is {} x {}, but needs a row for each of the matrix's {}",
                                  path, input.rows, input.columns, rows.global_size()));
    if (input.is_complex)
      throw FileError(fmt::format("--gradient {}: it is complex, and must be real", path));
    if (coordinates_.rows() != input.columns || coordinates_.columns() < 2 || coordinates_.columns() > 3)
      throw FileError(fmt::format(
          "--coordinates {}: it is {} x {}, but needs 2 or 3 columns and a row for each of the {} vertices "
          "of --gradient",
          files_.coordinates.value_or(""), coordinates_.rows(), coordinates_.columns(), input.columns));
  });
  std::vector<double> owners(whole.columns());
  if (comm_.size() > 1) {
    const std::vector<double> of_edges = owners_of(comm_, rows);
    for (const Triplet<double>& end : whole.to_triplets()) owners[end.column] = of_edges[end.row];
  }
  const Partition vertices = partition_by(comm_, std::move(owners));
  options.gradient = GlobalMatrix<double>::scatter(rows, vertices, whole);
  options.coordinates = own_coordinates(vertices);
}

template <class T>
std::vector<int> SideData<T>::load_fields(const std::string& path, const Partition& rows) const {
  DenseVector<double> whole(host_, 0);
  comm_.on_first([&] {
    Input input(path, Input::Wanted::vector);
    if (input.is_complex || input.rows * input.columns != rows.global_size() ||
        std::min(input.rows, input.columns) > 1)
      throw FileError(fmt::format(
          "--fields {}: it has {} x {} {}numbers, but needs a whole number for each of the matrix's {} rows",
          path, input.rows, input.columns, input.is_complex ? "complex " : "", rows.global_size()));
    whole = input.vector<double>(host_);
    const std::span<const double> numbers = whole.span();
    const auto bad = std::ranges::find_if(numbers, [](double number) {
      return !(number >= 0 && number <= INT32_MAX) || number != std::floor(number);
    });
    if (bad != numbers.end())
      throw FileError(fmt::format(
          "--fields {}: it has {} for row {} (counting from 1); fields are whole numbers from 0 up", path,
          *bad, bad - numbers.begin() + 1));
  });
  const std::vector<double> own = rows.scatter(whole).to_vector();
  return {own.begin(), own.end()};
}

/// Each rank gets the rows of the last field that it has of the matrix.
template <class T>
GlobalMatrix<T> SideData<T>::load_schur_matrix(const std::string& path, const Partition& rows,
                                               const std::vector<int>& fields) const {
  if (comm_.size() > 1 && !files_.fields)
    throw ArgumentError("on several ranks, --schur-matrix needs --fields");
  std::vector<double> owners;
  if (comm_.size() > 1) {
    const std::vector<double> numbers(fields.begin(), fields.end());
    const std::vector<double> all = rows.gather(DenseVector<double>(comm_.context(), numbers)).to_vector();
    const double last = all.empty() ? 0 : std::ranges::max(all);
    for (std::size_t id = 0; const double owner : owners_of(comm_, rows)) {
      if (all[id++] == last) owners.push_back(owner);
    }
  }
  const SparseMatrixCSR<T> whole = load_whole<T>(comm_, path, [&](const Input& input) {
    if (comm_.size() == 1) owners.resize(input.rows);
    if (input.rows != input.columns || input.rows != std::ssize(owners))
      throw FileError(
          fmt::format("--schur-matrix {}: it is {} x {}, but must be square, with the rows of the last field",
                      path, input.rows, input.columns));
  });
  const Partition multipliers = partition_by(comm_, std::move(owners));
  return GlobalMatrix<T>::scatter(multipliers, multipliers, whole);
}

template class SideData<double>;
template class SideData<std::complex<double>>;

}  // namespace lafem::command
