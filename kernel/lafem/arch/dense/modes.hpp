#pragma once

namespace lafem {

/// What is done to a matrix before it is used. For real matrices, conjugation changes nothing.
enum class Op {
  none,                 ///< A is used as it is.
  transpose,            ///< A^T is used.
  conjugate_transpose,  ///< A^H is used.
  conjugate             ///< Each entry is conjugated in its place.
};

/// The side from which the triangular matrix multiplies.
enum class Side {
  left,  ///< The product is op(T) B.
  right  ///< The product is B op(T).
};

/// The triangle that is stored, before any Op.
enum class Uplo {
  lower,  ///< The entries on and below the diagonal are read.
  upper   ///< The entries on and above the diagonal are read.
};

/// Whether the diagonal of a triangular matrix is stored.
enum class Diag {
  non_unit,  ///< The diagonal is read from the matrix.
  unit       ///< The diagonal is taken as ones, and not read.
};

/// The settings of gemm, trmm and trsm. Grows only at the end.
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
