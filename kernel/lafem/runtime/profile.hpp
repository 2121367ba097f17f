#pragma once

#include <lafem/util/portable.hpp>

#include <string>
#include <vector>

namespace lafem {

/// The calls of one operation. An operation that is made of others counts as one.
struct ProfileEntry {
  std::string name;    ///< The operation has this name, such as "axpy".
  Index calls = 0;     ///< The number of times that the operation was called.
  Index bytes = 0;     ///< The bytes that all calls together had to move.
  Index flops = 0;     ///< The floating-point operations of all calls together.
  double seconds = 0;  ///< The time that all calls together ran on the device.
};

/// What ran between a Context's start_profile() and stop_profile().
struct Profile {
  std::vector<ProfileEntry> entries;  ///< One entry for each operation, with the most time first.
  double peak_bandwidth = 0;  ///< The bytes a second, read and written, of a large copy on this device.

  /// An entry's bytes a second, divided by the peak bandwidth. It can exceed 1 where the operands stay in a
  /// cache.
  double share_of_peak(const ProfileEntry& entry) const {
    return entry.seconds > 0 ? static_cast<double>(entry.bytes) / entry.seconds / peak_bandwidth : 0;
  }

  /// Returns a table for people, with a line for each operation: calls, GB, GFLOP, ms and the share of the
  /// peak.
  std::string table() const;

  /// Returns a JSON object with `peak_bandwidth` and a list of `operations`, each with its fields and its
  /// `share_of_peak`.
  std::string json() const;
};

}  // namespace lafem
