#pragma once

#include "slip.hpp"

namespace lafem::fem {

/// The motions of each body that its supports leave free: a constant for a scalar field, and else
/// translations and rotations. They are the null space of the matrix. All is collective.
class FreeMotions {
 public:
  /// The weights of three translations, and of three rotations about the body's centre.
  using Motion = std::array<double, 6>;

  /// Makes an empty set, for a system that something else holds.
  explicit FreeMotions(const Space& space) : space_(space) {}

  /// Finds the motions that the fixed and the slipping nodes leave free. The space must outlive the result.
  FreeMotions(const Space& space, const std::vector<char>& is_fixed, const Slips& slips = {});

  bool any() const { return !bodies_.empty(); }

  /// If the load drives a free motion, no solution exists, and this says why. Else it takes from the load
  /// what rounding and quadrature have left along them. `least_size` is that of the sum of its magnitudes.
  std::optional<std::string> balance(DenseVector<double>& load, double least_size = 0) const;

  /// Subtracts the free motions from u, which leaves the solution that is orthogonal to them.
  void remove_from(DenseVector<double>& u) const;

  /// Returns a note for the user that names the first free body and its motions. There must be one.
  std::string note() const;

 private:
  struct FreeBody {
    int body;
    std::vector<Motion> motions;      ///< as they are named
    std::vector<Motion> orthonormal;  ///< over the body's volume
  };

  using Gram = std::array<Motion, 6>;

  Motion along(Index place, const Point& direction) const;
  Point at(const std::vector<double>& field, Index place) const;
  std::vector<Gram> gram_of_supports(const std::vector<char>& is_fixed, const Slips& slips) const;
  void weigh();
  std::vector<Motion> moments_of(const std::vector<double>& field, bool is_weighted) const;
  void subtract(DenseVector<double>& field, const std::vector<Motion>& moments, bool is_weighted) const;
  std::string freedom_of(const FreeBody& free) const;

  const Space& space_;
  std::vector<int> body_at_;    // for each own node, as is the next
  std::vector<double> volume_;  // the integral of its basis function
  std::vector<FreeBody> bodies_;
};

}  // namespace lafem::fem
