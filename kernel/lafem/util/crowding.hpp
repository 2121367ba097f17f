#pragma once

#include <lafem/util/portable.hpp>

namespace lafem::detail {

/// Notices that other processes use this one's cores. OpenMP's threads spin while they wait for each other,
/// so a thread that has lost its core then holds up every loop for a whole time slice. Times are in seconds.
class Crowding {
 public:
  /// Returns how many of the `most` threads to use now.
  int threads(int most, double now) const { return now < until_ ? larger(most >> halvings_, 1) : most; }

  /// Records the time for which a parallel loop has waited for a thread that was not running.
  void note(double stall, double now) {
    if (stall < shortest_slice) return;
    lost_ = larger(lost_ - bearable_share * (now - stall - latest_), 0.0) + smaller(stall, usual_slice);
    latest_ = now;
    if (lost_ < bearable_loss) return;
    halvings_ = now < until_ ? smaller(halvings_ + 1, most_halvings) : 1;
    until_ = now + respite;
    lost_ = 0;
  }

 private:
  // Linux gives a thread 0.75 to 3 ms at a time. One long stall, as a virtual machine has, counts as one
  // slice.
  static constexpr double shortest_slice = 0.5e-3;
  static constexpr double usual_slice = 3e-3;

  // Stalls may take this share of the time. Once they exceed it by the bearable loss, the threads are halved.
  static constexpr double bearable_share = 0.25;
  static constexpr double bearable_loss = 3 * usual_slice;

  // All threads are tried again after this time, so that each new try costs a few percent.
  static constexpr double respite = 0.3;

  // So many halvings leave one thread on any machine, and keep the shift defined.
  static constexpr int most_halvings = 16;

  double lost_ = 0;
  double latest_ = 0;
  double until_ = 0;
  int halvings_ = 0;
};

}  // namespace lafem::detail
