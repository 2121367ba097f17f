#pragma once

#include <lafem/arch/engine/queue.hpp>
#include <lafem/arch/engine/signature.hpp>
#include <lafem/arch/engine/vector_view.hpp>

#include <functional>
#include <span>

namespace lafem::detail {

/// One call of a functor, as the search for its launch shape needs to know it.
struct TunedCall {
  const char* name;
  std::span<const Argument> arguments;
  std::span<const VectorView> vectors;
  unsigned vector_arguments;  ///< a bit for each
  unsigned result_arguments;
  std::function<void(const Argument*, Index size, const LaunchShape&)> launch;
};

/// The shape for this call. A search times the functor on copies of the operands, and waits.
LaunchShape tuned_shape(const Queue& queue, const TunedCall& call);

}  // namespace lafem::detail
