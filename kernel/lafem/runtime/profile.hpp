#pragma once

#include <lafem/util/portable.hpp>

#include <string>
#include <vector>

namespace lafem {

/// The calls of one operation. An operation that is made of others counts as one.
struct ProfileEntry {
  std::string name;
  Index calls = 0;
  Index bytes = 0;
  Index flops = 0;
  double seconds = 0;  ///< on the device
};

/// What ran between a Context's start_profile() and stop_profile().
struct Profile {
  std::vector<ProfileEntry> entries;  ///< the most time first
  double peak_bandwidth = 0;          ///< bytes a second, read and written, of a large copy on this device

  /// Can exceed 1 where the operands stay in a cache.
  double share_of_peak(const ProfileEntry& entry) const {
    return entry.seconds > 0 ? static_cast<double>(entry.bytes) / entry.seconds / peak_bandwidth : 0;
  }

  std::string table() const;
  std::string json() const;
};

}  // namespace lafem
