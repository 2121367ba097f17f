// A functor's CUDA kernel, with its types erased.
#pragma once

#include <lafem/arch/cuda/plan.hpp>
#include <lafem/arch/engine/queue.hpp>
#include <lafem/arch/engine/signature.hpp>

namespace lafem::detail::cuda {

struct Kernel {
  const void* function;
  const void* with_gaps;      ///< null unless the functor runs on matrices
  int width;                  ///< the entries that a thread moves at once
  Index tile;                 ///< the entries that a thread block takes in one step
  unsigned vector_arguments;  ///< a bit for each argument that is a vector
  bool reduces;

  template <class Signature>
  static Kernel of(const void* function, const void* with_gaps = nullptr) {
    return {function,
            with_gaps,
            Tile<Signature>::width,
            Tile<Signature>::size,
            Signature::vector_arguments,
            Signature::words > 0};
  }
};

/// A functor's kernels; see arch/lists.
template <class Functor>
struct Built {
  /// Null if there is none for these formats.
  static const Kernel* find(FormatKey key);
};

/// `rows` is given for matrices with gaps.
void run(const Kernel& kernel, const char* name, const Queue& queue, const Argument* arguments, Index size,
         const LaunchShape& shape = {}, Index rows = 0);

}  // namespace lafem::detail::cuda
