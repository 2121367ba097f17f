#pragma once

#include <lafem/precond/composition.hpp>
#include <lafem/precond/surveyed_matrix.hpp>

namespace lafem::detail {

/// The rows of a square matrix, sorted into fields that count from 0. Within a field they keep their order
/// and their rank. All is collective.
class Fields {
 public:
  /// From a number for each of the rank's rows. Without any, the rows whose diagonal has the commoner sign
  /// are field 0, and the others field 1. A field of such others comes last, whatever its number.
  Fields(const SurveyedMatrix& a, const std::vector<int>& numbers);

  int count() const { return static_cast<int>(ranges_.size()); }
  const Ranges& rows_of(int field) const { return ranges_[field]; }

  /// The global index in the whole matrix of a field's first row.
  Index first_row_of(const SplitCsr& a, int field) const;

  /// The entries in the rows of one field and the columns of another, without stored zeros.
  SplitCsr block(const SplitCsr& a, int row_field, int column_field) const;

  /// For the operator of vectors that have a rank's fields one after the other, that of the rows' own order.
  SharedOperator in_rows_order(const SharedOperator& by_fields) const;

 private:
  const Column* list_of(int field) const { return order_.data() + starts_[field]; }
  GlobalEntries border_of(const SplitCsr& a, int row_field, int column_field) const;

  // For the own rows and then the ghosts: the field, and the place among its owner's rows of that field.
  Array<Column> fields_;
  Array<Column> places_;

  Array<Column> order_;  // the own rows, field by field
  std::vector<Index> starts_{0};
  std::vector<Ranges> ranges_;
};

}  // namespace lafem::detail
