#pragma once

#include <lafem/driver/system.hpp>

#include <cmath>

namespace lafem::detail {

/// The largest number that a format with arithmetic of its own holds.
inline double largest_in(Format format) { return format == wide_format(format) ? 0x1.fp1023 : 0x1.fp127; }

/// The power of two that brings a norm near 1. Scaling by it is exact, and keeps squares in range.
double unit_for(double norm);

/// One solve in progress: x, b and the true residual r, all in double precision. The prescribed unknowns
/// always have their values, and r is zero in their rows. All is collective, and waits.
///
/// A solve is finished when three residuals are within the tolerance, each relative to that of the simplest
/// x: that of all rows, that of the equations alone, and that of the equations scaled to like size. A
/// backward error of a few roundings stands in for the last two, and for the first where rounding keeps it
/// too high.
class Iterate {
 public:
  enum class Verdict { taken, refused, overflowed };

  /// What is known of one x.
  struct Measures {
    double x_norm = 0;
    double all = 0;  ///< the norms of the three residuals
    double equations = 0;
    double scaled = 0;

    // Only where the residual is near its floor.
    double backward_error = HUGE_VAL;
    double floor = 0;  ///< of `all`
  };

  /// The vectors in double precision that the room has to hold.
  static int room_for(const System& system) { return system.format == system.wide ? 3 : 4; }

  /// Takes the caller's x and b, and finds the first residual. It changes x only as the filter asks.
  Iterate(const System& system, const ColumnsView& room, const VectorView& callers_x,
          const VectorView& callers_b, double tolerance);

  const Measures& now() const { return now_; }
  const Measures& references() const { return references_; }
  double tolerance() const { return tolerance_; }

  /// The relative residual of all rows, for the present x and for the caller's start. It is NaN if the input
  /// is not finite.
  double relative_residual() const { return relative(now_); }
  double first_residual() const { return relative(first_); }

  /// The largest of the three relative residuals.
  double error() const;

  /// The factor by which the residual has to fall until the solve is finished.
  double distance() const { return distance_of(now_); }
  bool is_finished() const { return distance() <= 1; }
  bool has_converged() const { return is_finished() && relative_residual() <= tolerance_; }

  /// Whether the backward error has been seen to be a few roundings in this format.
  bool is_at_floor(Format format) const;

  /// x += unit e, for a correction e that solves the scaled system for r / unit. It is refused, and nothing
  /// changes, if the new x is worse by every measure; unless it `may_worsen`.
  Verdict correct(const VectorView& e, double unit, bool may_worsen);

  /// Goes back to an x that was put aside, or to the caller's start.
  void restore(const VectorView& earlier);
  void return_to_start();

  /// r = b - A x, filtered, in all rows.
  void plain_residual(const VectorView& to, const VectorView& of) const;

  /// Stores x as the caller's. The measures are then those of what was stored.
  void store();

  /// Returns the backward error of x, which it measures at most once; NaN for a matrix-free operator.
  double backward_error();

  /// A vector that is free between corrections.
  const VectorView& scratch();

  VectorView x;
  VectorView b;
  VectorView r;

 private:
  void set_simplest(const VectorView& v) const;
  void impose_constraints();
  Measures norms_of(const VectorView& v, double v_norm, bool is_reduced) const;
  Measures measure(const VectorView& v, double v_norm) const;
  double rounding_in(const Measures& measures) const;
  double relative(const Measures& measures) const;
  double hidden_error(const Measures& measures) const;
  double distance_of(const Measures& measures) const;
  void save_start_before_writing(const VectorView& v);

  const System& system_;
  VectorView callers_;
  VectorView spare_;  // takes each new x first, and then swaps with it
  VectorView start_;  // a copy of the caller's x, once that has been overwritten, unless it was zero
  bool is_start_overwritten_ = false;
  double tolerance_;
  Measures references_;
  Measures first_;
  Measures now_;
};

}  // namespace lafem::detail
