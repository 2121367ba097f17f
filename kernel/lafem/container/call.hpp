#pragma once

#include <lafem/arch/engine/run.hpp>
#include <lafem/arch/indexed.hpp>
#include <lafem/container/any_matrix.hpp>
#include <lafem/container/any_vector.hpp>
#include <lafem/container/index_map.hpp>
#include <lafem/runtime/scalar.hpp>

namespace lafem::detail {

/// One call from the typed shell into Arch. It turns containers, coefficients and Scalars into views,
/// factors and cells, and checks that all belong to one Context. All is inlined, so that the formats
/// are constants: a vector of a thousand entries is done in 100 ns, and feels every call.
class Call {
 public:
  Call(const char* name, const Context& context) : name_(name), context_(context) {}

  template <auto operation, class... Operand>
  [[gnu::flatten]] void queue(const Operand&... operand) const {
    operation(context_, untyped(operand)...);
  }

  /// For an operation whose first operand is its result.
  template <auto operation, class... Operand>
  [[gnu::flatten]] Cell wait(const Operand&... operand) const {
    return device_of(context_)->wait_for([&](Cell* result) { queue<operation>(result, operand...); });
  }

  template <class Value>
  auto untyped(const Value& value) const {
    if constexpr (requires { value.context(); }) {
      common_device(name_, context_, value.context());
      return view_of(value);
    } else {
      return value;
    }
  }

  template <class V>
  const Factor& untyped(const Coefficient<V>& coefficient) const {
    return Scalars::factor(name_, context_, coefficient);
  }

  template <class V>
  Cell* untyped(const Scalar<V>& scalar) const {
    return Scalars::cell(name_, context_, scalar);
  }

 private:
  const char* name_;
  const Context& context_;
};

/// Runs a functor on typed operands, in its own order.
template <class Functor, class... Operand>
void run_in(const Context& context, const Operand&... operand) {
  const Call call(Functor::about.name, context);
  run<Functor>(context, call.untyped(operand)...);
}

/// The same with its last operands, which are results, left out. Waits for them.
template <class Functor, int results = 1, class... Operand>
std::array<Cell, results> results_of(const Context& context, const Operand&... operand) {
  return device_of(context)->wait_for_several<results>([&](Cell* cells) {
    if constexpr (results == 1) run_in<Functor>(context, operand..., cells);
    else run_in<Functor>(context, operand..., cells, cells + 1);
  });
}

}  // namespace lafem::detail
