#include "fuzz.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace lafem;
  const Context host(Backend::generic);
  const std::string path = fuzz::as_file(bytes, size);
  fuzz::may_refuse([&] { read_vector_text(host, path); });
  fuzz::may_refuse([&] {
    const MatrixMarketHeader header = MatrixMarketReader(path).header();
    if (fuzz::is_slow(header.rows, header.columns)) return;
    fuzz::may_refuse([&] { fuzz::multiply(read_matrix_market<SparseMatrixCSR<float>>(host, path)); });
    fuzz::may_refuse(
        [&] { fuzz::multiply(read_matrix_market<SparseMatrixCSR<std::complex<double>>>(host, path)); });
    fuzz::may_refuse([&] { read_matrix_market<DenseMatrix<Half>>(host, path); });
    fuzz::may_refuse([&] { read_matrix_market<DenseVector<double>>(host, path); });
  });
  return 0;
}
