// Matrices from matrices. The operands have one Context and format and shapes that fit, and everything here
// that makes or checks a pattern waits.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/engine/matrix_view.hpp>
#include <lafem/arch/sparse/csr_storage.hpp>

#include <optional>
#include <span>

namespace lafem::detail::arch {

Index longest_row(const Context& context, const CsrView& a);

/// The same pattern with `per_entry` zeros for each entry.
CsrStorage zeros_like(const CsrStorage& pattern, Format format, Index per_entry = 1);

/// Row i has a one in column map(i), and nothing else.
CsrStorage selection_matrix(const Context& context, Format format, const RowOffsets& map, Index rows,
                            Index columns);

CsrStorage identity_matrix(const Context& context, Format format, Index size);

CsrStorage diagonal_matrix(const Context& context, const VectorView& entries);

CsrStorage transpose(const CsrStorage& a, bool conjugated);

/// Row i is row map(i) of A.
CsrStorage select_rows(const CsrStorage& a, const RowOffsets& map, Index count);

/// It shares the arrays if it is all of A.
CsrStorage submatrix(const CsrStorage& a, Range rows, Range columns);

CsrStorage matrix_sum(const CsrStorage& a, const CsrStorage& b);

CsrStorage united_pattern(const CsrStorage& a, const CsrStorage& b);

/// The pattern of the blocks of this shape that hold an entry.
CsrStorage block_pattern(const CsrStorage& a, int height, int width);

/// C += factor op(A). Returns the first row of A with an entry outside C's pattern, or -1.
Index add_entries(const BlockCsrView& c, const CsrStorage& a, Cell factor, bool transposed = false,
                  bool conjugated = false);

/// C += A B. Returns the first row with an entry outside C's pattern, or -1.
Index add_product(const CsrStorage& c, const CsrStorage& a, const CsrStorage& b);

CsrStorage product(const CsrStorage& a, const CsrStorage& b);

/// R A P in double precision, any number of times for the same patterns. On the CPU, R and P may both be in
/// single precision.
class Galerkin {
 public:
  CsrStorage operator()(const CsrStorage& r, const CsrStorage& a, const CsrStorage& p);

 private:
  std::optional<CsrStorage> image_;  // the patterns of A P and of R A P, where the backend needs them
  std::optional<CsrStorage> coarse_;
};

void diagonal(const Queue& queue, const VectorView& to, const CsrView& a);

/// A = diag(left) A diag(right); either may be null.
void scale_entries(const Queue& queue, const BlockCsrView& a, const void* left, const void* right);

/// A matrix as a part of a larger one.
struct Part {
  CsrStorage matrix;
  Index first_row;
  Index first_column;
  Cell factor;
};

/// The parts do not overlap, and those of the same rows come from left to right.
CsrStorage join(const Context& context, Format format, Index rows, Index columns,
                std::span<const Part> parts);

}  // namespace lafem::detail::arch
