// One instance of MUMPS in any of its four arithmetics. Its controls and results go by the numbers of the
// MUMPS Users' Guide, which count from 1.
#pragma once

#include <lafem/runtime/context.hpp>

#include <memory>
#include <span>

namespace lafem::detail {

class MumpsInstance {
 public:
  /// The values of SYM and of JOB.
  enum Kind { unsymmetric = 0, definite = 1, symmetric = 2 };
  enum Job { analyse = 1, factor = 2, solve = 3 };

  /// It spans the Context's ranks, so making one, running it and destroying it are collective. Throws
  /// DeviceError if MUMPS cannot be loaded.
  static std::unique_ptr<MumpsInstance> make(const Context& context, Format format, Kind kind);

  MumpsInstance() = default;
  MumpsInstance(const MumpsInstance&) = delete;
  MumpsInstance& operator=(const MumpsInstance&) = delete;
  virtual ~MumpsInstance() = default;

  /// Returns INFOG(1), which is negative on failure. MUMPS is not thread-safe, so one job runs at a time in
  /// the whole process.
  virtual int run(Job job) = 0;

  virtual int& icntl(int number) = 0;
  virtual void set_cntl(int number, double value) = 0;
  virtual int info(int number) const = 0;
  virtual int infog(int number) const = 0;
  virtual double rinfog(int number) const = 0;

  // These arrays stay the caller's. Indices count from 1.

  /// The places of this rank's entries, and then their values.
  virtual void set_pattern(Index size, std::span<int> rows, std::span<int> columns) = 0;
  virtual void set_values(void* values) = 0;

  /// The room for the factors and the frontal matrices, in entries; null lets MUMPS allocate it.
  virtual void set_workspace(void* room, Index entries) = 0;

  // On the first rank alone.
  virtual void set_ordering(int* places) = 0;
  virtual void set_right_hand_sides(void* columns, int count, Index stride) = 0;
  virtual std::span<const int> ordering() const = 0;
  virtual std::span<const int> null_pivots() const = 0;
};

/// Throws DeviceError, saying what is missing, unless MUMPS can be loaded for this Context.
void require_mumps(const Context& context);

}  // namespace lafem::detail
