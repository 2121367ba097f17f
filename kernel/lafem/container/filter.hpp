// Constraints as in-place operations on vectors of any format. None waits.
#pragma once

#include <lafem/container/dense_vector.hpp>
#include <lafem/container/sparse/sparse_matrix_bcsr.hpp>

#include <memory>
#include <span>
#include <vector>

namespace lafem {

namespace detail {
class FilterStep;
enum class Form { rhs, sol, def, cor };
}  // namespace detail

/// A chain of constraints; by default, of none. It never changes, so copies share it.
class Filter {
 public:
  /// Makes the empty chain, which leaves every vector as it is.
  Filter() = default;

  /// Returns the chain that applies this filter and then the next.
  Filter then(const Filter& next) const;

  /// Whether the chain has no constraint.
  bool empty() const { return steps_.empty(); }

  /// Filters a right-hand side in place, so that it fits the constrained system.
  template <class T>
  void rhs(DenseVector<T>& v) const {
    apply(v, detail::Form::rhs);
  }

  /// Filters a solution in place, so that it meets the constraints with their prescribed values.
  template <class T>
  void sol(DenseVector<T>& v) const {
    apply(v, detail::Form::sol);
  }

  /// Filters a defect, or residual, in place: removes the part that the constraints take up.
  template <class T>
  void def(DenseVector<T>& v) const {
    apply(v, detail::Form::def);
  }

  /// Filters a correction in place, so that a filtered solution stays one when it is added.
  template <class T>
  void cor(DenseVector<T>& v) const {
    apply(v, detail::Form::cor);
  }

 protected:
  explicit Filter(std::shared_ptr<const detail::FilterStep> step) : steps_{std::move(step)} {}
  const detail::FilterStep& step() const;

 private:
  friend detail::Containers;
  void apply(const detail::AnyVector& v, detail::Form form) const;

  std::vector<std::shared_ptr<const detail::FilterStep>> steps_;
};

/// Dirichlet values: rhs and sol set v_i = g_i, and def and cor set v_i = 0. Indices and values are on the
/// host; if an index repeats, the last value holds. With no values, they are zeros.
class UnitFilter : public Filter {
 public:
  /// Fixes the listed entries of vectors that have `size` entries in all.
  UnitFilter(const Context& context, Index size, IndexSpan indices, std::span<const double> values = {});
  UnitFilter(const Context& context, Index size, IndexSpan indices,
             std::span<const std::complex<double>> values);

  /// Fixes one unknown of some nodes of a blocked vector, which has `size` entries in all.
  static UnitFilter component(const Context& context, Index size, int block_size, int component,
                              IndexSpan nodes, std::span<const double> values = {});

  /// Makes the fixed rows of a SparseMatrixCSR or SparseMatrixBCSR those of the identity. It waits to see
  /// that their diagonal entries are stored; if one is not, it throws and changes nothing.
  template <detail::RowCompressed Matrix>
  void identity_rows(Matrix& a) const {
    replace_rows(detail::body_of(a), true);
  }

  /// Makes the fixed rows zero, as the other blocks of a coupled system need.
  template <detail::RowCompressed Matrix>
  void zero_rows(Matrix& a) const {
    replace_rows(detail::body_of(a), false);
  }

  /// Keeps a symmetric system symmetric: moves the fixed columns, times their values, to b, and then applies
  /// identity_rows and rhs.
  template <detail::RowCompressed Matrix>
  void eliminate(Matrix& a, DenseVector<typename Matrix::value_type>& b) const {
    eliminate_in(detail::body_of(a), b);
  }

 private:
  void replace_rows(const detail::Operator& a, bool identity) const;
  void eliminate_in(const detail::Operator& a, const detail::AnyVector& b) const;
};

/// Fixes the mean of the solution of a pure Neumann problem. With p the coefficients of the function 1, w the
/// integrals of the basis functions and V = p^T w: rhs and def subtract w (p^T v) / V; cor subtracts p (w^T
/// v) / V; and sol shifts v by a multiple of p until (w^T v) / V is the given mean.
class MeanFilter : public Filter {
 public:
  /// Copies p and w. Waits.
  MeanFilter(const DenseVector<double>& p, const DenseVector<double>& w, double mean = 0);
};

/// Removes the normal component at some nodes of a blocked vector, which has `size` entries in all; the same
/// in each form. The normals are on the host, `block_size` numbers each, and need not have length one. A node
/// may be listed with several, as on an edge.
class SlipFilter : public Filter {
 public:
  /// Copies the nodes and their normals, one normal for each entry of `nodes`, into the Context.
  SlipFilter(const Context& context, Index size, int block_size, IndexSpan nodes,
             std::span<const double> normals);
};

}  // namespace lafem
