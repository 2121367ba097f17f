#pragma once

#include <lafem/arch/sparse/csr_storage.hpp>

#include <vector>

namespace lafem::detail {

/// The part of each block of rows of a square matrix on the host, such that few entries couple the parts.
/// METIS finds them; a build without it cuts the reverse Cuthill-McKee order into pieces.
std::vector<int> partition_graph(const CsrStorage& a, int block_size, int parts);

/// The same for a symmetric matrix of doubles whose diagonal has the nodes' weights, and the rest the edges'.
std::vector<int> partition_weighted_graph(const CsrStorage& weights, int parts);

}  // namespace lafem::detail
