// A functor's CPU loop, with its types erased.
#pragma once

#include <lafem/arch/engine/signature.hpp>
#include <lafem/runtime/instruction_set.hpp>
#include <lafem/util/float_traps.hpp>

#include <span>

namespace lafem::detail::generic {

/// The most words that one functor's accumulators may have.
inline constexpr int max_words = 8;
inline constexpr int max_arguments = 16;

struct Loop {
  /// Works on entries begin ... end - 1, and leaves the accumulators' words in `partial`.
  using Sweep = void (*)(const Argument* arguments, Index begin, Index end, double* partial);

  /// Merges the chunks' partials, max_words apart, into the results.
  using Finish = void (*)(const Argument* arguments, const double* partials, Index chunks);

  Sweep sweep[3];  ///< by InstructionSet
  Finish finish;   ///< null if there are no results
};

/// A functor's loops; see arch/lists.
template <class Functor>
struct Built {
  /// Null if there is none for these formats.
  static const Loop* find(FormatKey key);
};

inline constexpr Index chunk_grain = 4096;

void run_in_chunks(const Loop& loop, const Argument* arguments, Index size, Index bytes, int threads);

/// For a functor with no results, on matrices. `entry_bytes` has one for each argument, zero for a
/// coefficient.
void run_on_columns(const Loop& loop, std::span<const Argument> arguments, const Index* entry_bytes,
                    Index rows, Index columns);

/// With no threads given, their number follows from the bytes.
inline void run(const Loop& loop, const Argument* arguments, Index size, Index bytes, int threads) {
  const WithoutTraps masked;
  if (size > chunk_grain) {
    run_in_chunks(loop, arguments, size, bytes, threads);
    return;
  }
  double partial[max_words];
  loop.sweep[static_cast<int>(instruction_set())](arguments, 0, size, partial);
  if (loop.finish != nullptr) loop.finish(arguments, partial, 1);
}

}  // namespace lafem::detail::generic
