// Kernels on the CPU beside Intel's MKL. Every cblas_ name here is MKL's, and lafem itself still calls
// OpenBLAS.
#include "../contest.hpp"

#include <benchmark/benchmark.h>
#include <mkl.h>

#include <memory>

namespace lafem::bench {
namespace {

constexpr double blas_target = 0.95;
constexpr double sparse_target = 1.3;

template <class T>
void enter_level1(const std::string& label, int n, auto scal, auto axpy, auto dot) {
  const double vector_bytes = double(sizeof(T)) * n;
  enter(Backend::generic, "mkl/scale/" + label, [=](const Contest& c) {
    // The factor and its inverse take turns, so that millions of repeats leave the entries in range.
    auto x = random_vector<T>(c.context, n, 1);
    T factor = 2;
    c.compare({[&] { x.scale(x, factor = 1 / factor); }, 2 * vector_bytes}, "MKL",
              {[&] { scal(n, factor = 1 / factor, x.data(), 1); }, 2 * vector_bytes}, blas_target);
  });
  enter(Backend::generic, "mkl/axpy/" + label, [=](const Contest& c) {
    const auto x = random_vector<T>(c.context, n, 1);
    auto y = random_vector<T>(c.context, n, 2);
    const T factor = 0.375;
    c.compare({[&] { y.axpy(x, factor); }, 3 * vector_bytes}, "MKL",
              {[&] { axpy(n, factor, x.data(), 1, y.data(), 1); }, 3 * vector_bytes}, blas_target);
  });
  enter(Backend::generic, "mkl/dot/" + label, [=](const Contest& c) {
    const auto x = random_vector<T>(c.context, n, 1);
    const auto y = random_vector<T>(c.context, n, 2);
    c.compare({[&] { benchmark::DoNotOptimize(x.dot(y)); }, 2 * vector_bytes}, "MKL",
              {[&] { benchmark::DoNotOptimize(dot(n, x.data(), 1, y.data(), 1)); }, 2 * vector_bytes},
              blas_target);
  });
}

/// trmm works in place, so both sides first restore B.
template <class T>
void enter_level3(const std::string& format, auto gemm, auto trmm) {
  constexpr int n = 2048;
  constexpr double gemm_flops = 2.0 * n * n * n;
  enter(Backend::generic, "mkl/gemm/" + format, [=](const Contest& c) {
    DenseOperands<T> m(c.context, n);
    const auto peer = [&] {
      gemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, m.a.data(), n, m.b.data(), n, 0, m.c.data(),
           n);
    };
    c.compare({[&] { m.c.gemm(m.a, m.b); }, gemm_flops}, "MKL", {peer, gemm_flops}, blas_target);
  });
  enter(Backend::generic, "mkl/trmm/" + format, [=](const Contest& c) {
    DenseOperands<T> m(c.context, n);
    const auto ours = [&] {
      m.c.copy(m.b);
      m.c.trmm(m.a, Side::left, Uplo::lower);
    };
    const auto peer = [&] {
      m.c.copy(m.b);
      trmm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, n, 1, m.a.data(), n,
           m.c.data(), n);
    };
    c.compare({ours, gemm_flops / 2}, "MKL", {peer, gemm_flops / 2}, blas_target);
  });
}

/// A CSR matrix that MKL has optimised for many products. It refers to the arrays of the original.
class MklMatrix {
 public:
  explicit MklMatrix(const SparseMatrixCSR<double>& a) {
    constexpr int expected_products = 10'000;
    auto* const offsets = const_cast<int*>(static_cast<const int*>(a.row_offsets().data()));
    sparse_matrix_t handle = nullptr;
    check(mkl_sparse_d_create_csr(&handle, SPARSE_INDEX_BASE_ZERO, a.rows(), a.columns(), offsets,
                                  offsets + 1, const_cast<int*>(a.column_indices()),
                                  const_cast<double*>(a.values().data())));
    handle_.reset(handle);
    check(mkl_sparse_set_mv_hint(handle, SPARSE_OPERATION_NON_TRANSPOSE, general, expected_products));
    check(mkl_sparse_optimize(handle));
  }

  /// y = A x.
  void apply(DenseVector<double>& y, const DenseVector<double>& x) const {
    check(mkl_sparse_d_mv(SPARSE_OPERATION_NON_TRANSPOSE, 1, handle_.get(), general, x.data(), 0, y.data()));
  }

 private:
  static constexpr matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL,
                                        SPARSE_DIAG_NON_UNIT};

  static void check(sparse_status_t status) {
    if (status != SPARSE_STATUS_SUCCESS) throw Error("MKL's sparse BLAS returned " + std::to_string(status));
  }

  std::unique_ptr<sparse_matrix, decltype(&mkl_sparse_destroy)> handle_{nullptr, mkl_sparse_destroy};
};

void sparse_product(const Contest& c, const std::string& name) {
  const SparseMatrixCSR<double>& a = problem(c.context, name);
  const SparseMatrixSELL<double> sell(a, Format::float64);
  const MklMatrix peer(a);
  const auto x = random_vector<double>(c.context, a.rows(), 1);
  DenseVector<double> y(c.context, a.rows());
  DenseVector<double> difference(c.context, a.rows());
  sell.apply(y, x);
  peer.apply(difference, x);
  difference.axpy(y, -1.0);
  if (difference.norm2() > 1e-12 * y.norm2())
    throw Error("MKL's product with " + name + " differs from ours");

  const auto ours = [&] { sell.apply(y, x); };
  const double bytes = bytes_moved(c.context, ours);
  c.compare({ours, bytes}, "MKL", {[&] { peer.apply(y, x); }, bytes}, sparse_target);
}

const bool mkl_entered = [] {
  for (const auto& [size, n] :
       {std::pair<std::string, int>{"1e3", 1000}, {"1e5", 100'000}, {"3e7", 30'000'000}}) {
    enter_level1<double>("double/" + size, n, cblas_dscal, cblas_daxpy, cblas_ddot);
    enter_level1<float>("float/" + size, n, cblas_sscal, cblas_saxpy, cblas_sdot);
  }
  enter_level3<double>("double", cblas_dgemm, cblas_dtrmm);
  enter_level3<float>("float", cblas_sgemm, cblas_strmm);
  for (const std::string name : {"rough:100", "laplace7:128", "tets:100"})
    enter(Backend::generic, "mkl/sparse/" + name, [=](const Contest& c) { sparse_product(c, name); });
  return true;
}();

}  // namespace
}  // namespace lafem::bench
