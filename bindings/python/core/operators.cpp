// Sparse matrices, functions as operators, and combinations.
#include "core.hpp"

namespace lafem::python {
namespace {

using Shape = std::pair<Index, Index>;

IndexSpan indices_in(const Borrowed& array) {
  const auto size = static_cast<Index>(array.size());
  if (array.dtype() == nb::dtype<std::int32_t>())
    return {static_cast<const std::int32_t*>(array.data()), size};
  if (array.dtype() == nb::dtype<std::int64_t>())
    return {static_cast<const std::int64_t*>(array.data()), size};
  refuse_format("no indices", "int32 or int64");
}

template <class T>
std::span<const T> values_in(const Borrowed& array) {
  return {static_cast<const T*>(array.data()), array.size()};
}

/// The caller may reuse the arrays once it has them back, so what is queued on them has to end first.
class Loan {
 public:
  Loan(const Context& context, std::vector<Borrowed> arrays)
      : context_(context), arrays_(std::move(arrays)) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    try {
      context_.synchronize();
    } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): a GPU that is lost reads nothing more
    }
  }

 private:
  Context context_;
  std::vector<Borrowed> arrays_;
};

/// Makes a matrix from CSR arrays on the host, in which a row's entries may come in any order.
Operator sparse_copy(const Context& context, Shape shape, const Borrowed& offsets, const Borrowed& columns,
                     const Borrowed& values) {
  return {make_in<Operator::Held>(format_of(values), [&]<class T>(T) {
    return LinearOperator<T>(SparseMatrixCSR<T>::from_arrays(
        context, shape.first, shape.second, indices_in(offsets), indices_in(columns), values_in<T>(values)));
  })};
}

/// The arrays lie in `home`, and have 32-bit column indices that rise in each row. They are shared if that is
/// the matrix's Context too.
Operator sparse_view(const Context& context, const Context& home, Shape shape, const Borrowed& offsets,
                     const Borrowed& columns, const Borrowed& values) {
  if (columns.dtype() != nb::dtype<std::int32_t>()) refuse_format("no indices", "int32");
  if (context != home && home.backend() == Backend::generic)
    return sparse_copy(context, shape, offsets, columns, values);
  return {make_in<Operator::Held>(format_of(values), [&]<class T>(T) {
    const auto view = SparseMatrixCSR<T>::view(
        home, shape.first, shape.second, indices_in(offsets),
        static_cast<const std::int32_t*>(columns.data()), static_cast<T*>(const_cast<void*>(values.data())),
        std::make_shared<Loan>(home, std::vector{offsets, columns, values}));
    return context == home ? LinearOperator<T>(view) : LinearOperator<T>(view.clone(context));
  })};
}

/// `own` counts this rank's rows and columns.
Operator distributed(const Context& context, Shape own, Index all_columns, const Borrowed& offsets,
                     const Borrowed& columns, const Borrowed& values) {
  const Partition row_owners(context, own.first);
  const Partition column_owners(context, own.second);
  if (column_owners.global_size() != all_columns)
    throw ArgumentError("the ranks own " + std::to_string(column_owners.global_size()) +
                        " columns in all, but the matrix has " + std::to_string(all_columns) +
                        "; each rank passes its own rows, with all columns");
  return {make_in<Operator::Held>(format_of(values), [&]<class T>(T) {
    return LinearOperator<T>(GlobalMatrix<T>::from_arrays(row_owners, column_owners, indices_in(offsets),
                                                          indices_in(columns), values_in<T>(values)));
  })};
}

/// Sets its first vector from its second. Both live for the call alone.
using Function = std::function<void(Vector y, Vector x)>;

template <class T>
typename LinearOperator<T>::Function calling(const Function& function) {
  return [function](DenseVector<T>& y, const DenseVector<T>& x) {
    function({y.range(0, y.size())}, {const_cast<DenseVector<T>&>(x).range(0, x.size())});
  };
}

Operator from_function(const Context& context, std::string_view format, Shape shape, const Function& product,
                       const std::optional<Function>& adjoint, Vector* diagonal) {
  return {make_in<Operator::Held>(format, [&]<class T>(T) {
    typename LinearOperator<T>::Abilities abilities;
    if (adjoint) abilities.adjoint = calling<T>(*adjoint);
    if (diagonal != nullptr)
      abilities.diagonal = [kept = std::make_shared<DenseVector<T>>(typed<T>(diagonal->held).clone())](
                               DenseVector<T>& d) { d.copy(*kept); };
    return LinearOperator<T>(context, shape.first, shape.second, calling<T>(product), abilities);
  })};
}

/// An operator of the format of `a`.
template <class Make>
Operator derived(const Operator& a, const Make& make) {
  return {visit_typed(a.held, [&]<class T>(const LinearOperator<T>& first, T tag) {
    return Operator::Held(std::in_place_type<LinearOperator<T>>, make(first, tag));
  })};
}

template <class T>
std::vector<LinearOperator<T>> all_typed(const std::vector<const Operator*>& operators) {
  std::vector<LinearOperator<T>> all;
  all.reserve(operators.size());
  for (const Operator* const a : operators) all.push_back(typed<T>(a->held));
  return all;
}

/// The row and the column of each block.
using Grid = std::vector<std::tuple<int, int, const Operator*>>;

/// Returns the block operator or, if there are inverses, the substitution with one triangle of the grid.
Operator from_blocks(const Grid& grid, const std::vector<const Operator*>& inverses, bool lower) {
  return derived(*std::get<2>(grid.at(0)), [&]<class T>(const auto& /*first*/, T) -> LinearOperator<T> {
    std::vector<typename BlockOperator<T>::Block> blocks;
    for (const auto& [row, column, block] : grid) blocks.push_back({row, column, typed<T>(block->held)});
    const BlockOperator<T> whole(blocks);
    if (inverses.empty()) return whole;
    return precond::block_triangular(whole, lower ? Uplo::lower : Uplo::upper, all_typed<T>(inverses));
  });
}

/// A copy of the entries, in any format that can hold them.
Operator assembled(const Operator& a, std::string_view format) {
  return {visit_typed(a.held, [&]<class T>(const LinearOperator<T>& source, T) {
    return make_in<Operator::Held>(format, [&]<class U>(U) -> LinearOperator<U> {
      if constexpr (!can_hold<U, T>) refuse_format(format_name<T>, "real");
      else if (source.context() != source.context().local())
        return GlobalMatrix<T>::from_operator(source).template convert<U>();
      else if constexpr (std::is_same_v<T, U>) return source.to_csr();
      else return source.to_csr().template convert<U>();
    });
  })};
}

/// The row offsets, the column indices and the values, for NumPy.
nb::tuple csr_arrays(const Operator& a) {
  return visit_typed(a.held, []<class T>(const LinearOperator<T>& source, T) {
    auto matrix = std::make_unique<SparseMatrixCSR<T>>(source.to_csr());
    if (source.context().backend() != Backend::generic) *matrix = matrix->clone(Context(Backend::generic));
    SparseMatrixCSR<T>& kept = *matrix;
    const nb::capsule owner(matrix.release(),
                            [](void* held) noexcept { delete static_cast<SparseMatrixCSR<T>*>(held); });
    const auto array = [&](const void* data, Index size, nb::dlpack::dtype type) {
      return nb::ndarray<nb::numpy>(const_cast<void*>(data), {std::size_t(size)}, owner, {}, type).cast();
    };
    const IndexSpan offsets = kept.row_offsets();
    return nb::make_tuple(
        array(offsets.data(), offsets.size(),
              offsets.entry_bytes() == 4 ? nb::dtype<std::int32_t>() : nb::dtype<std::int64_t>()),
        array(kept.column_indices(), kept.nonzeros(), nb::dtype<std::int32_t>()),
        array(kept.values().data(), kept.nonzeros(), nb::dtype<T>()));
  });
}

void apply(const Operator& a, Array& y, Array& x) {
  visit_typed(a.held, [&]<class T>(const LinearOperator<T>& matrix, T) {
    MultiVector<T> images(typed<T>(y.held));
    const MultiVector<T> arguments(typed<T>(x.held));
    if (images.count() != 1) return matrix.apply(images, arguments);
    DenseVector<T> image = images.vector(0);
    matrix.apply(image, arguments.vector(0));
  });
}

}  // namespace

void bind_operators(nb::module_& module) {
  nb::class_<Operator>(module, "Operator")
      .def_static("sparse_view", sparse_view, WithoutGil(),
                  nb::sig("def sparse_view(context: Context, home: Context, shape: tuple[int, int], offsets: "
                          "object, columns: object, values: object, /) -> Operator"))
      .def_static("sparse_copy", sparse_copy, WithoutGil())
      .def_static("distributed", distributed, WithoutGil())
      .def_static("from_function", from_function, "context"_a, "format"_a, "shape"_a, "product"_a,
                  "adjoint"_a.none(), "diagonal"_a.none(), WithoutGil())
      .def_static("from_blocks", from_blocks, WithoutGil())
      .def_prop_ro("context", [](const Operator& a) { return context_in(a.held); })
      .def_prop_ro("format", [](const Operator& a) { return format_in(a.held); })
      .def_prop_ro("shape",
                   [](const Operator& a) {
                     return std::visit(
                         [](const auto& matrix) { return Shape(matrix.rows(), matrix.columns()); }, a.held);
                   })
      .def("apply", apply, WithoutGil())
      .def("assembled", assembled, WithoutGil())
      .def("csr_arrays", csr_arrays,
           nb::sig("def csr_arrays(self) -> tuple[typing.Any, typing.Any, typing.Any]"))
      .def(
          "diagonal",
          [](const Operator& a) {
            return Vector{
                std::visit([](const auto& matrix) { return Vector::Held(matrix.diagonal()); }, a.held)};
          },
          WithoutGil())
      .def(
          "adjoint",
          [](const Operator& a) {
            return derived(a, [](const auto& matrix, auto) { return adjoint(matrix); });
          },
          WithoutGil())
      .def(
          "scaled",
          [](const Operator& a, Complex factor) {
            return derived(a, [&]<class T>(const auto& matrix, T) { return number_for<T>(factor) * matrix; });
          },
          WithoutGil())
      .def(
          "plus",
          [](const Operator& a, const Operator& b) {
            return derived(a, [&]<class T>(const auto& matrix, T) { return matrix + typed<T>(b.held); });
          },
          WithoutGil())
      .def(
          "times",
          [](const Operator& a, const Operator& b) {
            return derived(a, [&]<class T>(const auto& matrix, T) { return matrix * typed<T>(b.held); });
          },
          WithoutGil())
      .def(
          "in_turn",
          [](const Operator& a, const std::vector<const Operator*>& steps) {
            return derived(a, [&]<class T>(const auto& matrix, T) {
              return precond::in_turn(matrix, all_typed<T>(steps));
            });
          },
          WithoutGil());
}

}  // namespace lafem::python
