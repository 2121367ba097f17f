// The public interface. It needs no CUDA, MPI, Boost or BLAS header. Whatever lies in a namespace `detail`
// is internal, and may change in any release; but members that a public class inherits from there are public.
//
// Three concepts from there name the entry types that a template takes. `ArithmeticEntry` is float, double or
// a std::complex of them; `Entry` adds Half and BFloat16; and `VectorEntry` adds Fixed16 and ComplexFixed16.
#pragma once

#include <lafem/container/block_vectors.hpp>
#include <lafem/container/dense_eigenpairs.hpp>
#include <lafem/container/dense_matrix.hpp>
#include <lafem/container/dense_vector.hpp>
#include <lafem/container/factorization.hpp>
#include <lafem/container/filter.hpp>
#include <lafem/container/matrix_batch.hpp>
#include <lafem/container/multi_vector.hpp>
#include <lafem/container/out_of_core.hpp>
#include <lafem/container/sparse/assembly.hpp>
#include <lafem/container/sparse/block_operator.hpp>
#include <lafem/container/sparse/integrator.hpp>
#include <lafem/container/sparse/sparse_algebra.hpp>
#include <lafem/container/sparse/sparse_matrix_banded.hpp>
#include <lafem/container/sparse/sparse_matrix_bcsr.hpp>
#include <lafem/container/sparse/sparse_matrix_cscr.hpp>
#include <lafem/container/sparse/sparse_matrix_csr.hpp>
#include <lafem/container/sparse/sparse_matrix_sell.hpp>
#include <lafem/container/sparse/sparse_vector.hpp>
#include <lafem/coupled/coupled.hpp>
#include <lafem/driver/analyze.hpp>
#include <lafem/driver/chosen_part.hpp>
#include <lafem/driver/solver.hpp>
#include <lafem/eigen/eigen_solver.hpp>
#include <lafem/gallery/problem.hpp>
#include <lafem/global/comm.hpp>
#include <lafem/global/gate.hpp>
#include <lafem/global/global_algebra.hpp>
#include <lafem/global/global_checkpoint.hpp>
#include <lafem/io/checkpoint.hpp>
#include <lafem/io/input_file.hpp>
#include <lafem/io/matrix_file.hpp>
#include <lafem/io/matrix_market.hpp>
#include <lafem/io/output_file.hpp>
#include <lafem/io/vector_text.hpp>
#include <lafem/multigrid/multigrid.hpp>
#include <lafem/multigrid/rigid_body_modes.hpp>
#include <lafem/precond/combinations.hpp>
#include <lafem/precond/parts.hpp>
#include <lafem/runtime/context.hpp>
#include <lafem/runtime/scalar.hpp>
#include <lafem/util/config.hpp>
#include <lafem/util/error.hpp>
