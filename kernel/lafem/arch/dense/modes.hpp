#pragma once

namespace lafem {

/// What is done to a matrix before it is used. For real matrices, conjugation changes nothing.
enum class Op { none, transpose, conjugate_transpose, conjugate };

/// The side from which the triangular matrix multiplies.
enum class Side { left, right };

/// The triangle that is stored, before any Op.
enum class Uplo { lower, upper };

/// A unit diagonal is taken as ones, and not read.
enum class Diag { non_unit, unit };

/// Grows only at the end.
struct DenseOptions {
  /// Lets a GPU round float operands to 11 bits, to multiply them on its tensor cores.
  bool tf32 = false;
};

namespace detail {

struct TriangleModes {
  Side side;
  Uplo uplo;
  Op op;
  Diag diag;
};

}  // namespace detail
}  // namespace lafem
