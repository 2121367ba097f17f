#pragma once

#include <lafem/util/portable.hpp>

#include <stdexcept>
#include <string>

namespace lafem {

/// The base of all that the library throws. The text names the operation and the values at fault.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Operands that do not fit together, or a value out of range. Nothing was written.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be opened or understood. The text starts with its name and, if one is at fault, the
/// line.
class FileError : public Error {
 public:
  using Error::Error;
};

/// Memory or disk space ran out. The Context and all containers remain usable.
class ResourceError : public Error {
 public:
  using Error::Error;
};

/// A GPU or MPI was asked for and is missing, or it reported a failure.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// A factorisation or inversion met a pivot that shows the matrix to be singular, or not positive definite.
class PivotError : public Error {
 public:
  /// Makes an error with this text, for a pivot of the given matrix of a batch.
  PivotError(const std::string& text, Index pivot, Index matrix = 0)
      : Error(text), pivot_(pivot), matrix_(matrix) {}

  /// The pivot's column, counted from 0.
  Index pivot() const { return pivot_; }

  /// The place of the matrix in its batch, counted from 0; 0 for a single matrix.
  Index matrix() const { return matrix_; }

 private:
  Index pivot_;
  Index matrix_;
};

}  // namespace lafem
