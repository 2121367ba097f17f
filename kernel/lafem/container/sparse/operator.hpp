#pragma once

#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/container/index_span.hpp>

#include <mutex>
#include <optional>

namespace lafem::detail {

/// What stands behind a LinearOperator. Its products take operands that have been checked.
class Operator : public std::enable_shared_from_this<Operator> {
 public:
  Operator(const Context& where, Format entry_format, Index row_count, Index column_count)
      : context(where), format(entry_format), rows(row_count), columns(column_count) {}
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  virtual ~Operator() = default;

  virtual void multiply(const Queue& queue, const Product& product) const = 0;

  /// With no dot and no smoothing. Throws if the operator is matrix-free.
  virtual void multiply_transposed(const Queue& queue, const Product& product, bool conjugated) const;

  /// As CSR, which may share the values; nothing if the operator is matrix-free.
  virtual std::optional<CsrStorage> entries() const { return std::nullopt; }

  /// Whether products may be recorded in a Graph, as they neither allocate nor wait.
  virtual bool can_record() const { return true; }

  /// Whether a product reads the vector's memory.
  virtual bool reads(const VectorView& /*memory*/) const { return false; }

  /// What debug mode does before a product.
  virtual void check() const {}

  const Context context;
  const Format format;
  const Index rows;
  const Index columns;
};

/// For formats that cannot fuse it: takes a product's dot, if it has one, from the finished y.
void take_dot(const Queue& queue, const Product& product);

/// A matrix whose values lie in one array, which users may change.
class StoredOperator : public Operator {
 public:
  StoredOperator(const Context& where, Index row_count, Index column_count, Buffer buffer,
                 const VectorView& view)
      : Operator(where, view.format, row_count, column_count), values(std::move(buffer)), value_view(view) {}

  /// The first call builds the transposed pattern, and waits.
  void multiply_transposed(const Queue& queue, const Product& product, bool conjugated) const final;
  std::optional<CsrStorage> entries() const final { return expand().gather(values, format); }
  bool reads(const VectorView& memory) const final { return overlap(memory, value_view); }

  const Buffer values;
  const VectorView value_view;

 private:
  virtual Expansion expand() const = 0;

  mutable std::once_flag once_;
  mutable std::optional<Expansion> transposed_;
};

/// CSR, of single entries or of blocks.
class BlockCsrOperator final : public StoredOperator {
 public:
  explicit BlockCsrOperator(const CsrStorage& a, int block_side = 1)
      : StoredOperator(a.context, a.rows * block_side, a.columns * block_side, a.values,
                       {a.values.data(), a.nonzeros * block_side * block_side, a.format}),
        blocks(a),
        side(block_side) {}

  BlockCsrView view() const { return {blocks.view(), side}; }
  IndexSpan row_offsets() const;

  void multiply(const Queue& queue, const Product& product) const override;
  void check() const override;

  /// The place of an entry among the values, or -1; and the same for one that must be stored. They wait.
  Index find(const char* operation, Index row, Index column) const;
  Index place_to_set(Index row, Index column) const;

  const CsrStorage blocks;
  const int side;

 private:
  Expansion expand() const override;
};

}  // namespace lafem::detail
