#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/sparse/csr_check.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail::arch {

CsrFaults faults_of(const Context& context, const CsrView& a) {
  return collect<CsrFaults>(
      context, [&](CsrFaults* found) { for_each(*device_of(context), a.rows, CheckCsrRow{a, found}); });
}

void check_csr(const Context& context, const CsrView& a, const char* operation) {
  if (a.rows == 0 && a.nonzeros != 0) fail("{}: a matrix with no rows has {} entries", operation, a.nonzeros);
  const CsrFaults faults = faults_of(context, a);
  if (faults.bad_offsets.found()) {
    fail("{}: the row offsets must rise from 0 to the number of entries, {}, but do not in row {}", operation,
         a.nonzeros, faults.bad_offsets.value);
  }
  if (faults.column_outside.found()) {
    fail("{}: row {} has a column outside the {} x {} matrix", operation, faults.column_outside.value, a.rows,
         a.columns);
  }
  if (faults.unsorted.found()) {
    fail("{}: the columns of row {} are unsorted or repeated; from_arrays sorts and sums them", operation,
         faults.unsorted.value);
  }
}

}  // namespace lafem::detail::arch
