// What stands behind the C interface's handles, and the guard that keeps exceptions out of it.
#pragma once

#include <lafem/c_api/lafem.h>
#include <lafem/container/dense_matrix.hpp>
#include <lafem/container/sparse/block_operator.hpp>
#include <lafem/container/sparse/sparse_matrix_csr.hpp>
#include <lafem/driver/solver.hpp>
#include <lafem/global/gate.hpp>
#include <lafem/global/global_matrix.hpp>
#include <lafem/precond/parts.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>
#include <memory>
#include <optional>
#include <type_traits>
#include <variant>

namespace lafem::detail::c {

/// A container of the four arithmetic types, or of some more.
template <template <class> class Of, class... More>
using Arithmetic =
    std::variant<Of<float>, Of<double>, Of<std::complex<float>>, Of<std::complex<double>>, Of<More>...>;

/// The same for several kinds of container.
template <template <class> class... Of>
using Kinds =
    std::variant<Of<float>..., Of<double>..., Of<std::complex<float>>..., Of<std::complex<double>>...>;

}  // namespace lafem::detail::c

// NOLINTBEGIN(readability-identifier-naming)
struct lafem_context {
  lafem::Context held;
};
struct lafem_vector {
  lafem::detail::c::Arithmetic<lafem::DenseVector, lafem::Half, lafem::BFloat16, lafem::Fixed16,
                               lafem::ComplexFixed16>
      held;
};
struct lafem_matrix {
  lafem::detail::c::Arithmetic<lafem::DenseMatrix, lafem::Half, lafem::BFloat16> held;
};
struct lafem_csr {
  lafem::detail::c::Arithmetic<lafem::SparseMatrixCSR> held;
};
struct lafem_global_csr {
  lafem::detail::c::Arithmetic<lafem::GlobalMatrix> held;
};
struct lafem_index_map {
  lafem::IndexMap held;
};
struct lafem_gate {
  lafem::Gate held;
};
struct lafem_operator {
  lafem::detail::c::Kinds<lafem::LinearOperator, lafem::BlockOperator, lafem::precond::Part> held;
};
struct lafem_options {
  lafem::SolveOptions held;
};
struct lafem_solver {
  lafem::detail::c::Arithmetic<lafem::Solver> held;
  lafem::Context context{lafem::Backend::generic};
};
// NOLINTEND(readability-identifier-naming)

namespace lafem::detail::c {

int note_failure(int status, const char* text) noexcept;

/// The status for the exception that is being handled.
int note_exception() noexcept;

/// Runs the body, which may return a status.
template <class Body>
int guarded(const Body& body) noexcept {
  const WithoutTraps masked;
  try {
    if constexpr (std::is_void_v<decltype(body())>) return body(), LAFEM_SUCCESS;
    else return body();
  } catch (...) {
    return note_exception();
  }
}

template <class T>
T& need(T* pointer) {
  if (pointer == nullptr) fail("a handle, an array or the place for a result is null");
  return *pointer;
}

template <class T>
std::span<const T> span_of(const T* entries, Index count) {
  if (count < 0) fail("an array cannot have {} entries", count);
  return {count > 0 ? &need(entries) : nullptr, static_cast<std::size_t>(count)};
}

/// Indices that count from 0. If they lie below an `extent`, a message names a wrong one as the caller does.
template <class I>
std::vector<Index> from_base(const I* indices, Index count, int base, std::optional<Index> extent = {}) {
  if (base != 0 && base != 1) fail("indices count from 0 or 1, not from {}", base);
  std::vector<Index> shifted(span_of(indices, count).size());
  for (Index k = 0; k < count; ++k) {
    const Index index = indices[k];
    if (extent && (index < base || index - base >= *extent))
      fail("the index {} at place {} is outside {} to {}", index, k + base, base, *extent - 1 + base);
    shifted[k] = larger(index, -INT64_MAX) - base;
  }
  return shifted;
}

/// The caller's CSR indices, counted from 0.
struct RowIndices {
  template <class I>
  RowIndices(Index rows, Index column_count, const int64_t* row_offsets, const I* column_indices, int base)
      : offsets(from_base(row_offsets, rows + 1, base)) {
    if (offsets.front() != 0 || offsets.back() < 0)
      fail("the row offsets run from {} to {}, and indices count from {}", row_offsets[0], row_offsets[rows],
           base);
    if (const auto fall = std::ranges::is_sorted_until(offsets); fall != offsets.end())
      fail("the row offsets fall from {} to {} in row {}", fall[-1] + base, *fall + base,
           fall - offsets.begin() - 1 + base);
    columns = from_base(column_indices, offsets.back(), base, column_count);
  }

  template <class T>
  std::span<const T> values(const void* entries) const {
    return span_of(static_cast<const T*>(entries), offsets.back());
  }

  std::vector<Index> offsets;
  std::vector<Index> columns;
};

template <class Handle>
auto& held(Handle* handle) {
  return need(handle).held;
}

template <class Handle, class Make>
int create(Handle** place, const Make& make) noexcept {
  return guarded([&] {
    Handle*& result = need(place);
    result = std::make_unique<Handle>(Handle{make()}).release();
  });
}

template <class Enum>
Enum choice(const char* what, int value, Enum last) {
  if (value < 0 || value > static_cast<int>(last)) fail("{} is not a value of {}", value, what);
  return static_cast<Enum>(value);
}

inline Format format_for(int value) { return choice("format", value, last_format); }

template <class T>
Number<T> number_for(lafem_number a) {
  if (!ComplexEntry<T> && a.im != 0) fail("a coefficient of real entries has the imaginary part {}", a.im);
  return from_cell<Number<T>>({a.re, a.im});
}

inline lafem_number number_from(std::complex<double> a) { return {a.real(), a.imag()}; }

/// Calls make(T{}) for the entry type, among those that the handle can hold, that has this format.
template <class Handle, class Make>
decltype(Handle::held) make_in(int format, const Make& make) {
  using Held = decltype(Handle::held);
  return [&]<template <class> class Of, class... T>(std::type_identity<std::variant<Of<T>...>>) -> Held {
    std::optional<Held> made;
    ((format_for(format) == format_of<T> ? void(made.emplace(make(T{}))) : void()), ...);
    if (!made) fail("this kind of container cannot have the format {}", name_of(format_for(format)));
    return std::move(*made);
  }(std::type_identity<Held>{});
}

/// The vector, which must have entries of type T.
template <class T, class Handle>
auto& as(Handle* x) {
  auto* const typed = std::get_if<DenseVector<T>>(&held(x));
  if (typed == nullptr) {
    fail("the operation is not built for the formats {}, {}", name_of(format_of<T>),
         std::visit([](const auto& other) { return name_of(view_of(other).format); }, held(x)));
  }
  return *typed;
}

/// What the handle holds, which must be this container. `name` is the operand's.
template <class Container, class Handle>
auto& holding(Handle* handle, const char* name) {
  auto* const typed = std::get_if<Container>(&held(handle));
  if (typed == nullptr) fail("{} has another format than the other operands need", name);
  return *typed;
}

/// The operator, which must have entries of type T.
template <class T>
const LinearOperator<T>& operator_in(const lafem_operator* a) {
  return *std::visit(
      []<class Kind>(const Kind& typed) -> const LinearOperator<T>* {
        if constexpr (std::is_base_of_v<LinearOperator<T>, Kind>) return &typed;
        else
          fail("an operator has the format {}, where {} is needed",
               name_of(format_of<typename Kind::value_type>), name_of(format_of<T>));
      },
      held(a));
}

template <class Handle>
AnyOperator any_of(const Handle* a) {
  return std::visit([](const auto& matrix) { return AnyOperator(matrix); }, held(a));
}

/// The function sees handles of its own, for the vectors that it is given.
template <class T>
LinearOperator<T> from_callback(const Context& context, Index size, lafem_apply function, void* data) {
  need(function);
  return {context, size, size, [=](DenseVector<T>& y, const DenseVector<T>& x) {
            lafem_vector output{y.range(0, size)};
            const lafem_vector input{const_cast<DenseVector<T>&>(x).range(0, size)};
            if (const int status = function(&output, &input, data); status != 0)
              detail::fail("the operator's function returned {}", status);
          }};
}

inline SolveOptions options_for(const lafem_options* options) {
  return options != nullptr ? options->held : SolveOptions{};
}

/// Keeps the result for the calls that ask about the latest solve, and returns its status.
int report_outcome(const SolveResult& result, std::string_view method);

/// Calls body(container, T{}) on what the handle holds.
template <class Handle, class Body>
int with(Handle* handle, const Body& body) noexcept {
  return guarded([&] {
    return std::visit(
        [&](auto& container) {
          return [&]<template <class> class Of, class T>(const Of<T>&) {
            return body(container, T{});
          }(container);
        },
        held(handle));
  });
}

/// The same as with(), for a call that communicates: what is wrong on one rank is an error on all.
template <class Handle, class Body>
int with_all_ranks(Handle* handle, const Body& body) noexcept {
  return with(handle, [&](auto& container, auto tag) {
    if constexpr (std::is_same_v<Handle, lafem_solver>)
      return together(handle->context, [&] { return body(container, tag); });
    else return together(container.context(), [&] { return body(container, tag); });
  });
}

/// Makes a handle of what make(container, T{}) returns for the container that another holds.
template <class Made, class Handle, class Make>
int create_from(Made** place, Handle* handle, const Make& make) noexcept {
  return with(handle, [&](auto& container, auto tag) {
    return create(place, [&] { return decltype(Made::held)(make(container, tag)); });
  });
}

}  // namespace lafem::detail::c
