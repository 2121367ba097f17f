// Finding the rows that only prescribe a value, and keeping them apart from the rest of a system.
#pragma once

#include <lafem/arch/sparse/survey.hpp>

namespace lafem::detail::arch {

/// What a row is to the solver. It travels between ranks as an integer.
enum RowKind : Column {
  equation,
  identity_row,  ///< nothing but a diagonal entry, of any size
  penalty_row,   ///< a diagonal entry that dwarfs the others
  empty_row,     ///< no entry, or only some in the columns of the two kinds above
};

struct ConstraintSurvey {
  FirstIndex constraint;
  FirstIndex equation;
  FirstIndex positive_equation;  ///< by the real part of its diagonal
  UpperBound largest_diagonal;   ///< of the equations
  UpperBound coupling;           ///< of the penalty rows, as ClassifyRow measures it

  /// Takes in another rank's. The indices then only tell whether there is such a row.
  void add(const ConstraintSurvey& other) {
    for (const auto kind :
         {&ConstraintSurvey::constraint, &ConstraintSurvey::equation, &ConstraintSurvey::positive_equation})
      (this->*kind).value = smaller((this->*kind).value, (other.*kind).value);
    largest_diagonal.bits = larger(largest_diagonal.bits, other.largest_diagonal.bits);
    coupling.bits = larger(coupling.bits, other.coupling.bits);
  }
};

/// A diagonal can also dwarf its row because its unknown has another unit than its neighbours. So the sum of
/// |a_ij|^2 / |a_ii a_jj|, which no symmetric scaling changes, has to be small too.
template <class W>
struct ClassifyRow {
  static constexpr const char* name = "classify_rows";
  using Types = WideTypes;
  SplitView a;
  const W* inverse_diagonal;  ///< with the ghosts'
  const W* is_unfixed;        ///< zero where a filter fixes the unknown, which stays an equation; or null
  Column* kinds;
  ConstraintSurvey* survey;

  /// Beside a zero diagonal a penalty is all that makes some matrices regular, unless rounding hides it.
  static constexpr double negligible = 0x1p-52;

  LAFEM_HOST_DEVICE BlockCsrView& walked() { return a.own; }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    const double inverse = magnitude(inverse_diagonal[row]);
    bool is_empty = true;
    double sum = 0;
    double scaled_sum = 0;
    a.each_in<W>(row, [&](Index column, W value) {
      is_empty = is_empty && value == W{};
      if (column == row || value == W{}) return;
      const double share = magnitude(value) * inverse;
      const double back = magnitude(value) * magnitude(inverse_diagonal[column]);
      sum += share;
      scaled_sum += back > 0 || share < negligible ? share * back : 1;
    });
    const double coupling = larger(sum, scaled_sum);
    RowKind kind = is_empty ? empty_row : equation;
    if (inverse > 0 && coupling <= constraint_coupling) kind = sum == 0 ? identity_row : penalty_row;
    if (kind != empty_row && is_unfixed != nullptr && is_unfixed[row] == W{}) kind = equation;
    kinds[row] = kind;
    if (kind == penalty_row) survey->coupling.note(coupling);
    if (kind != equation) return survey->constraint.note(row);
    survey->equation.note(row);
    if (real(inverse_diagonal[row]) > 0) survey->positive_equation.note(row);
    if (inverse > 0) survey->largest_diagonal.note(1 / inverse);
  }
};

/// A row may also be empty once the prescribed unknowns are gone, as the pressure's in a corner cell is.
template <class W>
struct ListConstraint {
  static constexpr const char* name = "classify_rows";
  using Types = WideTypes;
  SplitView a;
  const W* inverse_diagonal;
  const Column* first_kinds;  ///< with the ghosts'
  bool keeps_diagonal_rows;   ///< as equations
  Column* kinds;
  Index* is_listed;
  FirstIndex* empty;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    Column kind = first_kinds[row];
    if (keeps_diagonal_rows && kind != empty_row) kind = equation;
    if (kind == equation && inverse_diagonal[row] == W{}) {
      kind = empty_row;
      a.each_in<W>(row, [&](Index column, W value) {
        const bool is_prescribed =
            !keeps_diagonal_rows && first_kinds[column] != equation && first_kinds[column] != empty_row;
        if (!is_prescribed && !(value == W{})) kind = equation;
      });
    }
    kinds[row] = kind;
    is_listed[row] = kind != equation ? 1 : 0;
    if (kind == empty_row) empty->note(row);
  }
};

/// Cuts the constraints' rows and columns out of a matrix, and gives them all one diagonal entry.
template <class W>
struct DecoupleConstraint {
  static constexpr const char* name = "decouple_rows";
  using Types = WideTypes;
  SplitView a;
  const Column* kinds;  ///< with the ghosts'
  double diagonal;

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    a.each_in<W>(row, [&](Index column, W& value) {
      if (kinds[row] != equation || kinds[column] != equation)
        value = cast<W>(column == row ? diagonal : 0.0);
    });
  }
};

/// The value that a listed row asks of its unknown, given all others. That of an empty row stays.
template <class W>
struct SolveConstraint {
  static constexpr const char* name = "constraints";
  using Types = WideTypes;
  SplitView a;
  const Column* rows;
  const Column* kinds;
  const W* x;
  const W* ghosts;
  const W* b;
  W* values;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    const Index row = rows[k];
    W rest = b[row];
    W diagonal{};
    a.each_in<W>(row, [&](Index column, W value) {
      if (column == row) diagonal = value;
      else rest -= value * a.entry(column, x, ghosts);
    });
    values[k] = kinds[row] == empty_row ? x[row] : rest / diagonal;
  }
};

/// With no values, zeros.
template <class W>
struct SetConstrained {
  static constexpr const char* name = "constraints";
  const Column* rows;
  const W* values;
  W* v;

  LAFEM_HOST_DEVICE void operator()(Index k) const { v[rows[k]] = values != nullptr ? values[k] : W{}; }
};

/// Finds the first empty row whose residual is above a bound.
template <class W>
struct CheckEmptyRow {
  static constexpr const char* name = "constraints";
  using Types = WideTypes;
  const Column* rows;
  const Column* kinds;
  const W* r;
  double bound;
  FirstIndex* violated;

  LAFEM_HOST_DEVICE void operator()(Index k) const {
    if (kinds[rows[k]] == empty_row && magnitude(r[rows[k]]) > bound) violated->note(rows[k]);
  }
};

}  // namespace lafem::detail::arch
