#include "core.hpp"

namespace lafem::python {
namespace {

template <class T>
inline constexpr bool is_fixed_point = std::is_same_v<T, Fixed16> || std::is_same_v<T, ComplexFixed16>;

/// An array's only column, in the same memory.
Vector column_of(Array& a) {
  return {std::visit([](auto& matrix) { return Vector::Held(matrix.column(0)); }, a.held), a.source};
}

/// The reverse. The vector must outlive it.
Array as_array(Vector& x) {
  return {visit_typed(x.held, []<class T>(DenseVector<T>& vector, T) -> Array::Held {
    if constexpr (is_fixed_point<T>) refuse_format(format_name<T>, "floating-point numbers");
    else
      return DenseMatrix<T>::view(vector.context(), vector.data(), vector.size(), 1,
                                  std::max<Index>(vector.size(), 1));
  })};
}

/// Calls body(y, x, T{}) for vectors of any two formats. The library refuses the pairs that it is not built
/// for.
template <class Body>
void with_pair(Vector& y, const Vector& x, const Body& body) {
  visit_typed(y.held, [&]<class T>(DenseVector<T>& first, T tag) {
    visit_typed(x.held, [&]<class U>(const DenseVector<U>& second, U) {
      if constexpr (can_hold<T, U>) body(first, second, tag);
      else refuse_format(format_name<U>, "real");
    });
  });
}

template <class Reduce>
auto reduction(Reduce reduce) {
  return [reduce](const Vector& x) {
    return std::visit([&](const auto& vector) { return Complex(reduce(vector)); }, x.held);
  };
}

}  // namespace

void bind_vectors(nb::module_& module) {
  nb::class_<Vector>(module, "Vector")
      .def(
          "__init__",
          [](Vector* self, const Context& context, std::string_view format, Index size) {
            new (self) Vector{
                make_in<Vector::Held>(format, [&]<class T>(T) { return DenseVector<T>(context, size); })};
          },
          "context"_a, "format"_a, "size"_a, WithoutGil())
      .def_static("of_column", column_of)
      .def("as_array", as_array, nb::keep_alive<0, 1>())
      .def_prop_ro("context", [](const Vector& x) { return context_in(x.held); })
      .def_prop_ro("format", [](const Vector& x) { return format_in(x.held); })
      .def_prop_ro("size",
                   [](const Vector& x) {
                     return std::visit([](const auto& vector) { return vector.size(); }, x.held);
                   })
      .def(
          "copy",
          [](Vector& y, const Vector& x) {
            with_pair(y, x, [](auto& to, const auto& from, auto) { to.copy(from); });
          },
          WithoutGil())
      .def(
          "fill",
          [](Vector& y, Complex a) {
            visit_typed(y.held, [&]<class T>(auto& vector, T) { vector.fill(number_for<T>(a)); });
          },
          WithoutGil())
      .def(
          "fill_random",
          [](Vector& y, std::uint64_t seed) {
            std::visit([&](auto& vector) { vector.fill_random(seed); }, y.held);
          },
          WithoutGil())
      .def(
          "scale",
          [](Vector& y, const Vector& x, Complex a) {
            with_pair(y, x,
                      [&]<class T>(auto& to, const auto& from, T) { to.scale(from, number_for<T>(a)); });
          },
          WithoutGil())
      .def(
          "axpby",
          [](Vector& y, const Vector& x, Complex a, Complex b) {
            with_pair(y, x, [&]<class T>(auto& to, const auto& from, T) {
              to.axpby(from, number_for<T>(a), number_for<T>(b));
            });
          },
          WithoutGil())
      .def(
          "component_product",
          [](Vector& z, const Vector& x, const Vector& y) {
            visit_typed(z.held, [&]<class T>(auto& vector, T) {
              vector.component_product(typed<T>(x.held), typed<T>(y.held));
            });
          },
          WithoutGil())
      .def(
          "dot",
          [](Vector& y, const Vector& x) {
            Complex result;
            with_pair(y, x, [&](const auto& first, const auto& second, auto) { result = first.dot(second); });
            return result;
          },
          WithoutGil())
      .def("sum", reduction([](const auto& x) { return x.sum(); }), WithoutGil())
      .def("norm1", reduction([](const auto& x) { return x.norm1(); }), WithoutGil())
      .def("norm2", reduction([](const auto& x) { return x.norm2(); }), WithoutGil())
      .def("norm_max", reduction([](const auto& x) { return x.norm_max(); }), WithoutGil());
}

}  // namespace lafem::python
