#pragma once

#include "input.hpp"

namespace lafem::command {

/// The files that describe a matrix to its preconditioner. The first rank reads them, and they are in the
/// order of the rows' ids. All is collective, and a file that does not fit is refused by its flag.
template <class T>
class SideData {
 public:
  SideData(const SideFiles& files, const Comm& comm);

  /// The unknowns at a node that the coordinates imply, or 0.
  int block_size() const;

  /// Reads the files into the options, for a matrix whose rows are partitioned like this.
  void add_to(SolveOptions& options, const Partition& rows) const;

 private:
  DenseMatrix<double> load_real(const std::string& path) const;
  Coordinates own_coordinates(const Partition& vertices) const;
  void load_multigrid(SolveOptions& options, Partition rows) const;
  void load_modes(const std::string& path, MultigridOptions& multigrid, const Partition& rows) const;
  void load_gradient(const std::string& path, SolveOptions& options, const Partition& rows) const;
  std::vector<int> load_fields(const std::string& path, const Partition& rows) const;
  GlobalMatrix<T> load_schur_matrix(const std::string& path, const Partition& rows,
                                    const std::vector<int>& fields) const;
  const char* level_of_modes() const {
    return files_.prolongations.empty() ? "matrix" : "coarsest given level";
  }

  const SideFiles& files_;
  Comm comm_;
  Context host_{Backend::generic};
  DenseMatrix<double> coordinates_{host_, 0, 0};
};

}  // namespace lafem::command
