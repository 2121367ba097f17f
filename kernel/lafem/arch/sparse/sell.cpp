#include <lafem/arch/engine/report.hpp>
#include <lafem/arch/extremes.hpp>
#include <lafem/arch/sparse/index_lists.hpp>
#include <lafem/arch/sparse/sell.hpp>
#include <lafem/arch/sparse/sell_tasks.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <cmath>

namespace lafem::detail {
namespace {

/// A row is stored apart if it would take its thread much longer than the others take theirs.
Index longest_in_a_slice(const CsrStorage& a) {
  return std::clamp<Index>(4 * a.view().mean_length(), 128, 4096);
}

/// By how many powers of two the rows' largest entries may differ under one scale for all.
int tolerated_spread(Format format) { return format == Format::half ? 20 : 4; }

}  // namespace

SellPattern::SellPattern(const CsrStorage& a)
    : context_(a.context), slices_(context_, divide_up(a.rows, slice_rows)) {
  const Index count = slices_.size();
  const auto per_slice = [&] { return Array<Index>(context_, count + 1); };
  const Array<unsigned char> leaders(context_, count);
  const arch::SellDraft draft{a.view(), longest_in_a_slice(a), slices_, leaders};

  const Array<Index> first_columns = per_slice();
  const Array<Index> first_long = per_slice();
  for_each(context_, count, arch::MeasureSlice{draft, first_columns, first_long});
  columns_ = {context_, arch::prefix_sums(context_, first_columns)};
  long_rows_ = {context_, arch::prefix_sums(context_, first_long)};

  const auto is_diagonal = Array<unsigned>::filled(context_, count, 0xff);
  const auto is_near = Array<unsigned>::filled(context_, count, 0xff);
  for_each(context_, a.rows, arch::CheckDiagonals{draft, is_diagonal});
  for_each(context_, count * slice_rows,
           arch::DescribeColumns{draft, first_columns, is_diagonal, is_near, columns_});

  const Array<Index> first_values = per_slice();
  const Array<Index> first_offsets = per_slice();
  for_each(context_, count,
           arch::SizeSlice{draft, is_diagonal, is_near, first_long, long_rows_, first_values, first_offsets});
  value_count_ = arch::prefix_sums(context_, first_values);
  offsets_ = {context_, arch::prefix_sums(context_, first_offsets)};
  for_each(context_, count, arch::PlaceSlice{slices_, first_values, first_columns, first_offsets});
  for_each(context_, count * slice_rows, arch::PlaceRow{draft, columns_, offsets_});

  view_ = {a.rows,  a.columns, a.nonzeros, slices_.bytes() + columns_.bytes() + offsets_.bytes(),
           slices_, columns_,  offsets_};
  if (long_rows_.size() > 0) set_long_rows_apart(a);
}

void SellPattern::set_long_rows_apart(const CsrStorage& a) {
  const Array<Index> lengths(context_, long_rows_.size());
  for_each(context_, lengths.size(), arch::MeasureLongRow{a.view(), long_rows_, lengths});
  std::vector<Index> first_segments{0};
  std::vector<Index> offsets{0};
  for (const Index length : lengths.to_vector()) {
    for (const Index end = offsets.back() + length; offsets.back() < end;)
      offsets.push_back(smaller(offsets.back() + LongRows::segment_length, end));
    first_segments.push_back(std::ssize(offsets) - 1);
  }
  first_segments_ = {context_, first_segments};
  segment_offsets_ = {context_, offsets};
  long_indices_ = {context_, offsets.back()};
  view_.long_rows = {long_rows_.size(), first_segments.back(), long_rows_,  first_segments_,
                     segment_offsets_,  long_indices_,         value_count_};
  for_each(context_, long_indices_.size(), arch::CopyLongIndex{a.view(), view_.long_rows, long_indices_});
  value_count_ += long_indices_.size();
  view_.bytes += long_indices_.bytes();
}

Sell::Sell(std::shared_ptr<const SellPattern> pattern, const CsrStorage& a, Format values)
    : pattern_(std::move(pattern)), view_(pattern_->view()) {
  const Context& context = a.context;
  if (values == Format::complex_fixed16 || is_complex_format(values) != is_complex_format(a.format) ||
      bytes_of(values) > bytes_of(a.format))
    fail("sliced ELL: a matrix of {} cannot have its values in {}", name_of(a.format), name_of(values));
  view_.format = values;
  view_.scale = 1;
  view_.bytes += pattern_->value_count() * bytes_of(values);
  int greatest = 0;
  if (values != a.format) {
    const Cell peak = device_of(context)->wait_for(
        [&](Cell* result) { arch::max_abs(Queue(context).local(), result, a.value_view()); });
    if (is_finite(peak.re) ? peak.re >= 0x1p127 : bytes_of(values) == 2)
      fail("sliced ELL: row {} has a value that {} cannot hold", a.row_of(static_cast<Index>(peak.im)),
           name_of(values));
    greatest = larger(arch::Exponents::of(peak.re), int{arch::Exponents::least});
  }
  const Index room = pattern_->value_count() + slice_rows;
  values_ = Buffer(context, room, bytes_of(values));
  device_of(context)->set_bytes(view_.values = values_.data(), 0, room * bytes_of(values));
  view_.segment_sums = (segment_sums_ = {context, view_.long_rows.segments}).data();
  if (bytes_of(values) == 2 && a.rows == a.columns) view_.diagonal = diagonal_ = {context, a.rows};
  view_.bytes += diagonal_.bytes();

  const auto fill = [&](arch::Exponents* all) {
    with_type(SellTypes{}, values,
              [&]<class V>(V) { for_each(context, a.rows, arch::FillSellRow<V>{view_, a.view(), all}); });
  };
  if (values == Format::half) {  // one scale nearly always serves, and then one pass does
    view_.scale = std::ldexp(1.0F, greatest - 15);
    if (greatest + collect<arch::Exponents>(context, fill).minus_least <= tolerated_spread(values)) return;
  }
  if (values == Format::half || values == Format::fixed16) choose_scales(a);
  fill(nullptr);
}

/// Powers of two, the same on both sides of a symmetric matrix, that bring the entries just below 2^15.
void Sell::choose_scales(const CsrStorage& a) {
  const Context& context = a.context;
  Array<int> of_row(context, a.rows);
  const auto survey = [&](int* of_column) {
    return collect<arch::Exponents>(context, [&](arch::Exponents* all) {
      with_type(List<float, double>{}, a.format, [&]<class V>(V) {
        for_each(context, a.rows, arch::SurveyExponents<V>{a.view(), of_row, of_column, all});
      });
    });
  };
  const arch::Exponents found = survey(nullptr);
  if (found.greatest == arch::Exponents::none) return;
  if (found.greatest + found.minus_least <= tolerated_spread(view_.format)) {
    view_.scale = std::ldexp(1.0F, found.greatest - 15);
    return;
  }

  column_scales_ = Array<int>::filled(context, a.columns, 0x80);
  survey(column_scales_);
  row_scales_ = std::move(of_row);
  for (const Array<int>* scales : {&row_scales_, &column_scales_})
    for_each(context, scales->size(), arch::RootOfExponent{*scales});
  view_.scale = 0x1p-15F;
  view_.row_scales = row_scales_.buffer().as<float>();
  view_.column_scales = column_scales_.buffer().as<float>();
  view_.scaled_x = (scaled_x_ = {context, a.columns}).data();
  view_.bytes += row_scales_.bytes() + 3 * column_scales_.bytes();
}

void Sell::multiply(const Queue& queue, const Product& product) const {
  if (!view_.uses_scratch()) return arch::multiply(queue, view_, product);
  const auto lock = queue.device.lock_scratch(scratch_mutex_);
  for (int j = 0; j < product.count; ++j) arch::multiply(queue, view_, product.only(j));
}

void Sell::check_pattern(const char* operation, const CsrStorage& a) const {
  if (a.rows != view_.rows || a.columns != view_.columns)
    fail("{}: the matrices are {} x {} and {} x {}", operation, view_.rows, view_.columns, a.rows, a.columns);
  const auto differs = collect<FirstIndex>(a.context, [&](FirstIndex* row) {
    for_each(a.context, a.rows, arch::CompareRow{view_, a.view(), row});
  });
  if (differs.found()) fail("{}: the patterns differ in row {}", operation, differs.value);
}

CsrStorage Sell::to_csr() const {
  const Context& context = pattern_->context();
  const Array<Index> lengths(context, view_.rows + 1);
  for_each(context, view_.rows, arch::CountSellRow{view_, lengths});
  CsrStorage a =
      CsrStorage::with_lengths(context, view_.columns, lengths).with_values(wide_format(view_.format));
  with_type(SellTypes{}, view_.format, [&]<class V>(V) {
    for_each(context, a.rows, arch::UnpackSellRow<V>{view_, a.view(), a.columns_to_fill()});
  });
  return a;
}

}  // namespace lafem::detail
