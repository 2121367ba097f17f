#include <lafem/arch/dot.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/arch/sparse/csr_check.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/operator.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>

namespace lafem::detail {

void Operator::multiply_transposed(const Queue& /*queue*/, const Product& /*product*/,
                                   bool /*conjugated*/) const {
  fail("apply: the operator has no transpose");
}

bool Operator::take_diagonal(const VectorView& diagonal) const {
  const std::optional<CsrStorage> all = entries();
  if (all) arch::diagonal(context, diagonal, all->view());
  return all.has_value();
}

bool Operator::can_record() const { return std::ranges::all_of(operands, &Operator::can_record); }

bool Operator::reads(const VectorView& memory) const {
  return std::ranges::any_of(operands, [&](const auto& operand) { return operand->reads(memory); });
}

std::shared_ptr<const Operator> share(const Operator& a) { return a.shared_from_this(); }

void take_dot(const Queue& queue, const Product& product) {
  if (product.dot == nullptr) return;
  Queue own = queue;
  own.may_use_vendor = false;
  arch::dot(own, product.dot, {const_cast<void*>(product.dot_with), product.y.size, product.y.format},
            product.y);
}

void StoredOperator::multiply_transposed(const Queue& queue, const Product& product, bool conjugated) const {
  std::call_once(once_, [&] { transposed_ = expand().transposed(); });
  const Expansion& transposed = transposed_.value();  // NOLINT(bugprone-unchecked-optional-access)
  IndirectView view{transposed.pattern.view(), transposed.places.view(), conjugated};
  view.csr.values = values.data();
  view.csr.format = format;
  arch::multiply(queue, view, product);
}

IndexSpan BlockCsrOperator::row_offsets() const {
  if (blocks.wide_offsets) return {blocks.offsets.as<std::int64_t>(), blocks.rows + 1};
  return {blocks.offsets.as<std::int32_t>(), blocks.rows + 1};
}

void BlockCsrOperator::multiply(const Queue& queue, const Product& product) const {
  if (side == 1) arch::multiply(queue, blocks.view(), product);
  else arch::multiply(queue, view(), product);
}

void BlockCsrOperator::check() const { arch::check_csr(context, blocks.view(), "apply"); }

Index BlockCsrOperator::find(const char* operation, Index row, Index column) const {
  if (row < 0 || row >= rows || column < 0 || column >= columns)
    fail("{}: ({}, {}) is outside the {} x {} matrix", operation, row, column, rows, columns);
  const Index k = blocks.find(row / side, column / side);
  return k < 0 ? -1 : (k * side + row % side) * side + column % side;
}

Index BlockCsrOperator::place_to_set(Index row, Index column) const {
  const Index k = find("set", row, column);
  if (k < 0) fail("set: the matrix stores no entry at ({}, {})", row, column);
  return k;
}

Expansion BlockCsrOperator::expand() const {
  if (side == 1) return {blocks};
  return arch::write_rows(context, rows, columns, arch::ExpandRow{{}, view()}, value_view.size);
}

const CsrStorage& storage_of(const Operator& a) { return static_cast<const BlockCsrOperator&>(a).blocks; }
std::shared_ptr<Operator> csr_operator(const CsrStorage& a) { return std::make_shared<BlockCsrOperator>(a); }

void scale_entries(const Operator& a, const AnyVector& d, bool rows) {
  const char* const name = rows ? "scale_rows" : "scale_columns";
  const VectorView& factors = view_of(d);
  Device& device = common_device(name, a.context, d.context());
  if (factors.size != (rows ? a.rows : a.columns))
    fail("{}: the matrix is {} x {}, and there are {} factors", name, a.rows, a.columns, factors.size);
  if (a.reads(factors)) fail("{}: the factors overlap the matrix", name);
  arch::scale_entries(device, static_cast<const BlockCsrOperator&>(a).view(), rows ? factors.data : nullptr,
                      rows ? nullptr : factors.data);
}

}  // namespace lafem::detail
