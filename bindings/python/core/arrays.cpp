// Dense arrays: the exchange with Python's, conversions, and the dense products.
#include "core.hpp"

namespace lafem::python {
namespace {

template <class T>
nb::dlpack::dtype dtype_of() {
  using Code = nb::dlpack::dtype_code;
  if constexpr (std::is_same_v<T, Half>) return {std::uint8_t(Code::Float), 16, 1};
  else if constexpr (std::is_same_v<T, BFloat16>) return {std::uint8_t(Code::Bfloat), 16, 1};
  else return nb::dtype<T>();
}

/// Views an array of Python's, which must have one or two dimensions and no gaps.
Array borrow(const Context& context, const Borrowed& source) {
  if (source.ndim() != 1 && source.ndim() != 2)
    throw ArgumentError("an array has " + std::to_string(source.ndim()) +
                        " dimensions, and must have 1 or 2");
  auto rows = static_cast<Index>(source.shape(0));
  Index columns = source.ndim() == 2 ? static_cast<Index>(source.shape(1)) : 1;
  const auto steps = [&](Index down, Index across) {
    return source.size() == 0 ||
           ((rows == 1 || source.stride(0) == down) && (columns == 1 || source.stride(1) == across));
  };
  const bool by_rows = !steps(1, rows);
  if (by_rows && !steps(columns, 1))
    throw ArgumentError("an array has gaps between its entries; pass a contiguous copy");
  if (by_rows) std::swap(rows, columns);
  return {make_in<Array::Held>(format_of(source),
                               [&]<class T>(T) {
                                 return DenseMatrix<T>::view(
                                     context, static_cast<T*>(const_cast<void*>(source.data())), rows,
                                     columns, std::max<Index>(rows, 1));
                               }),
          by_rows, source};
}

std::pair<Index, Index> shape_of(const Array& a) {
  return std::visit(
      [&](const auto& matrix) {
        return a.by_rows ? std::pair(matrix.columns(), matrix.rows())
                         : std::pair(matrix.rows(), matrix.columns());
      },
      a.held);
}

/// Copies x into y. The two may differ in their Context, format and order.
void copy_array(Array& y, const Array& x) {
  visit_typed(y.held, [&]<class T>(DenseMatrix<T>& to, T) {
    visit_typed(x.held, [&]<class U>(const DenseMatrix<U>& from, U) {
      if constexpr (!can_hold<T, U>) refuse_format(format_name<U>, "real");
      else if (x.by_rows == y.by_rows) to.copy(from);
      else to.copy(from.transposed());
    });
  });
}

nb::ndarray<> export_array(nb::pointer_and_handle<Array> self, int dimensions) {
  return visit_typed(self.p->held, [&]<class T>(DenseMatrix<T>& matrix, T) {
    const auto [rows, columns] = shape_of(*self.p);
    const std::size_t shape[] = {std::size_t(rows), std::size_t(columns)};
    const std::int64_t strides[] = {self.p->by_rows ? columns : 1, self.p->by_rows ? 1 : rows};
    const int device = matrix.context().device();
    return nb::ndarray<>(matrix.data(), dimensions, shape, self.h, strides, dtype_of<T>(),
                         device < 0 ? nb::device::cpu::value : nb::device::cuda::value, std::max(device, 0));
  });
}

/// Each complex column beside two real ones, its real and its imaginary part. `splits` says which are
/// written.
void exchange_parts(Array& complex, Array& real, bool splits) {
  visit_typed(complex.held, [&]<class T>(DenseMatrix<T>& whole, T) {
    if constexpr (is_complex<T>) {
      using R = typename T::value_type;
      for (Index j = 0; j < whole.columns(); ++j) {
        auto pairs = DenseMatrix<R>::view(whole.context(), reinterpret_cast<R*>(whole.column(j).data()), 2,
                                          whole.rows(), 2);
        DenseMatrix<R> parts = typed<R>(real.held).block(0, 2 * j, whole.rows(), 2);
        if (splits) parts.copy(pairs, Op::transpose);
        else pairs.copy(parts, Op::transpose);
      }
    } else {
      refuse_format(format_name<T>, "complex");
    }
  });
}

/// The Op that the held matrix needs for an Op on the array.
Op op_on_held(const Array& a, bool transposes, bool conjugates) {
  if (transposes != a.by_rows) return conjugates ? Op::conjugate_transpose : Op::transpose;
  return conjugates ? Op::conjugate : Op::none;
}

using Modes = std::pair<bool, bool>;  // whether to transpose, and whether to conjugate

void gemm(Array& c, const Array& a, const Array& b, Modes on_a, Modes on_b, Complex alpha, Complex beta) {
  visit_typed(c.held, [&]<class T>(DenseMatrix<T>& result, T) {
    result.gemm(typed<T>(a.held), typed<T>(b.held), op_on_held(a, on_a.first, on_a.second),
                op_on_held(b, on_b.first, on_b.second), number_for<T>(alpha), number_for<T>(beta));
  });
}

/// B and C are stored in the same order. By rows, it is the transposed product on the other side.
void triangular(Array& c, const Array& t, const Array& b, bool solves, bool on_left, bool lower, Modes on_t,
                bool has_unit_diagonal, Complex alpha) {
  visit_typed(c.held, [&]<class T>(DenseMatrix<T>& result, T) {
    const Side side = on_left != c.by_rows ? Side::left : Side::right;
    const Uplo uplo = lower != t.by_rows ? Uplo::lower : Uplo::upper;
    const Op op = op_on_held(t, on_t.first != c.by_rows, on_t.second);
    const Diag diag = has_unit_diagonal ? Diag::unit : Diag::non_unit;
    if (solves) result.trsm(typed<T>(t.held), typed<T>(b.held), side, uplo, op, diag, number_for<T>(alpha));
    else result.trmm(typed<T>(t.held), typed<T>(b.held), side, uplo, op, diag, number_for<T>(alpha));
  });
}

}  // namespace

std::string_view format_of(const Borrowed& array) {
  std::string_view name = "of another type";
  const auto look = [&]<class... T>(T...) {
    ((array.dtype() == dtype_of<T>() ? void(name = format_name<T>) : void()), ...);
  };
  look(Half{}, BFloat16{}, float{}, double{}, std::complex<float>{}, Complex{});
  return name;
}

void bind_arrays(nb::module_& module) {
  nb::class_<Array>(module, "Array")
      .def(
          "__init__",
          [](Array* self, const Context& context, std::string_view format, Index rows, Index columns,
             bool by_rows) {
            if (by_rows) std::swap(rows, columns);
            new (self)
                Array{make_in<Array::Held>(
                          format,
                          [&]<class T>(T) { return DenseMatrix<T>(context, rows, columns, uninitialized); }),
                      by_rows};
          },
          "context"_a, "format"_a, "rows"_a, "columns"_a, "by_rows"_a = false, WithoutGil())
      .def_static("borrow", borrow, "context"_a, "source"_a,
                  nb::sig("def borrow(context: Context, source: object) -> Array"))
      .def_prop_ro("context", [](const Array& self) { return context_in(self.held); })
      .def_prop_ro("format", [](const Array& self) { return format_in(self.held); })
      .def_prop_ro("shape", shape_of)
      .def_ro("by_rows", &Array::by_rows)
      .def("copy", copy_array, WithoutGil())
      .def(
          "clear", [](Array& self) { std::visit([](auto& matrix) { matrix.fill(0.0); }, self.held); },
          WithoutGil())
      .def("exchange_parts", exchange_parts, "real"_a, "splits"_a, WithoutGil())
      .def("export", export_array, nb::rv_policy::reference,
           nb::sig("def export(self, dimensions: int, /) -> object"))
      .def("gemm", gemm, WithoutGil())
      .def("triangular", triangular, "t"_a, "b"_a, "solves"_a, "on_left"_a, "lower"_a, "modes"_a,
           "has_unit_diagonal"_a, "alpha"_a, WithoutGil());
}

}  // namespace lafem::python
