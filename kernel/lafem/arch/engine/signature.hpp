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

/// A result, gathered in an accumulator. The functor adds to a Lane, which may be something quicker.
template <class Accumulator, class Lane = Accumulator>
struct Reduce : Operand {
  static constexpr int words = Accumulator::words;
  static constexpr Merge across_ranks = Accumulator::across_ranks;
};

/// Where a vector's entries are, or those of a matrix whose columns have `gap` entries between them.
struct Location {
  void* data;
  Index gap;
  float* scales;  ///< of block fixed point
  Index size;     ///< of a vector; zero for a matrix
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
  static constexpr unsigned bits(const bool (&flags)[sizeof...(Kind)]) {
    unsigned mask = 0;
    for (int i = 0; i < arguments; ++i) mask |= flags[i] ? 1U << i : 0;
    return mask;
  }
  static constexpr unsigned vector_arguments = bits({(Kind::entry_bytes > 0)...});  ///< a bit for each
  static constexpr unsigned result_arguments = bits({(Kind::words > 0)...});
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

  /// Whether all vectors have one format, and no operand is a position.
  static constexpr bool is_uniform = [] {
    FormatKey formats = key;
    while (formats > 16 && formats % 16 == key % 16) formats /= 16;
    return formats == key % 16 && !(is_same<Kind, Position> || ...);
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

template <class... A, class... B>
List<A..., B...> operator+(List<A...>, List<B...>);
template <class... Lists>
using Join = decltype((Lists{} + ...));

/// Formats for functors with one storage type.
template <class... S>
using Each = List<List<S>...>;
using PlainFormats = Each<double, float, Half, BFloat16, Complex<double>, Complex<float>>;
using EveryFormat = Join<PlainFormats, Each<Fixed16, ComplexFixed16>>;

/// Formats for functors with two, X and Y.
template <class... S>
using Alike = List<List<S, S>...>;
template <class Y, class... X>
using Into = List<List<X, Y>...>;
template <class... X, class... Y>
List<List<Y, X>...> reversed(List<List<X, Y>...>);
using AlikePairs =
    Alike<double, float, Half, BFloat16, Complex<double>, Complex<float>, Fixed16, ComplexFixed16>;

/// Each arithmetic type with those that are narrower: what mixed-precision solvers combine.
using WiderPairs =
    Join<Into<double, float, Half, BFloat16, Fixed16>, Into<float, Half, BFloat16, Fixed16>,
         Into<Complex<double>, Complex<float>, ComplexFixed16>, Into<Complex<float>, ComplexFixed16>>;
using AlikeOrWider = Join<AlikePairs, WiderPairs>;
using NarrowerPairs = decltype(reversed(WiderPairs{}));

/// The type that X and Y are computed in together.
template <class X, class Y>
using Common = Select<(sizeof(Compute<X>) > sizeof(Compute<Y>)), Compute<X>, Compute<Y>>;

}  // namespace lafem::detail
