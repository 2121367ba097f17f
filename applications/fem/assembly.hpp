#pragma once

#include "expression.hpp"
#include "quadrature.hpp"
#include "space.hpp"

namespace lafem::fem {

/// An expression for each Label.
class Piecewise {
 public:
  Piecewise(const Mesh& mesh, const Expression& everywhere)
      : pieces_{everywhere}, piece_of_label_(mesh.groups_of_label.size()) {}

  /// The last that is set holds.
  void set(const Selection& selection, const Expression& expression);

  const Expression& operator[](Label label) const { return pieces_[piece_of_label_[label]]; }
  bool is_constant_in_cells() const;

  /// The value, if it is the same constant for all labels.
  std::optional<double> uniform() const;

 private:
  std::vector<Expression> pieces_;
  std::vector<std::size_t> piece_of_label_;
};

/// A rank's elements of one dimension, in the Context's memory.
class Assembly {
 public:
  /// `coordinates` are the mesh's.
  Assembly(const Space& space, int dimension, const DenseVector<double>& coordinates);

  /// Each gives this rank's term of the sum.
  DenseVector<double> load(const Piecewise& f) const;
  SparseMatrixCSR<double> diffusion(const Piecewise& coefficient) const;
  SparseMatrixBCSR<double> elasticity(const Piecewise& lambda, const Piecewise& mu) const;

  /// The mass matrix of each of a node's unknowns, which it does not couple.
  SparseMatrixCSR<double> vector_mass(const Piecewise& density) const;

 private:
  struct Batch {
    const Block* block;
    Index first;
    Elements elements;
  };

  /// Exact for the stiffness of a straight cell, with at least so many points along each axis.
  Quadrature rule_for(const Batch& batch, int least_points = 1) const;
  DenseVector<double> sample(const Piecewise& f, const Batch& batch, const Quadrature& rule) const;
  std::vector<Elements> all_elements() const;

  const Space& space_;
  const DenseVector<double>& coordinates_;
  std::vector<Batch> batches_;
};

/// In the space's Context.
DenseVector<double> coordinates_of(const Space& space);

}  // namespace lafem::fem
