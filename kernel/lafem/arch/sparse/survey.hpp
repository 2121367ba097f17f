// One pass over a square matrix in double precision, for all that solvers ask of its rows.
#pragma once

#include <lafem/arch/engine/for_each.hpp>
#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/engine/work_vector.hpp>
#include <lafem/arch/sparse/block_matrix.hpp>

namespace lafem::detail::arch {

/// The greatest of some positive numbers, rounded up in the upper half of its bits.
struct UpperBound {
  int bits = 0;

  LAFEM_HOST_DEVICE void note(double size) {
    atomic_max(bits, static_cast<int>(bit_cast<Index>(smaller(size, 0x1p1023)) >> 32) + 1);
  }
  LAFEM_HOST_DEVICE double value() const { return bit_cast<double>(Index{bits} << 32); }
};

/// A row counts as a constraint only if the magnitudes beside its diagonal sum to less than this share of it.
/// A penalty of 1e6 times the matrix's entries passes, on rows that sum to up to 100 times those.
inline constexpr double constraint_coupling = 1e-4;

struct RowSurvey {
  // The first row of each kind.
  FirstIndex not_finite;
  FirstIndex empty;          ///< no entry but zeros
  FirstIndex zero_diagonal;  ///< or one so small that its inverse overflows
  FirstIndex not_positive;   ///< by the real part of the diagonal
  FirstIndex not_negative;
  FirstIndex dominant;  ///< its diagonal is as strong as a constraint's

  int longest_row = 0;

  // Of the rows' sums of magnitudes.
  UpperBound largest_sum;
  UpperBound inverse_of_least_sum;
  UpperBound signed_over_sum;    ///< zero if the rows sum to zero
  UpperBound sum_over_diagonal;  ///< by Gershgorin, a bound on the eigenvalues of D^-1 A

  /// Takes in that of further rows, which start at this one.
  void add(const RowSurvey& other, Index first_row) {
    for (const auto kind : {&RowSurvey::not_finite, &RowSurvey::empty, &RowSurvey::zero_diagonal,
                            &RowSurvey::not_positive, &RowSurvey::not_negative, &RowSurvey::dominant}) {
      if (!(this->*kind).found() && (other.*kind).found())
        (this->*kind).value = first_row + (other.*kind).value;
    }
    for (const auto bound : {&RowSurvey::largest_sum, &RowSurvey::inverse_of_least_sum,
                             &RowSurvey::signed_over_sum, &RowSurvey::sum_over_diagonal})
      (this->*bound).bits = larger((this->*bound).bits, (other.*bound).bits);
    longest_row = larger(longest_row, other.longest_row);
  }

  /// The largest of the rows' sums of magnitudes over the least.
  double spread() const { return largest_sum.value() * inverse_of_least_sum.value(); }
};

/// The inverse of a zero diagonal is taken as zero.
template <class W>
struct SurveyRow {
  static constexpr const char* name = "survey_rows";
  using Types = WideTypes;
  SplitView a;
  W* inverse_diagonal;
  RowSurvey* survey;

  LAFEM_HOST_DEVICE BlockCsrView& walked() { return a.own; }

  LAFEM_HOST_DEVICE void operator()(Index row) const {
    W diagonal{};
    W signed_sum{};
    double sum = 0;
    a.each_in<W>(row, [&](Index column, W value) {
      if (column == row) diagonal = value;
      signed_sum += 0x1p-32 * value;
      sum += 0x1p-32 * magnitude(value);  // so that no row of finite entries overflows
    });
    const W inverse = cast<W>(1.0) / diagonal;
    inverse_diagonal[row] = is_finite(inverse) ? inverse : W{};
    if (!is_finite(inverse)) survey->zero_diagonal.note(row);
    if (!(real(diagonal) > 0)) survey->not_positive.note(row);
    if (!(real(diagonal) < 0)) survey->not_negative.note(row);
    if (!is_finite(sum)) return survey->not_finite.note(row);
    if (sum == 0) return survey->empty.note(row);
    survey->largest_sum.note(0x1p32 * sum);
    survey->signed_over_sum.note(magnitude(signed_sum) / sum);
    survey->inverse_of_least_sum.note(0x1p-32 / sum);
    atomic_max(survey->longest_row, static_cast<int>(a.length(row)));
    if (!is_finite(inverse)) return;
    const double over_diagonal = 0x1p32 * (sum * magnitude(inverse));
    survey->sum_over_diagonal.note(over_diagonal);
    if (over_diagonal <= 1 + constraint_coupling) survey->dominant.note(row);
  }
};

/// Waits.
inline RowSurvey survey_rows(const BlockMatrix& a, const VectorView& inverse_diagonal,
                             const CsrView& ghost = {}) {
  return collect<RowSurvey>(a.context, [&](RowSurvey* survey) {
    with_type(WideTypes{}, a.format, [&]<class W>(W) {
      for_each(a.context, a.rows,
               SurveyRow<W>{{a.view(), ghost}, static_cast<W*>(inverse_diagonal.data), survey});
    });
  });
}

template <class W>
struct RootOfInverse {
  static constexpr const char* name = "diagonal_scales";
  using Types = WideTypes;
  const W* inverse_diagonal;
  double* scales;

  LAFEM_HOST_DEVICE void operator()(Index i) const {
    scales[i] = __builtin_sqrt(magnitude(inverse_diagonal[i]));
  }
};

/// The doubles 1 / sqrt(|a_ii|), which scale a matrix's rows and columns to a unit diagonal.
inline WorkVector unit_diagonal_scales(const Context& context, const VectorView& inverse_diagonal) {
  WorkVector scales(context, inverse_diagonal.size, Format::float64);
  with_type(WideTypes{}, inverse_diagonal.format, [&]<class W>(W) {
    for_each(
        context, scales.size,
        RootOfInverse<W>{static_cast<const W*>(inverse_diagonal.data), static_cast<double*>(scales.data)});
  });
  return scales;
}

}  // namespace lafem::detail::arch
