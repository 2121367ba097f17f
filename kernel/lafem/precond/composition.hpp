// Operators that are made of others. Each takes vectors in single and in double precision, and hands them on
// as they are to the operands that take them. The operands have one Context and field, and shapes that fit.
#pragma once

#include <lafem/container/sparse/operator.hpp>

namespace lafem::detail {

using SharedOperator = std::shared_ptr<const Operator>;

SharedOperator identity_operator(const Context& context, Format format, Index size);

/// factor A
SharedOperator scaled(const SharedOperator& a, Cell factor);

/// A + B
SharedOperator added(const SharedOperator& a, const SharedOperator& b);

/// A B
SharedOperator chained(const SharedOperator& a, const SharedOperator& b);

/// A^T or A^H
SharedOperator transpose_of(const SharedOperator& a, bool conjugated);

/// From y = 0, y += M (x - A y) for each M in turn.
SharedOperator in_turn(const SharedOperator& a, const Operands& steps);

}  // namespace lafem::detail
