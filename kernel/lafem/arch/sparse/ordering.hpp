#pragma once

#include <lafem/arch/sparse/csr_storage.hpp>

#include <vector>

namespace lafem::detail::arch {

/// The reverse Cuthill-McKee order of the graph of A + A^T: the old number of each new row. Runs on the host.
std::vector<Column> reverse_cuthill_mckee(const CsrStorage& a);

}  // namespace lafem::detail::arch
