// Dropping the small entries of a real matrix.
#pragma once

#include <lafem/arch/sparse/pattern_tasks.hpp>

namespace lafem::detail::arch {

/// Which entries stay, and what becomes of the others.
enum class ThinningRule {
  strong_couplings,  ///< the diagonal and the most negative ones stay
  lumping,           ///< the diagonal and the largest stay, and the diagonal takes up the others
  truncation,        ///< the largest stay, and take up the others in proportion to their size
};

LAFEM_HOST_DEVICE double size_under(ThinningRule rule, double value) {
  return rule == ThinningRule::strong_couplings ? -value : magnitude(value);
}

/// A share of each row's largest size.
struct FindThreshold {
  static constexpr const char* name = "amg_thinning";
  SplitView a;
  ThinningRule rule;
  double share;
  double* thresholds;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    double most = 0;
    a.each_in<double>(row, [&](Index column, double value) {
      if (column != row || rule != ThinningRule::strong_couplings)
        most = larger(most, size_under(rule, value));
    });
    thresholds[row] = share * most;
  }
};

struct ListAboveThreshold {
  static constexpr const char* name = "amg_thinning";
  RowWriter out;
  CsrView a;
  ThinningRule rule;
  bool keeps_diagonal;
  const double* thresholds;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    out.write(row, [&](const auto& take) {
      for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k) {
        if ((keeps_diagonal && a.indices[k] == row) || size_under(rule, a.value<double>(k)) > thresholds[row])
          take(a.indices[k], k);
      }
    });
  }
};

/// Gives a thinned row the sum that it had.
struct RestoreRowSum {
  static constexpr const char* name = "amg_thinning";
  SplitView thinned;
  SplitView a;
  ThinningRule rule;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    double lost = 0;
    double size = 0;
    a.each_in<double>(row, [&](Index /*column*/, double value) { lost += value; });
    thinned.each_in<double>(row, [&](Index /*column*/, double value) {
      lost -= value;
      size += magnitude(value);
    });
    thinned.each_in<double>(row, [&](Index column, double& value) {
      if (rule == ThinningRule::lumping) value += column == row ? lost : 0;
      else if (size > 0) value += lost * (magnitude(value) / size);
    });
  }
};

}  // namespace lafem::detail::arch
