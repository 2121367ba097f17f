#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/sparse/csr_view.hpp>

namespace lafem::detail::arch {

/// The first row with each kind of fault.
struct CsrFaults {
  FirstIndex bad_offsets;
  FirstIndex column_outside;
  FirstIndex unsorted;
};

/// Reads nothing outside the arrays, whatever they hold.
struct CheckCsrRow {
  static constexpr const char* name = "check_csr";
  CsrView a;
  CsrFaults* faults;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const Index begin = a.offsets[row];
    const Index end = a.offsets[row + 1];
    if (begin < 0 || end < begin || end > a.nonzeros || (row == 0 && begin != 0) ||
        (row == a.rows - 1 && end != a.nonzeros)) {
      faults->bad_offsets.note(row);
      return;
    }
    for (Index k = begin; k < end; ++k) {
      if (a.indices[k] < 0 || a.indices[k] >= a.columns) faults->column_outside.note(row);
      if (k > begin && a.indices[k] <= a.indices[k - 1]) faults->unsorted.note(row);
    }
  }
};

/// Waits.
CsrFaults faults_of(const Context& context, const CsrView& a);

/// Throws ArgumentError, naming the row, unless the arrays hold a matrix with sorted rows. Waits.
void check_csr(const Context& context, const CsrView& a, const char* operation);

}  // namespace lafem::detail::arch
