// The extension module lafem._core: the library's containers without their static types. The package's Python
// code converts the callers' arrays and arguments, and is the public interface.
#pragma once

#include <lafem/lafem.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <variant>

namespace lafem::python {

namespace nb = nanobind;
using namespace nb::literals;

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
using Complex = std::complex<double>;

/// An array of Python's, on any device. Copies keep it alive, and may be dropped without the GIL.
using Borrowed = nb::ndarray<nb::ro>;

template <template <class> class Of, class... More>
using Arithmetic = std::variant<Of<float>, Of<double>, Of<std::complex<float>>, Of<Complex>, Of<More>...>;

/// NumPy's name for an entry type, or one like it.
template <class T>
inline constexpr std::string_view format_name{};
template <>
inline constexpr std::string_view format_name<Half> = "float16";
template <>
inline constexpr std::string_view format_name<BFloat16> = "bfloat16";
template <>
inline constexpr std::string_view format_name<float> = "float32";
template <>
inline constexpr std::string_view format_name<double> = "float64";
template <>
inline constexpr std::string_view format_name<std::complex<float>> = "complex64";
template <>
inline constexpr std::string_view format_name<Complex> = "complex128";
template <>
inline constexpr std::string_view format_name<Fixed16> = "fixed16";
template <>
inline constexpr std::string_view format_name<ComplexFixed16> = "complex_fixed16";

template <class T>
inline constexpr bool is_complex = std::is_same_v<Number<T>, Complex>;

/// Whether T can take the values of U.
template <class T, class U>
inline constexpr bool can_hold = is_complex<T> || !is_complex<U>;

[[noreturn]] void refuse_format(std::string_view given, std::string_view needed);

/// Calls visit(container, T{}) on what the variant holds.
template <class Variant, class Visit>
decltype(auto) visit_typed(Variant& held, const Visit& visit) {
  return std::visit(
      [&](auto& container) {
        return [&]<template <class> class Of, class T>(const Of<T>&) {
          return visit(container, T{});
        }(container);
      },
      held);
}

template <class Variant>
std::string_view format_in(const Variant& held) {
  return visit_typed(held, []<class T>(const auto& /*container*/, T) { return format_name<T>; });
}

template <class Variant>
Context context_in(const Variant& held) {
  return std::visit([](const auto& container) { return container.context(); }, held);
}

/// The container, which must have entries of type T.
template <class T, template <class> class Of, class... U>
const Of<T>& typed(const std::variant<Of<U>...>& held) {
  if (const auto* const container = std::get_if<Of<T>>(&held)) return *container;
  refuse_format(format_in(held), format_name<T>);
}

template <class T, template <class> class Of, class... U>
Of<T>& typed(std::variant<Of<U>...>& held) {
  return const_cast<Of<T>&>(typed<T>(std::as_const(held)));
}

/// Calls make(T{}) for the entry type, among the variant's, that has this name.
template <class Variant, class Make>
Variant make_in(std::string_view format, const Make& make) {
  return [&]<template <class> class Of, class... T>(std::type_identity<std::variant<Of<T>...>>) -> Variant {
    std::optional<Variant> made;
    ((format == format_name<T> ? void(made.emplace(make(T{}))) : void()), ...);
    if (!made) refuse_format(format, ("one of" + ... + (" " + std::string(format_name<T>))));
    return std::move(*made);
  }(std::type_identity<Variant>{});
}

template <class T>
Number<T> number_for(Complex value) {
  if constexpr (is_complex<T>) return value;
  else if (value.imag() == 0) return value.real();
  else throw nb::type_error("real entries take no complex coefficient");
}

/// One or more columns. A borrowed array that is stored row by row is held as its transpose.
struct Array {
  using Held = Arithmetic<DenseMatrix, Half, BFloat16>;

  Held held;
  bool by_rows = false;
  Borrowed source{};
};

struct Vector {
  using Held = Arithmetic<DenseVector, Half, BFloat16, Fixed16, ComplexFixed16>;

  Held held;
  Borrowed source{};
};

struct Operator {
  using Held = Arithmetic<LinearOperator>;

  Held held;
};

std::string_view format_of(const Borrowed& array);

void bind_arrays(nb::module_& module);
void bind_vectors(nb::module_& module);
void bind_operators(nb::module_& module);
void bind_options(nb::module_& module);
void bind_solvers(nb::module_& module);
void bind_files(nb::module_& module);

}  // namespace lafem::python
