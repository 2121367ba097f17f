// The one CPU loop, which runs every functor.
#pragma once

#include <lafem/arch/generic/cursors.hpp>
#include <lafem/arch/generic/loop.hpp>

namespace lafem::detail::generic {

template <class Functor, class... Blocks>
inline void step(int count, Blocks&&... operand) {
  // Vectors are the same or lie apart, and a lane is read before it is written: lanes are independent.
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
  for (int lane = 0; lane < count; ++lane) {
    [&](auto... value) {
      Functor{}(value...);
      (operand.put(lane, value), ...);
    }(operand.get(lane)...);
  }
  (operand.store(), ...);
}

template <class Functor, bool prefetches, bool splits, class... Cursors>
inline void sweep_with(Index begin, Index end, double* partial, Cursors&&... cursor) {
  const auto whole_block = [&](Index start) {
    if constexpr (prefetches) (cursor.prefetch(start), ...);
    step<Functor>(block, cursor.load(start, block)...);
  };
  Index first = begin;
  if constexpr (splits) {
    const Index half = (end - begin) / (2 * block) * block;
    for (; first < begin + half; first += block) {
      whole_block(first);
      whole_block(first + half);
    }
    first += half;
  }
  for (; first + block <= end; first += block) whole_block(first);
  const auto rest = static_cast<int>((end - begin) & (block - 1));
  if (rest > 0) step<Functor>(rest, cursor.load(end - rest, rest)...);
  (cursor.hand_in(partial, begin), ...);
}

template <class Functor, class Signature, class Operands = typename Signature::Operands>
struct LoopFor;

template <class Functor, class Signature, class... Operands>
struct LoopFor<Functor, Signature, List<Operands...>> {
  static_assert(Signature::words <= max_words, "too many results for one functor");
  using T = typename Signature::Type;

  /// Prefetches keep memory busy while a loop computes for long on few bytes. They slow the other loops by a
  /// tenth or more, in the cache and out of it.
  static constexpr bool prefetches =
      Signature::vectors == 1
          ? !(is_same<Real<T>, double> && Signature::widest_entry >= 8 && Signature::is_uniform)
          : Signature::widest_entry == 2 || is_fixed_format(static_cast<Format>(Signature::key % 16 - 1));

  /// A sum over one vector is read as two halves side by side, since one stream does not keep memory busy.
  static constexpr bool is_one_stream = Signature::arguments == 2 && Signature::words > 0;

  template <class InstructionTarget>
  struct Shape {
    using Target = InstructionTarget;
    using T = typename Signature::Type;
    static constexpr bool any_order = Signature::is_uniform;
    static constexpr unsigned vector_arguments = Signature::vector_arguments;
  };

  template <class Target>
  static void sweep(const Argument* arguments, Index begin, Index end, double* partial) {
    sweep_with<Functor, prefetches, is_one_stream>(begin, end, partial,
                                                   Cursor<Shape<Target>, Operands>(arguments)...);
  }

  static void finish(const Argument* arguments, const double* partials, Index chunks) {
    (Cursor<Shape<Baseline>, Operands>::finish(arguments, partials, chunks, max_words), ...);
  }

  template <class Target>
  static constexpr Loop::Sweep compiled = Target::template call<sweep<Target>>;

  static constexpr Loop loop{{compiled<CompiledFor<Baseline>>, compiled<Avx2>, compiled<CompiledFor<Avx512>>},
                             Signature::words > 0 ? finish : nullptr};
};

template <class Functor>
const Loop* Built<Functor>::find(FormatKey key) {
  return [key]<class... Storages>(List<Storages...>) {
    const Loop* found = nullptr;
    (void)((key == SignatureOf<Functor, Storages>::key &&
            (found = &LoopFor<Functor, SignatureOf<Functor, Storages>>::loop, true)) ||
           ...);
    return found;
  }(typename Functor::Formats{});
}

}  // namespace lafem::detail::generic
