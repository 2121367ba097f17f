// ILU with a threshold and column pivoting (Saad, 1994), on the host. The matrix is first equilibrated, and
// ordered by reverse Cuthill-McKee, which keeps the fill near the diagonal.
#include <lafem/arch/sparse/index_lists.hpp>
#include <lafem/arch/sparse/ordering.hpp>
#include <lafem/precond/incomplete_lu.hpp>

#include <algorithm>
#include <cmath>
#include <queue>

namespace lafem::detail {
namespace {

/// The diagonal stays the pivot down to this share of its row's largest entry.
constexpr double pivot_share = 0.1;

template <class W>
class Factoriser {
 public:
  Factoriser(const CsrStorage& a, double drop_tolerance, double fill)
      : a_(a.view()),
        drop_(drop_tolerance),
        allowance_(fill * double(a.nonzeros) / double(larger<Index>(a.rows, 1))),
        row_order_(arch::reverse_cuthill_mckee(a)),
        column_order_(row_order_),
        place_of_(a.rows),
        row_scales_(a.rows, 1),
        column_scales_(a.rows, 1),
        work_(a.rows),
        in_work_(a.rows) {
    for (Index i = 0; i < a.rows; ++i) place_of_[column_order_[i]] = static_cast<Column>(i);
    equilibrate();
    for (Column i = 0; i < a.rows; ++i) factor_row(i);
  }

  Inverse upload(const Context& context) {
    for (Column& column : columns_) column = place_of_[column];
    const Index count = offsets_.back();
    const CsrStorage factors{context,
                             tag_of<W>(),
                             a_.rows,
                             a_.rows,
                             count,
                             true,
                             Array<Index>(context, offsets_).buffer(),
                             Array<Column>(context, columns_).buffer(),
                             Array<W>(context, values_).buffer()};
    return std::make_shared<IncompleteLu>(
        factors, Array<Index>(context, diagonals_),
        IncompleteLu::Side{{context, row_order_}, {context, row_scales_}},
        IncompleteLu::Side{{context, column_order_}, {context, column_scales_}});
  }

 private:
  struct Entry {
    Column column;  ///< by its old number, since pivoting goes on changing the new
    W value;
    double size;
  };

  /// Ruiz's iteration, towards a largest entry of 1 in each row and column.
  void equilibrate() {
    for (int pass = 0; pass < 4; ++pass) {
      std::vector<double> in_column(a_.rows);
      for (Index row = 0; row < a_.rows; ++row) {
        double in_row = 0;
        for (Index k = a_.offsets[row]; k < a_.offsets[row + 1]; ++k) {
          const double size = magnitude(scaled(row, k));
          in_row = larger(in_row, size);
          in_column[a_.indices[k]] = larger(in_column[a_.indices[k]], size);
        }
        if (in_row > 0) row_scales_[row] /= std::sqrt(in_row);
      }
      for (Index column = 0; column < a_.rows; ++column)
        column_scales_[column] /= in_column[column] > 0 ? std::sqrt(in_column[column]) : 1;
    }
  }

  W scaled(Index row, Index k) const {
    return column_scales_[a_.indices[k]] * (row_scales_[row] * a_.value<W>(k));
  }

  W& touch(Column column, Column i) {
    if (in_work_[column] == 0) {
      in_work_[column] = 1;
      work_[column] = {};
      if (place_of_[column] < i) waiting_.push(place_of_[column]);
      else upper_.push_back({column});
    }
    return work_[column];
  }

  void factor_row(Column i) {
    const Index row = row_order_[i];
    double norm = 0;
    upper_.clear();
    lower_.clear();
    touch(column_order_[i], i);
    for (Index k = a_.offsets[row]; k < a_.offsets[row + 1]; ++k)
      norm = larger(norm, magnitude(touch(a_.indices[k], i) = scaled(row, k)));

    while (!waiting_.empty()) {
      const Column above = waiting_.top();
      waiting_.pop();
      const Column column = column_order_[above];
      in_work_[column] = 0;
      const double size = magnitude(work_[column]);
      if (size <= drop_ * norm) continue;
      const W factor = work_[column] / values_[diagonals_[above]];
      lower_.push_back({column, factor, size});
      for (Index k = diagonals_[above] + 1; k < offsets_[above + 1]; ++k)
        touch(columns_[k], i) -= factor * values_[k];
    }
    for (Entry& entry : upper_) {
      entry = {entry.column, work_[entry.column], magnitude(work_[entry.column])};
      in_work_[entry.column] = 0;
    }
    store_row(i, take_pivot(i, norm), norm);
  }

  /// Takes it out of the upper entries, whose first is the diagonal.
  Entry take_pivot(Column i, double norm) {
    auto best = std::ranges::max_element(upper_, {}, &Entry::size);
    if (upper_[0].size >= pivot_share * best->size) best = upper_.begin();
    Entry pivot = *best;
    upper_.erase(best);
    const Column place = place_of_[pivot.column];
    std::swap(column_order_[i], column_order_[place]);
    std::swap(place_of_[column_order_[i]], place_of_[column_order_[place]]);
    if (!(pivot.size > 0x1p-50 * norm)) pivot.value = cast<W>(norm > 0 ? larger(drop_, 0x1p-26) * norm : 1.0);
    return pivot;
  }

  /// What earlier rows left of their allowance, later ones may use.
  void store_row(Column i, const Entry& pivot, double norm) {
    const double room = larger(allowance_ * (i + 1) - double(offsets_.back()), allowance_);
    const auto most = static_cast<std::size_t>(smaller(room / 2, double(a_.rows)));
    const auto store = [&](const Entry& entry) {
      columns_.push_back(entry.column);
      values_.push_back(entry.value);
    };
    const auto store_largest = [&](std::vector<Entry>& entries) {
      std::erase_if(entries, [&](const Entry& entry) { return !(entry.size > drop_ * norm); });
      if (entries.size() > most) {
        std::ranges::nth_element(entries, entries.begin() + most, std::greater{},
                                 [](const Entry& entry) { return std::pair(entry.size, entry.column); });
        entries.resize(most);
      }
      std::ranges::for_each(entries, store);
    };
    store_largest(lower_);
    diagonals_.push_back(std::ssize(values_));
    store(pivot);
    store_largest(upper_);
    offsets_.push_back(std::ssize(values_));
  }

  CsrView a_;
  double drop_;
  double allowance_;  // entries for each row
  std::vector<Column> row_order_;
  std::vector<Column> column_order_;
  std::vector<Column> place_of_;
  std::vector<double> row_scales_;
  std::vector<double> column_scales_;

  std::vector<Index> offsets_{0};
  std::vector<Index> diagonals_;
  std::vector<Column> columns_;
  std::vector<W> values_;

  // The row in hand.
  std::vector<W> work_;
  std::vector<char> in_work_;
  std::priority_queue<Column, std::vector<Column>, std::greater<>> waiting_;
  std::vector<Entry> lower_;
  std::vector<Entry> upper_;
};

}  // namespace

Inverse make_threshold_ilu(const CsrStorage& a, double drop_tolerance, double fill) {
  const CsrStorage on_host = a.on_host();
  if (is_complex_format(a.format)) return Factoriser<Cell>(on_host, drop_tolerance, fill).upload(a.context);
  return Factoriser<double>(on_host, drop_tolerance, fill).upload(a.context);
}

}  // namespace lafem::detail
