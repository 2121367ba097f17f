#pragma once

#include <lafem/driver/system.hpp>
#include <lafem/precond/composition.hpp>

namespace lafem::detail {

/// K and M of an eigenproblem, on the vectors that the filter and K's constraint rows allow. Vectors are in
/// double precision. All is collective.
class Eigenproblem {
 public:
  /// Throws ArgumentError unless both are finite and Hermitian, and M shows no negative eigenvalue.
  Eigenproblem(const SharedOperator& k, const SharedOperator& m, const SolveOptions& options);

  /// Takes new matrices of the same size. Returns false if `stiffness` had to be made anew.
  bool refresh(const SharedOperator& k, const SharedOperator& m, const SolveOptions& options);

  /// y = K x, and y = M x.
  void multiply_by_stiffness(const ColumnsView& y, const ColumnsView& x) const;
  void multiply_by_mass(const ColumnsView& y, const ColumnsView& x) const;

  /// Takes from each vector what the constraints forbid.
  void constrain(const ColumnsView& x) const;

  /// K, and K - shift M, of the matrices as they were given.
  const SharedOperator& unshifted() const { return k_; }
  SharedOperator shifted(double shift) const;

  /// Whether K has rows of multipliers, which have no mass.
  bool has_multipliers() const { return !stiffness.facts.one_sign && has_massless_rows_; }

  System stiffness;

  /// |K v| over |M v| for a random v, which is of the size of the highest eigenvalues.
  double typical_value = 0;

  /// K v itself. Its entries are about as large as K's rows, and so tell the rounding error of a product.
  WorkVector row_sizes;

 private:
  void take_matrices(const SharedOperator& k, const SharedOperator& m);

  SharedOperator k_;
  SharedOperator m_;
  SharedOperator k_product_;
  SharedOperator m_product_;
  double mass_scale_ = 1;  // of m_product_
  bool has_massless_rows_ = false;
};

/// Throws the ArgumentError that names an indefinite M, with what has shown it.
[[noreturn]] void refuse_indefinite_mass(std::string_view sign);

}  // namespace lafem::detail
