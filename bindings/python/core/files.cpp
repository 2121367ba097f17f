// Checkpoints, matrix files and the built-in matrices. What they give lies on the host.
#include "core.hpp"

#include <nanobind/stl/variant.h>

namespace lafem::python {
namespace {

using Item = std::variant<double, Vector, Array, Operator>;

std::string_view name_of(Format format) {
  constexpr std::string_view names[] = {format_name<Half>,
                                        format_name<BFloat16>,
                                        format_name<float>,
                                        format_name<double>,
                                        format_name<std::complex<float>>,
                                        format_name<Complex>,
                                        format_name<Fixed16>,
                                        format_name<ComplexFixed16>};
  return names[static_cast<int>(format)];
}

Item read_item(const CheckpointReader& file, const std::string& name) {
  const Context host(Backend::generic);
  const CheckpointItem& item = file.item(name);
  const std::string_view format = name_of(item.format);
  if (item.kind == "number") return file.read<double>(host, name);
  if (item.kind == "matrix" || item.kind == "multi_vector")
    return Array{
        make_in<Array::Held>(format, [&]<class T>(T) { return file.read<DenseMatrix<T>>(host, name); })};
  if (item.kind.ends_with("vector"))
    return Vector{
        make_in<Vector::Held>(format, [&]<class T>(T) { return file.read<DenseVector<T>>(host, name); })};
  return Operator{make_in<Operator::Held>(
      format, [&]<class T>(T) { return LinearOperator<T>(file.read<SparseMatrixCSR<T>>(host, name)); })};
}

Item read_matrix(const std::filesystem::path& path, std::optional<bool> as_sparse) {
  const Context host(Backend::generic);
  MatrixReader file(
      path, as_sparse ? (*as_sparse ? FileContent::sparse_matrix : FileContent::vectors) : FileContent::any);
  const auto read = [&]<class T>(T) -> Item {
    if (as_sparse.value_or(file.header().layout == MatrixMarketHeader::Layout::coordinate))
      return Operator{LinearOperator<T>(file.sparse_matrix<T>(host))};
    return Array{file.dense_matrix<T>(host)};
  };
  return file.header().field == MatrixMarketHeader::Field::complex ? read(Complex{}) : read(double{});
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("read_matrix", read_matrix, "path"_a, "as_sparse"_a.none(), WithoutGil());

  module.def(
      "make_problem",
      [](std::string_view name) {
        return Operator{LinearOperator<double>(make_problem(Context(Backend::generic), name))};
      },
      WithoutGil());

  nb::class_<CheckpointWriter>(module, "CheckpointWriter")
      .def(nb::init<const std::filesystem::path&>())
      .def(
          "add",
          [](CheckpointWriter& file, std::string_view name, const Vector& x) {
            std::visit([&](const auto& vector) { file.add(name, vector); }, x.held);
          },
          WithoutGil())
      .def(
          "add",
          [](CheckpointWriter& file, std::string_view name, const Array& a) {
            std::visit([&](const auto& matrix) { file.add(name, matrix); }, a.held);
          },
          WithoutGil())
      .def(
          "add",
          [](CheckpointWriter& file, std::string_view name, const Operator& a) {
            std::visit([&](const auto& matrix) { file.add(name, matrix.to_csr()); }, a.held);
          },
          WithoutGil())
      .def("add",
           [](CheckpointWriter& file, std::string_view name, double number) { file.add(name, number); })
      .def("commit", &CheckpointWriter::commit, WithoutGil());

  nb::class_<CheckpointReader>(module, "CheckpointReader")
      .def(nb::init<const std::filesystem::path&>())
      .def("kinds",
           [](const CheckpointReader& file) {
             std::vector<std::pair<std::string, std::string>> kinds;
             for (const CheckpointItem& item : file.items()) kinds.emplace_back(item.name, item.kind);
             return kinds;
           })
      .def("read", read_item, WithoutGil());
}

}  // namespace lafem::python
