#pragma once

#include <lafem/driver/attempt.hpp>

namespace lafem::detail {

/// The largest number that a format with arithmetic of its own holds.
inline double largest_in(Format format) { return format == wide_format(format) ? 0x1.fp1023 : 0x1.fp127; }

/// Takes a caller's x and b into double precision, finds the first residual, and in the end hands x back.
class Workplace {
 public:
  /// `room` has two vectors in double precision, and two more if the caller's are not.
  Workplace(const System& system, const ColumnsView& room, const VectorView& x, const VectorView& b,
            double tolerance);

  double relative_residual() const;

  /// Stores x, and returns the relative residual of what was stored.
  double finish();

  Iterate iterate;

 private:
  void measure();

  const System& system_;
  VectorView callers_;
  double tolerance_;
};

}  // namespace lafem::detail
