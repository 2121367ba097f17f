#pragma once

#include <lafem/arch/sparse/csr_storage.hpp>

#include <vector>

namespace lafem::detail {

/// The part of each block of rows of a square matrix on the host, such that few entries couple the parts.
/// METIS finds them; a build without it cuts the reverse Cuthill-McKee order into pieces.
std::vector<int> partition_graph(const CsrStorage& a, int block_size, int parts);

}  // namespace lafem::detail
