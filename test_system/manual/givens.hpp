// What the manual's C++ fragments take for granted. They are compiled and linked, but never run.
#pragma once

#include <lafem/lafem.hpp>

#include <iostream>
#include <vector>

namespace manual {

using namespace lafem;

struct Givens {
  // As docs/getting-started.md announces.
  Context context;
  SparseMatrixCSR<double> a;
  DenseVector<double> x, y, b;
  Index n;

  // A mesh, and levels below it.
  Index node_count;
  std::vector<Index> connectivity;
  std::vector<double> coordinates;
  SparseMatrixCSR<double> p1, p2;

  // The blocks of a coupled system.
  SparseMatrixCSR<double> viscous, divergence, pressure_mass, schur, gradient, mass;
  std::vector<int> field_of_row;

  // One rank's share.
  Comm comm;
  Index own_rows;
  std::vector<Triplet<double>> entries;
  std::vector<double> own_loads, values;
  std::vector<Index> node_ids, places;
  SparseMatrixCSR<double> stiffness;
  DenseVector<double> load;
};

}  // namespace manual
