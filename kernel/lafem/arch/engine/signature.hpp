// How a functor describes itself to the loops. It has:
//
//   about                 its name and flops
//   Signature<S...>       for storage types S..., the type it computes in and its operands, in order
//   Formats               the lists of storage types that it is built for
//   on_matrices           optional: true if it also runs on matrices with gaps between their columns
//   operator()            the work on one entry
#pragma once

#include <lafem/arch/engine/accumulators.hpp>
#include <lafem/runtime/factor.hpp>
#include <lafem/scalar/format.hpp>

namespace lafem::detail {

struct About {
  const char* name;
  int real_flops;  ///< for each entry
  int complex_flops;
};

/// The facts that hold for an operand unless it says otherwise.
struct Operand {
  static constexpr bool reads = false;
  static constexpr bool writes = false;
  static constexpr int entry_bytes = 0;
  static constexpr int words = 0;
};

/// A coefficient.
struct Given : Operand {};

/// The entry's index, plus an offset.
struct Position : Operand {};

/// A vector stored as S.
template <class S, bool is_read, bool is_written>
struct Entries : Operand {
  static constexpr bool reads = is_read;
  static constexpr bool writes = is_written;
  static constexpr int entry_bytes = sizeof(S);
  static constexpr Format format = tag_of<S>();
};
template <class S>
using In = Entries<S, true, false>;
template <class S>
using Out = Entries<S, false, true>;
template <class S>
using InOut = Entries<S, true, true>;

/// A result, gathered in an accumulator.
template <class Accumulator>
struct Reduce : Operand {
  static constexpr int words = Accumulator::words;
};

/// Where a vector's entries are, or those of a matrix whose columns have `gap` entries between them.
struct Location {
  void* data;
  Index gap;
};

/// One operand's value in one call.
union Argument {
  Factor factor{};  ///< Given
  Index offset;     ///< Position
  Location at;      ///< Entries
  Cell* result;     ///< Reduce
};

/// The formats of a call's vectors, in order, as one number.
using FormatKey = unsigned long;
constexpr FormatKey append(FormatKey key, Format format) {
  return key * 16 + static_cast<FormatKey>(format) + 1;
}

/// An operand with its place among the arguments, and among the words of all accumulators.
template <class Kind, int argument, int first_word>
struct Placed {};

template <class Done, int argument, int word, class... Kind>
struct Place {
  using Type = Done;
};
template <class... Done, int argument, int word, class Kind, class... Rest>
struct Place<List<Done...>, argument, word, Kind, Rest...>
    : Place<List<Done..., Placed<Kind, argument, word>>, argument + 1, word + Kind::words, Rest...> {};

/// Coefficients and entries reach the functor as T.
template <class T, class... Kind>
struct Computes {
  using Type = T;
  using Kinds = List<Kind...>;
  using Operands = typename Place<List<>, 0, 0, Kind...>::Type;

  static constexpr int arguments = sizeof...(Kind);
  static constexpr int words = (Kind::words + ...);
  static constexpr int vectors = ((Kind::entry_bytes > 0 ? 1 : 0) + ...);
  static constexpr int widest_entry = [] {
    int bytes = 0;
    ((bytes = bytes < Kind::entry_bytes ? Kind::entry_bytes : bytes), ...);
    return bytes;
  }();
  static constexpr FormatKey key = [] {
    FormatKey formats = 0;
    const auto add = [&](auto kind) {
      if constexpr (decltype(kind)::entry_bytes > 0) formats = append(formats, decltype(kind)::format);
    };
    (add(Kind{}), ...);
    return formats;
  }();
};

template <class Functor, class Storages>
struct SignatureFor;
template <class Functor, class... S>
struct SignatureFor<Functor, List<S...>> {
  using Type = typename Functor::template Signature<S...>;
};
template <class Functor, class Storages>
using SignatureOf = typename SignatureFor<Functor, Storages>::Type;

/// Formats for functors with one storage type.
template <class... S>
using Each = List<List<S>...>;
using EveryFormat = Each<double, float, Half, BFloat16, Complex<double>, Complex<float>>;

}  // namespace lafem::detail
