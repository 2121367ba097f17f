#pragma once

#include <lafem/arch/sparse/expansion.hpp>
#include <lafem/container/index_span.hpp>

#include <mutex>
#include <optional>

namespace lafem::detail {

class Operator;
using Operands = std::vector<std::shared_ptr<const Operator>>;

/// What stands behind a LinearOperator. Its products take vectors that have been checked.
class Operator : public std::enable_shared_from_this<Operator> {
 public:
  Operator(const Context& where, Format entry_format, Index row_count, Index column_count,
           Operands made_of = {})
      : context(where),
        format(entry_format),
        rows(row_count),
        columns(column_count),
        operands(std::move(made_of)) {}
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  virtual ~Operator() = default;

  virtual void multiply(const Queue& queue, const Product& product) const = 0;

  /// The product with A^T or A^H, with no dot and no weights. Throws if the operator has no transpose.
  virtual void multiply_transposed(const Queue& queue, const Product& product, bool conjugated) const;

  /// Whether its products take vectors of this format, which is its own in single or double precision.
  virtual bool takes(Format vectors) const { return vectors == format; }

  /// The entries as CSR, which may share the values; nothing if the operator is matrix-free or distributed.
  virtual std::optional<CsrStorage> entries() const { return std::nullopt; }

  /// Writes the diagonal, in the operator's format, and returns true if it is known.
  virtual bool take_diagonal(const VectorView& diagonal) const;

  /// Whether a product that has run once may be recorded in a Graph, as it then neither allocates nor waits.
  virtual bool can_record() const;

  /// Whether a product reads the vector's memory.
  virtual bool reads(const VectorView& memory) const;

  /// What debug mode does before a product.
  virtual void check() const {}

  const Context context;
  const Format format;
  const Index rows;
  const Index columns;

  /// The operators that its products call.
  const Operands operands;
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
