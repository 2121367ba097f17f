#pragma once

#include <lafem/driver/system.hpp>

namespace lafem::detail {

/// The largest number that a format with arithmetic of its own holds.
inline double largest_in(Format format) { return format == wide_format(format) ? 0x1.fp1023 : 0x1.fp127; }

/// The power of two that brings a norm near 1. Scaling by it is exact, and keeps squares in range.
double unit_for(double norm);

/// One solve in progress: x, b and the true residual r, all in double precision. All is collective, and
/// waits.
class Iterate {
 public:
  enum class Verdict { taken, refused, overflowed };

  /// Takes the caller's x and b, and finds the first residual. `room` has two vectors in double precision,
  /// and two more if the caller's are not.
  Iterate(const System& system, const ColumnsView& room, const VectorView& callers_x,
          const VectorView& callers_b, double tolerance);

  /// NaN if the input holds one.
  double relative_residual() const;

  /// The tolerance, as a bound on `residual_norm`.
  double goal() const { return tolerance_ * reference; }
  bool has_converged() const { return residual_norm <= goal(); }

  /// x += unit e, for a correction e that solves the scaled system for r / unit. It is refused, and nothing
  /// changes, if the residual's norm would be above `most`.
  Verdict correct(const VectorView& e, double unit, double most);

  /// Goes back to an x that was put aside.
  void restore(const VectorView& earlier);

  /// Stores x as the caller's, and returns the relative residual of what was stored.
  double finish();

  VectorView x;
  VectorView b;
  VectorView r;
  double reference = 0;  ///< the norm that residuals are relative to
  double x_norm = 0;
  double residual_norm = 0;

 private:
  void measure();

  const System& system_;
  VectorView callers_;
  VectorView spare_;  // takes each new x first, and then swaps with it
  double tolerance_;
};

}  // namespace lafem::detail
