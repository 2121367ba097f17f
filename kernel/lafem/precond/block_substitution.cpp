#include <lafem/precond/block_substitution.hpp>
#include <lafem/precond/composition.hpp>

#include <algorithm>

namespace lafem::detail {
namespace {

/// A block off the diagonal, with its sign changed.
struct Coupling {
  int row;
  int column;
  SharedOperator negated;
};

/// Its operands are the inverses, and then the couplings.
class BlockSubstitution final : public UnfusedOperator {
 public:
  BlockSubstitution(const Grid& a, Uplo triangle, Operands all, std::vector<Coupling> couplings)
      : UnfusedOperator(a.context, a.format, a.rows, a.columns, std::move(all)),
        axis_(a.axes[0]),
        is_lower_(triangle == Uplo::lower),
        couplings_(std::move(couplings)) {}

  bool takes(Format /*vectors*/) const override { return true; }

 private:
  /// The adjoint is the substitution with the adjoints of all blocks, which fill the other triangle.
  void form(const Queue& queue, const Product& product, bool adjoint) const override {
    const Scratch::Loan rest = scratch.borrow(rows, product.x.format);
    const auto count = static_cast<int>(axis_.sizes.size());
    for (int j = 0; j < product.count; ++j) {
      const Product one = product.only(j);
      for (int k = 0; k < count; ++k) {
        const int i = is_lower_ != adjoint ? k : count - 1 - k;
        VectorView right = block(one.x, i);
        for (const auto& [row, column, negated] : couplings_) {
          if ((adjoint ? column : row) != i) continue;
          const VectorView known = block(one.y, adjoint ? row : column);
          multiply_by(*negated, queue, {block(rest, i), known, Factor::of(1), right.data, Factor::of(1)},
                      adjoint);
          right = block(rest, i);
        }
        multiply_by(*operands[i], queue, {block(one.y, i), right}, adjoint);
      }
    }
  }

  VectorView block(const VectorView& v, int i) const { return v.range(axis_.starts[i], axis_.sizes[i]); }

  Axis axis_;
  bool is_lower_;
  std::vector<Coupling> couplings_;
};

}  // namespace

std::shared_ptr<const Operator> block_substitution(const Grid& a, Uplo triangle, const Operands& inverses) {
  Operands all(inverses.size());
  std::ranges::transform(inverses, all.begin(), in_any_precision);
  std::vector<Coupling> couplings;
  for (const Tile& tile : a.tiles) {
    const auto [row, column] = tile.place;
    if (triangle == Uplo::lower ? row <= column : row >= column) continue;
    const SharedOperator block = tile.transposed ? transpose_of(tile.matrix, tile.conjugated) : tile.matrix;
    couplings.push_back({row, column, all.emplace_back(scaled(block, -tile.factor))});
  }
  return std::make_shared<BlockSubstitution>(a, triangle, std::move(all), std::move(couplings));
}

}  // namespace lafem::detail
