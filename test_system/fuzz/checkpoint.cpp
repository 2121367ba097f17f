#include "fuzz.hpp"

#include <cstring>

using namespace lafem;

// Checksums would stop every change before it reached the parsers. This takes the place of zlib's.
extern "C" unsigned long crc32_z(unsigned long /*start*/, const unsigned char* /*bytes*/,
                                 std::size_t /*count*/) {
  return 0;
}

namespace {

template <class Container>
void try_as(const CheckpointReader& reader, const std::string& name) {
  fuzz::may_refuse([&] {
    const auto container = reader.read<Container>(Context(Backend::generic), name);
    if constexpr (requires { container.row_sums(); }) fuzz::multiply(container);
    if constexpr (requires { container.to_dense(); }) container.to_dense();
    if constexpr (requires { container.to_vector(); }) container.to_vector();
  });
}

template <class... Container>
void try_each(const CheckpointReader& reader, const std::string& name) {
  (try_as<Container>(reader, name), ...);
}

}  // namespace

/// Writes a seed of each kind into the corpus, which is the last argument.
// NOLINTNEXTLINE(readability-identifier-naming,readability-non-const-parameter): libFuzzer's
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  if (!std::filesystem::is_directory(corpus)) return 0;
  const Context host(Backend::generic);
  const auto a = make_problem(host, "laplace7:2");
  const DenseVector<double> v = a.row_sums();
  DenseMatrix<double> dense(host, 4, 2, v.to_vector());
  int count = 0;
  const auto seed = [&](const auto& container) {
    CheckpointWriter writer(corpus / std::to_string(count++));
    writer.add("x", container);
    writer.commit();
  };
  [&](const auto&... container) { (seed(container), ...); }(
      0.5, v, v.convert<Half>(), v.convert<Fixed16>(), DenseVectorBlocked<double>(v.clone(), 2),
      BlockVector<double>(v.clone(), {3, 5}), SparseVector<double>(host, 3, std::vector{2}, std::vector{8.0}),
      dense, MultiVector<double>(dense), MatrixBatch<double>(v.clone(), 2, 2, 2),
      IndexMap(host, std::vector{5, 0}, 6), a, SparseMatrixBCSR<double>(a, 2), SparseMatrixBanded<double>(a),
      SparseMatrixCSCR<double>(a), SparseMatrixSELL<double>(a, Format::half));
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  fuzz::may_refuse([&] {
    const CheckpointReader reader(fuzz::as_file(bytes, size));
    reader.verify();
    for (const CheckpointItem& item : reader.items()) {
      if (fuzz::is_slow(item.rows, item.columns)) continue;
      try_each<double, DenseVector<double>, DenseVector<Fixed16>, DenseVectorBlocked<double>,
               BlockVector<double>, SparseVector<double>, DenseMatrix<double>, MultiVector<double>,
               MatrixBatch<double>, IndexMap, SparseMatrixCSR<std::complex<double>>, SparseMatrixBCSR<double>,
               SparseMatrixBanded<double>, SparseMatrixCSCR<double>, SparseMatrixSELL<double>>(reader,
                                                                                               item.name);
    }
  });
  return 0;
}
