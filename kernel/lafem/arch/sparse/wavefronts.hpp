#pragma once

#include <lafem/arch/sparse/csr_view.hpp>

#include <functional>
#include <vector>

namespace lafem::detail {

struct SparseTriangle;

/// Level scheduling (Anderson and Saad, 1989) of a triangular sweep on the CPU. Consecutive rows form runs,
/// which keep the streams through memory, and the runs of one front do not wait for each other.
class Wavefronts {
 public:
  Wavefronts() = default;
  explicit Wavefronts(const SparseTriangle& t);

  /// Calls take(begin, end) on the turns of all rows, on all threads if the fronts are wide enough for that
  /// to pay.
  void sweep(const std::function<void(Index, Index)>& take) const;

 private:
  struct Run {
    Column begin;
    Column end;
  };

  Index rows_ = 0;
  int least_threads_ = INT32_MAX;
  std::vector<Run> runs_;      // front by front
  std::vector<Index> starts_;  // of each front among those, and their end
};

}  // namespace lafem::detail
