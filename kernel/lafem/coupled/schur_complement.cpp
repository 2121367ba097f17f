#include <lafem/arch/axpy.hpp>
#include <lafem/arch/coupled/field_tasks.hpp>
#include <lafem/arch/fill.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/coupled/schur_complement.hpp>
#include <lafem/solver/measure.hpp>

#include <cmath>

namespace lafem::detail {
namespace {

/// alpha is measured on rough multipliers, which meet less than the mass matrix, and theta on the smoothest
/// velocity of all. With these factors, Taylor-Hood elements take a tenth fewer iterations.
constexpr double mass_weight = 1.3;
constexpr double smooth_weight = 2;

WorkVector vector_for(const SplitCsr& a) { return {a.context, a.own.rows, a.own.format}; }

WorkVector image_of(const Operator& a, const VectorView& x) {
  WorkVector y(a.context, a.rows, x.format);
  a.multiply(a.context, {y, x});
  return y;
}

/// factor diag(weights) A
SplitCsr with_rows_scaled(const SplitCsr& a, const VectorView& weights, double factor) {
  SplitCsr scaled = scaled_copy(a, {factor, 0});
  arch::scale_entries(a.context, {scaled.own.view()}, weights.data, nullptr);
  if (a.halo) arch::scale_entries(a.context, {scaled.ghost.view()}, weights.data, nullptr);
  return scaled;
}

/// Random, and so weighted that each row has a like share in r^H diag(d) r.
WorkVector probe_for(const Context& context, const WorkVector& diagonal) {
  WorkVector probe(context, diagonal.size, diagonal.format);
  with_type(WideTypes{}, probe.format, [&]<class W>(W) {
    for_each(context, probe.size,
             arch::DrawProbe<W>{static_cast<const W*>(diagonal.data), entries_before(context, probe.size),
                                static_cast<W*>(probe.data)});
  });
  return probe;
}

/// -r^H B A^-1 G r, with the field's part for A^-1.
double energy_of(const PrimalField& field, const VectorView& r) {
  const WorkVector motion = image_of(*field.a.inverse, image_of(*product_with(field.g), r));
  return -dot_of(field.b.context, r, image_of(*product_with(field.b), motion)).re;
}

/// The Rayleigh quotient of w = A^-1 diag(A), which is smooth.
double lowest_eigenvalue_of(const FieldBlock& a) {
  const Context& context = a.matrix.context;
  const WorkVector diagonal = diagonal_of(a.matrix);
  const WorkVector w = image_of(*a.inverse, diagonal);
  const WorkVector weighted = vector_for(a.matrix);
  run<arch::Weigh>(context, Factor::of(1), diagonal, w, weighted);
  const double quotient = magnitude(dot_of(context, w, diagonal) / dot_of(context, w, weighted));
  return quotient > 0 && quotient < 1 ? quotient : 1;
}

/// The factor between a field's term of S and the diagonal of its -L, for rough multipliers.
double mass_factor_of(const PrimalField& field, const WorkVector& diagonal) {
  const Context& context = field.b.context;
  const WorkVector probe = probe_for(context, diagonal);
  const WorkVector weighted = vector_for(field.b);
  run<arch::Weigh>(context, Factor::of(1), diagonal, probe, weighted);
  const double factor = energy_of(field, probe) / dot_of(context, probe, weighted).re;
  return factor > 0 && is_finite(factor) ? factor : 1;
}

SplitCsr without_lone_multipliers(const SplitCsr& c, const WorkVector& couplings, double sign) {
  SplitCsr cut = with_whole_diagonal(c);
  const WorkVector diagonal = cut.with_ghosts(diagonal_of(c));
  const WorkVector all = cut.with_ghosts(couplings);
  with_type(WideTypes{}, c.own.format, [&]<class W>(W) {
    for_each(c.context, c.own.rows,
             arch::CutLoneMultiplier<W>{cut.view(), static_cast<const W*>(diagonal.data),
                                        static_cast<const W*>(all.data), sign});
  });
  return cut;
}

}  // namespace

SchurInverse::SchurInverse(InnerParts& parts, const std::vector<PrimalField>& fields, const SplitCsr& c) {
  const Context& context = c.context;
  std::vector<SplitCsr> terms;  // -L
  const WorkVector couplings = vector_for(c);
  arch::fill(context, couplings, Factor::of(0));
  for (const PrimalField& field : fields) {
    terms.push_back(matrix_product(field.b, with_rows_scaled(field.g, field.a.inverse_diagonal, -1)));
    arch::axpy(Queue::own_kernels(context), couplings, diagonal_of(terms.back()), Factor::of(1));
  }
  const double sum = sum_of(context, couplings).re;
  sign_ = sum < 0 ? -1 : 1;

  // Where the terms take from C, the system is no saddle point, and C is as good as any simple guess of S.
  if (sum == 0 || dot_of(context, couplings, diagonal_of(c)).re < 0) {
    const FieldBlock block(parts, "the last field", c);
    std::tie(sign_, local_) = std::tie(block.sign, block.inverse);
    return;
  }

  SplitCsr local = without_lone_multipliers(c, couplings, sign_);
  SplitCsr smooth = local;
  bool is_elliptic = false;
  for (std::size_t k = 0; k < fields.size(); ++k) {
    const PrimalField& field = fields[k];
    if (field.a.is_mass_like) {
      local = matrix_sum(local, terms[k]);
      if (fields.size() > 1) smooth = matrix_sum(smooth, terms[k]);
    } else if (terms[k].nonzeros() > 0) {
      const WorkVector diagonal = diagonal_of(terms[k]);
      const double theta = smooth_weight * lowest_eigenvalue_of(field.a);
      local = matrix_sum(local, scaled_copy(diagonal_matrix_of(context, diagonal),
                                            {mass_weight * mass_factor_of(field, diagonal), 0}));
      smooth = matrix_sum(smooth, scaled_copy(terms[k], {1 / theta, 0}));
      if (!field.a.is_symmetric) note_convection(field, theta);
      is_elliptic = true;
    }
  }
  local_ = FieldBlock(parts, "the Schur complement", scaled_copy(local, {sign_, 0})).inverse;
  local_ = scaled(local_, {sign_, 0});
  if (is_elliptic)
    smooth_ =
        scaled(parts.multigrid("the multipliers' Laplacian", scaled_copy(smooth, {sign_, 0})), {sign_, 0});
}

SchurInverse::SchurInverse(InnerParts& parts, const std::vector<PrimalField>& fields, const SplitCsr& c,
                           const SplitCsr& given) {
  const Context& context = c.context;
  const FieldBlock block(parts, "the Schur matrix", given);
  const WorkVector probe = probe_for(context, diagonal_of(given));
  double energy = dot_of(context, probe, image_of(*product_with(c), probe)).re;
  for (const PrimalField& field : fields) energy += energy_of(field, probe);
  const double factor = dot_of(context, probe, image_of(*product_with(given), probe)).re / energy;
  sign_ = energy < 0 ? -1 : 1;
  local_ = scaled(block.inverse, {is_finite(factor) && factor != 0 ? factor : sign_ * block.sign, 0});
}

void SchurInverse::note_convection(const PrimalField& field, double theta) {
  const SplitCsr& a = field.a.matrix;
  const WorkVector& q = field.a.inverse_diagonal;
  convection_.push_back(
      {matrix_product(field.b, scaled_copy(diagonal_matrix_of(a.context, q), {-0.5 / theta, 0})),
       matrix_sum(a, scaled_copy(transpose(a, true), {-1, 0})), with_rows_scaled(field.g, q, 1 / theta)});
}

SharedOperator SchurInverse::composed(Format vectors, bool definite) const {
  if (!smooth_) return definite ? scaled(local_, {sign_, 0}) : local_;
  if (definite) return scaled(added(local_, smooth_), {sign_, 0});
  if (convection_.empty()) return added(local_, smooth_);

  // K^-1 (I + convection K^-1) takes two cycles.
  const auto product = [&](const SplitCsr& a) { return product_with(a.in_format(vectors)); };
  SharedOperator middle = identity_operator(smooth_->context, vectors, smooth_->rows);
  SharedOperator all;
  for (const auto& [left, skew, right] : convection_) {
    const SharedOperator term = chained(product(left), chained(product(skew), product(right)));
    all = all ? added(all, term) : term;
  }
  return added(local_, chained(smooth_, added(middle, chained(all, smooth_))));
}

}  // namespace lafem::detail
