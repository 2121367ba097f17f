#include <lafem/arch/amg/strength.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/dense/batch.hpp>
#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/krylov/steps.hpp>
#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/arch/sparse/solver_tasks.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/precond/jacobi.hpp>
#include <lafem/precond/setup.hpp>

namespace lafem::detail {
namespace {

class Jacobi final : public ApproximateInverse {
 public:
  Jacobi(const Context& where, const VectorView& inverse, Format vectors)
      : ApproximateInverse(where, inverse.size, vectors), inverse_(where, size, vectors) {
    arch::copy(context, inverse_, inverse);
  }

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const override {
    for (int j = 0; j < z.count; ++j) run<arch::Weigh>(queue, Factor::of(1), inverse_, r[j], z[j]);
    sum_dot(queue, dot, r, z);
  }

  const VectorView* diagonal() const override { return &inverse_; }

 private:
  WorkVector inverse_;
};

WorkVector magnitudes_of(const Context& context, const VectorView& entries) {
  WorkVector sizes(context, entries.size, Format::float64);
  with_type(WideTypes{}, entries.format, [&]<class W>(W) {
    for_each(context, entries.size,
             arch::RootOfInverse<W>{static_cast<const W*>(entries.data), static_cast<double*>(sizes.data)});
  });
  run<arch::Weigh>(context, Factor::of(1), sizes, sizes, sizes);
  return sizes;
}

}  // namespace

Inverse make_jacobi(const Context& context, const VectorView& inverse_diagonal, Format vectors,
                    bool definite) {
  if (definite) return std::make_shared<Jacobi>(context, magnitudes_of(context, inverse_diagonal), vectors);
  return std::make_shared<Jacobi>(context, inverse_diagonal, vectors);
}

/// Blocks that are stored row by row are their transposes to the batch, and so are the inverses.
Inverse make_block_jacobi(const CsrStorage& a, int block_size, Precision precision) {
  const Context& context = a.context;
  const Index count = divide_up(a.rows, block_size);
  const Buffer blocks(context, count * block_size * block_size, bytes_of(a.format));
  with_type(WideTypes{}, a.format, [&]<class W>(W) {
    for_each(context, count * block_size, arch::TakeBlockRow<W>{a.view(), block_size, blocks.as<W>()});
  });
  const BatchView batch{MatrixView::packed(blocks.data(), block_size, block_size, a.format), count};
  const auto failure = collect<FirstIndex>(
      context, [&](FirstIndex* first) { arch::batch_invert(context, batch, batch, first); });
  if (failure.found())
    throw Unusable{SolveStatus::zero_diagonal, failure.value / max_batch_side * block_size,
                   "starts a singular block, which block Jacobi cannot invert"};

  const CsrStorage inverse =
      arch::write_rows(context, a.rows, a.rows, arch::ListBlockRow{{}, a.rows, block_size},
                       count * block_size * block_size)
          .gather(blocks, a.format);
  const Precision kept = precision == Precision::full ? precision : Precision::single;
  return as_inverse(WorkingMatrix(SplitCsr::of(inverse), true).in(kept), values_in(kept, a.format));
}

}  // namespace lafem::detail
