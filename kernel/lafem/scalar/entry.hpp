// The entry types that users name, and how they map onto the storage formats.
#pragma once

#include <lafem/scalar/format.hpp>

#include <complex>
#include <concepts>
#include <string_view>

namespace lafem {
namespace detail {

template <class T>
struct StorageOf {
  using Type = T;
};
template <class R>
struct StorageOf<std::complex<R>> {
  using Type = Complex<R>;
};

/// The kernels' type with the layout of T.
template <class T>
using Storage = typename StorageOf<T>::Type;

template <class T>
inline constexpr Format format_of = tag_of<Storage<T>>();

template <class T, class... Candidate>
concept OneOf = (std::same_as<T, Candidate> || ...);

/// Entry types with arithmetic of their own.
template <class T>
concept ArithmeticEntry = OneOf<T, float, double, std::complex<float>, std::complex<double>>;

template <class T>
concept Entry = ArithmeticEntry<T> || OneOf<T, Half, BFloat16>;

/// Vectors can also be stored in block fixed point, whose entries have no address of their own.
template <class T>
concept VectorEntry = Entry<T> || is_fixed<T>;

/// The type in which single entries are read and set.
template <class T>
using Plain = Select<is_same<T, Fixed16>, float, Select<is_same<T, ComplexFixed16>, std::complex<float>, T>>;

template <class T>
concept ComplexEntry = is_complex<Storage<T>>;

/// Whether entries of type From can become To without losing an imaginary part.
template <class From, class To>
concept ConvertsTo = !ComplexEntry<From> || ComplexEntry<To>;

}  // namespace detail

/// `format_of<T>` is the Format that stands for the entry type T at run time.
using detail::format_of;

/// The name of the format's entry type, such as "double", "Half" or `"complex<float>"`.
inline std::string_view to_string(Format format) { return detail::name_of(format); }

/// The type of the coefficients and sums that go with entries of type T: double or std::complex<double>.
template <class T>
using Number = detail::Select<detail::ComplexEntry<T>, std::complex<double>, double>;

}  // namespace lafem
