#include <lafem/arch/fill.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/coupled/field_split.hpp>
#include <lafem/coupled/fields.hpp>
#include <lafem/coupled/schur_complement.hpp>
#include <lafem/precond/adapters.hpp>
#include <lafem/precond/block_substitution.hpp>
#include <lafem/solver/measure.hpp>
#include <lafem/util/fail.hpp>

namespace lafem::detail {
namespace {

/// Whether A times ones is no more than the rounding error of its terms, for which A times ones and minus
/// ones stands.
bool annihilates_ones(const SplitCsr& a, double noise) {
  const Context& context = a.context;
  const WorkVector x(context, a.own.columns, a.own.format);
  const WorkVector y(context, a.own.rows, a.own.format);
  const auto size_of_image = [&] {
    product_with(a)->multiply(context, {y, x});
    return norm_of(context, y);
  };
  arch::fill_random(context, x, 1);
  const double usual = size_of_image();
  arch::fill(context, x, Factor::of(1));
  return size_of_image() <= noise * usual;
}

class FieldSplitSetup final : public Setup {
 public:
  FieldSplitSetup(const ScaledMatrix& a, const SolveOptions& options, bool definite)
      : a_(a), options_(options), is_definite_(definite), parts_(options) {}

  Inverse inverse(const LevelPrecisions& precisions) override {
    if (precisions.usual == Precision::full) parts_.widen();
    if (!schur_) split();
    const Format vectors = a_.vectors(precisions.usual);
    return as_inverse(composed(vectors), vectors);
  }

  void refresh() override { schur_.reset(); }
  bool distrust_estimates() override { return parts_.distrust_estimates(); }
  SetupReport report() const override {
    return {.levels = parts_.levels(), .row_of_free_field = row_of_free_field_};
  }

 private:
  const SplitCsr& whole() const { return a_.working->matrix.split(); }

  std::optional<SplitCsr> users_schur_matrix(const Ranges& rows) const {
    if (!options_.schur_matrix) return std::nullopt;
    const std::optional<SplitCsr> given = split_entries(*Containers::body(*options_.schur_matrix));
    if (!given) fail("solve: the option schur_matrix is matrix-free, and needs entries");
    if (!on_all(a_.context, given->own.rows == rows.own() && given->own.columns == rows.own()))
      fail("solve: the option schur_matrix is {} x {}, but the last field has {} rows{}", given->rows.total(),
           given->columns().ranges.total(), rows.total(),
           given->halo ? ", of which each rank must keep its own" : "");
    return given->in_format(a_.wide);
  }

  void split() {
    fields_ = std::make_unique<Fields>(*a_.working, options_.fields);
    const Fields& fields = *fields_;
    const int last = fields.count() - 1;
    if (last < 1 || fields.rows_of(0).total() == 0)
      throw Unusable{
          SolveStatus::indefinite, -1,
          "the diagonal shows only one field, so there is nothing to split; give the option fields"};
    const std::optional<SplitCsr> given = users_schur_matrix(fields.rows_of(last));
    primal_.clear();
    for (int field = 0; field < last; ++field) {
      a_.announce(fmt::format("setting up field {}, of {} rows", field, fields.rows_of(field).total()));
      primal_.push_back(
          {{parts_, fmt::format("the block of field {}", field), fields.block(whole(), field, field)},
           fields.block(whole(), field, last),
           fields.block(whole(), last, field)});
    }
    a_.announce("approximating the Schur complement");
    const SplitCsr c = fields.block(whole(), last, last);
    schur_ = given ? std::make_unique<SchurInverse>(parts_, primal_, c, *given)
                   : std::make_unique<SchurInverse>(parts_, primal_, c);

    const bool is_free =
        annihilates_ones(c, a_.noise()) && std::ranges::all_of(primal_, [&](const PrimalField& field) {
          return annihilates_ones(field.g, a_.noise());
        });
    row_of_free_field_ = is_free ? fields.first_row_of(whole(), last) : -1;
  }

  /// The blocks work on a vector that has the fields one after the other.
  SharedOperator composed(Format vectors) const {
    const int last = fields_->count() - 1;
    Operands inverses;
    std::vector<Tile> tiles;
    for (int field = 0; field <= last; ++field) {
      if (field == last) inverses.push_back(schur_->composed(vectors, is_definite_));
      else
        inverses.push_back(scaled(primal_[field].a.inverse, {is_definite_ ? primal_[field].a.sign : 1, 0}));
      tiles.push_back({{field, field}, inverses.back()});
      for (int later = field + 1; later <= last && !is_definite_; ++later) {
        const SplitCsr coupling = later == last ? primal_[field].g : fields_->block(whole(), field, later);
        tiles.push_back({{field, later}, product_with(coupling.in_format(vectors))});
      }
    }
    return fields_->in_rows_order(
        block_substitution(Grid(tiles, {tiles, 0}, {tiles, 1}), Uplo::upper, inverses));
  }

  const ScaledMatrix& a_;
  const SolveOptions& options_;
  bool is_definite_;
  InnerParts parts_;

  // Of the present values.
  std::unique_ptr<Fields> fields_;
  std::vector<PrimalField> primal_;
  std::unique_ptr<SchurInverse> schur_;
  Index row_of_free_field_ = -1;
};

}  // namespace

std::unique_ptr<Setup> make_field_split_setup(const ScaledMatrix& a, const SolveOptions& options,
                                              bool definite) {
  return std::make_unique<FieldSplitSetup>(a, options, definite);
}

}  // namespace lafem::detail
