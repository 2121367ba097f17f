#pragma once

#include <lafem/eigen/shifted_inverse.hpp>

namespace lafem::detail {

/// What is known of one approximate eigenpair.
struct RitzPair {
  double value;
  double residual;  ///< relative, as an EigenResult gives it
  double floor;     ///< the residual that rounding to double precision explains
};

/// The locally optimal block preconditioned conjugate gradient method (Knyazev, 2001). Each step takes the
/// best vectors X from the span of the present ones, their last changes P, and their preconditioned residuals
/// W. P is kept orthonormal to X, which keeps the small problem well-conditioned (Hetmaniuk and Lehoucq,
/// 2006). V is double or complex double. All is collective, and waits.
template <class V>
class Lobpcg {
 public:
  /// It seeks the lowest values. The problem must outlive it.
  Lobpcg(const Eigenproblem& problem, int block);

  /// From now on it seeks the values nearest to the inverse's shift s, which must outlive its use. They are
  /// the extreme ones of A = (K - s M)^-1 M. Among K's own Ritz values, a mixture of vectors from both sides
  /// of s would pass for a near one.
  void invert_by(const ShiftedInverse& inverse) { inverse_ = &inverse; }

  /// X becomes the Ritz vectors in the span of the first A X of another, which has just such an inverse.
  /// Those are purer than its X: they lack rough errors, and any motion without mass.
  void take_images_of(const Lobpcg& other);

  /// Multiplies X anew, which takes in new matrices and removes the drift of the recurrences. If X is short
  /// of vectors, random ones are added.
  void restart();

  /// Improves all of X with the residuals of these pairs.
  void step(const ShiftedInverse& preconditioner, const std::vector<int>& active);

  /// One for each vector of X, the most wanted first; with an inverse they are those of A. There are fewer
  /// than the block has only if the problem has no more.
  const std::vector<RitzPair>& pairs() const { return pairs_; }
  MultiVector<V> vectors() { return basis_.s.vectors(0, std::ssize(pairs_)); }

  /// Judges the pairs by products of their own, as the vectors are now.
  void verify();

 private:
  /// Vectors S = [X P W] with A S and M S. Without an inverse, A is K.
  struct Basis {
    Basis(const Context& context, Index size, Index count)
        : s(context, size, count), as(context, size, count), ms(context, size, count) {}

    MultiVector<V> s;
    MultiVector<V> as;
    MultiVector<V> ms;
  };

  void multiply(Index first, Index count);
  DenseMatrix<V> gram(const MultiVector<V>& x, const MultiVector<V>& y, Index count) const;
  std::vector<Index> most_wanted(const std::vector<double>& values) const;
  void extract(Index count, const std::vector<int>& changing);
  void measure();

  const Eigenproblem& problem_;
  Context context_;
  int block_;
  const ShiftedInverse* inverse_ = nullptr;
  Basis basis_;
  MultiVector<V> spare_;  // the residuals come first
  std::vector<RitzPair> pairs_;
  std::vector<double> residual_norms_;
  Index changes_ = 0;  // the vectors of P
};

}  // namespace lafem::detail
