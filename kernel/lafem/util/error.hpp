#pragma once

#include <stdexcept>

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

/// A GPU was asked for and is missing, or it reported a failure.
class DeviceError : public Error {
 public:
  using Error::Error;
};

}  // namespace lafem
