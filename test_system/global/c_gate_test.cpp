#include "ranks_fixture.hpp"

#include <lafem.h>

namespace lafem::test {
namespace {

using CGate = OnRanks;

/// Each rank has one spring of a chain, and each of its ends is tied to the ground too.
TEST_F(CGate, JoinsTheRanksSprings) {
  lafem_context* all = nullptr;
  lafem_context* local = nullptr;
  lafem_gate* gate = nullptr;
  lafem_csr* spring = nullptr;
  lafem_global_csr* a = nullptr;
  lafem_vector* x = nullptr;
  lafem_vector* distributed = nullptr;
  lafem_vector* image = nullptr;
  const std::int64_t ids[] = {comm.rank(), comm.rank() + 1};
  const std::int64_t offsets[] = {0, 2, 4};
  const std::int32_t columns[] = {0, 1, 0, 1};
  const double values[] = {2, -1, -1, 2};
  std::int64_t size = 0;
  std::int64_t own = 0;
  ASSERT_FALSE(lafem_context_create_mpi(&all, MPI_Comm_c2f(MPI_COMM_WORLD), int(backend)) ||
               lafem_context_local(&local, all) || lafem_gate_create(&gate, all, ids, 2, 1) ||
               lafem_gate_sizes(&size, &own, gate) ||
               lafem_csr_create(&spring, local, LAFEM_DOUBLE, 2, 2, offsets, columns, values, 0) ||
               lafem_gate_matrix(&a, spring, gate) || lafem_vector_create(&x, local, LAFEM_DOUBLE, size) ||
               lafem_vector_create(&distributed, all, LAFEM_DOUBLE, own) ||
               lafem_vector_create(&image, all, LAFEM_DOUBLE, own))
      << lafem_last_error();
  const auto read = [&] {
    std::array<double, 2> entries{};
    lafem_vector_download(entries.data(), x);
    return entries;
  };
  const std::array springs_at_node{comm.rank() == 0 ? 1.0 : 2.0, is_last() ? 1.0 : 2.0};

  lafem_number dot{};
  EXPECT_FALSE(lafem_fill(x, {1, 0}) || lafem_gate_sync_1(x, gate) || lafem_gate_dot(&dot, x, x, gate) ||
               lafem_gate_to_distributed(distributed, x, gate) || lafem_gate_sync_0(x, gate));
  EXPECT_EQ(dot.re, comm.size() + 1);
  EXPECT_EQ(read(), springs_at_node);
  EXPECT_FALSE(lafem_global_csr_apply(image, a, distributed, {3, 0}, {0, 0}) ||
               lafem_gate_to_local(x, image, gate));
  EXPECT_EQ(read(), (std::array{3 * springs_at_node[0], 3 * springs_at_node[1]}));

  // The diagonal alone, in rows that count through the ranks.
  const std::int64_t steps[] = {0, 1, 2};
  const std::int64_t diagonal[] = {ids[2 - own], ids[1]};
  EXPECT_FALSE(lafem_global_csr_set_entries(a, steps, diagonal, std::array{5.0, 5.0}.data(), 0) ||
               lafem_global_csr_apply(image, a, distributed, {1, 0}, {0, 0}) ||
               lafem_gate_to_local(x, image, gate))
      << lafem_last_error();
  EXPECT_EQ(read(), (std::array{5.0, 5.0}));

  for (lafem_vector* each : {x, distributed, image}) lafem_vector_destroy(each);
  lafem_global_csr_destroy(a);
  lafem_csr_destroy(spring);
  lafem_gate_destroy(gate);
  for (lafem_context* each : {all, local}) lafem_context_destroy(each);
}

}  // namespace
}  // namespace lafem::test
