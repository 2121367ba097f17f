#include <lafem/arch/axpby.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/engine/array.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/runtime/collective.hpp>
#include <lafem/solver/dense_inverse.hpp>
#include <lafem/solver/lowest_eigenvector.hpp>
#include <lafem/solver/measure.hpp>

#include <algorithm>

namespace lafem::detail {
namespace {

/// The iterate, the preconditioned residual and the last change span the space that a step searches.
constexpr int span = 3;
/// A matrix of `span` rows and columns, stored column by column.
using Small = std::vector<double>;

Small times(const Small& a, const Small& b) {
  Small c(span * span);
  for (int j = 0; j < span; ++j) {
    for (int i = 0; i < span; ++i) {
      for (int k = 0; k < span; ++k) c[i + j * span] += a[i + k * span] * b[k + j * span];
    }
  }
  return c;
}

/// The combination with the least Rayleigh quotient is the dominant eigenvector of B^-1 D, which squaring
/// brings out. The shift keeps a null vector of B.
std::array<double, span> best_combination(Small b, const Small& d) {
  constexpr double shift = 1e-13;
  constexpr int squarings = 12;
  for (int e = 0; e < span * span; ++e) b[e] += shift * d[e];
  Small power = times(generalised_inverse(std::move(b), span, 1e-12), d);
  for (int k = 0; k < squarings; ++k) {
    const double largest =
        std::abs(std::ranges::max(power, {}, [](double entry) { return std::abs(entry); }));
    for (double& entry : power) entry /= largest;
    power = times(power, power);
  }
  double squares = 0;
  for (int j = 0; j < span; ++j) {
    for (int i = 0; i < span; ++i) squares += power[i] * d[i + j * span] * power[j];
  }
  const double factor = 1 / std::sqrt(squares);
  return {factor * power[0], factor * power[1], factor * power[2]};
}

/// A vector v with B v and D v, which are combined as one.
struct Direction {
  Direction(const Context& context, Index size) : parts(context, size, Format::float64, 3) {
    arch::fill(context, whole(), Factor::of(0));
  }

  VectorView whole() const { return {parts.data, parts.count * parts.stride(), parts.format}; }

  void complete(const Pencil& pencil) const {
    pencil.multiply(parts[1], parts[0]);
    run<arch::Weigh>(pencil.m.context, Factor::of(1), pencil.diagonal, parts[0], parts[2]);
  }

  WorkColumns parts;
};

/// Returns S^T B S and S^T D S for the basis S, with one wait for all their sums.
std::array<Small, 2> gram_matrices(const Context& context, const std::array<Direction, span>& basis) {
  const auto each_upper_entry = [](const auto& visit) {
    for (int matrix = 0, place = 0; matrix < 2; ++matrix) {
      for (int j = 0; j < span; ++j) {
        for (int i = 0; i <= j; ++i) visit(matrix, i, j, place++);
      }
    }
  };
  const auto queued = Array<Cell>::filled(context, span * (span + 1));
  each_upper_entry([&](int matrix, int i, int j, int place) {
    arch::dot(Queue::own_kernels(context), queued + place, basis[i].parts[0], basis[j].parts[1 + matrix]);
  });
  const std::vector<Cell> sums = queued.to_vector();
  std::array<Small, 2> grams{Small(span * span), Small(span * span)};
  each_upper_entry([&](int matrix, int i, int j, int place) {
    grams[matrix][i + j * span] = grams[matrix][j + i * span] = sums[place].re;
  });
  return grams;
}

}  // namespace

double approach_lowest_eigenvector(const Pencil& pencil, const VectorView& x, int steps) {
  const Context& context = pencil.m.context;
  const Queue queue = Queue::own_kernels(context);
  const std::array<Direction, span> basis{{{context, x.size}, {context, x.size}, {context, x.size}}};
  const auto& [iterate, search, change] = basis;
  arch::copy(context, iterate.parts[0], x);
  iterate.complete(pencil);

  for (int step = 0;; ++step) {
    const double quotient = dot_of(context, iterate.parts[0], iterate.parts[1]).re /
                            dot_of(context, iterate.parts[0], iterate.parts[2]).re;
    if (step == steps || !(quotient > 0)) {
      arch::copy(context, x, iterate.parts[0]);
      return quotient;
    }
    const VectorView residual = search.parts[1];
    arch::copy(context, residual, iterate.parts[1]);
    arch::axpby(queue, residual, iterate.parts[2], Factor::of(-quotient), Factor::of(1));
    pencil.m.apply(context, search.parts[0], residual);
    search.complete(pencil);

    const auto [b, d] = gram_matrices(context, basis);
    const auto [of_iterate, of_search, of_change] = best_combination(b, d);
    arch::axpby(queue, change.whole(), search.whole(), Factor::of(of_search), Factor::of(of_change));
    arch::axpby(queue, iterate.whole(), change.whole(), Factor::of(1), Factor::of(of_iterate));
  }
}

}  // namespace lafem::detail
