#include "cuda_peers.hpp"

#include <complex>

namespace lafem::bench {
namespace {

/// Square operands, and cuBLAS's routines on them: left, lower, no op.
template <class T, class Native = T>
struct Dense : DenseOperands<T> {
  Dense(const Context& context, int order)
      : DenseOperands<T>(context, order), n(order), handle(context.cublas_handle()) {}

  static Native* native(DenseMatrix<T>& matrix) { return reinterpret_cast<Native*>(matrix.data()); }
  static const Native* number(const T& value) { return reinterpret_cast<const Native*>(&value); }
  double flops() const { return (std::is_same_v<T, Native> ? 2.0 : 8.0) * n * n * n; }

  void gemm(auto routine) {
    must(routine(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, number(one), native(this->a), n, native(this->b),
                 n, number(zero), native(this->c), n));
  }
  void triangular(auto routine, auto... matrices) {
    must(routine(handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n, n,
                 number(one), native(this->a), n, matrices...));
  }
  void trmm(auto routine, DenseMatrix<T>& input) {
    triangular(routine, native(input), n, native(this->c), n);
  }

  /// Shrinks the random entries off the diagonal, so that thousands of repeats in place stay in range.
  void make_nearly_identity() {
    this->a.scale(this->a, sizeof(T) == 2 ? 0x1p-6 : 0x1p-14);
    DenseMatrix<T>::view(this->a.context(), this->a.data(), 1, n, n + 1).fill(1);
  }

  int n;
  cublasHandle_t handle;
  alignas(16) T one = 1;
  alignas(16) T zero = 0;
};

template <class T, class Native>
void enter_format(const std::string& letter, auto gemm, auto trmm, auto trsm) {
  for (int n = 256; n <= 8192; n *= 2) {
    const std::string size = std::string(letter).append("/").append(std::to_string(n));
    const double trmm_target = letter == "d" && n == 8192 ? 1.2 : 0.95;
    enter(Backend::cuda, "gemm/" + size, [=](const Contest& c) {
      Dense<T, Native> d(c.context, n);
      c.compare({[&] { d.c.gemm(d.a, d.b); }, d.flops()}, "cuBLAS", {[&] { d.gemm(gemm); }, d.flops()}, 0.95);
    });
    enter(Backend::cuda, "trmm/" + size, [=](const Contest& c) {
      Dense<T, Native> d(c.context, n);
      c.compare({[&] { d.c.trmm(d.a, d.b, Side::left, Uplo::lower); }, d.flops() / 2}, "cuBLAS",
                {[&] { d.trmm(trmm, d.b); }, d.flops() / 2}, trmm_target);
    });
    enter(Backend::cuda, "trmm_in_place/" + size, [=](const Contest& c) {
      Dense<T, Native> d(c.context, n);
      d.make_nearly_identity();
      c.compare({[&] { d.c.trmm(d.a, Side::left, Uplo::lower); }, d.flops() / 2}, "cuBLAS in place",
                {[&] { d.trmm(trmm, d.c); }, d.flops() / 2}, trmm_target);
    });
    enter(Backend::cuda, "trsm/" + size, [=](const Contest& c) {
      Dense<T, Native> d(c.context, n);
      d.make_nearly_identity();
      c.compare({[&] { d.c.trsm(d.a, Side::left, Uplo::lower); }, d.flops() / 2}, "cuBLAS",
                {[&] { d.triangular(trsm, d.native(d.c), n); }, d.flops() / 2}, 0.95);
    });
  }
}

void in_place_against_out_of_place(const Contest& c) {
  Dense<double> d(c.context, 1024);
  d.make_nearly_identity();
  c.compare({[&] { d.c.trmm(d.a, Side::left, Uplo::lower); }}, "cuBLAS out of place",
            {[&] { d.trmm(cublasDtrmm, d.b); }}, 1 / 1.25);
}

void half_trmm(const Contest& c, bool in_place) {
  constexpr int n = 8192;
  Dense<Half> d(c.context, n);
  const auto full = d.a.clone();
  if (in_place) d.make_nearly_identity();
  const float one = 1;
  const float zero = 0;
  const auto gemm = [&] {
    must(cublasGemmEx(d.handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, full.data(), CUDA_R_16F, n,
                      d.b.data(), CUDA_R_16F, n, &zero, d.c.data(), CUDA_R_16F, n, CUBLAS_COMPUTE_32F,
                      CUBLAS_GEMM_DEFAULT));
  };
  c.compare({[&] { d.c.trmm(d.a, in_place ? d.c : d.b, Side::left, Uplo::lower); }}, "half GemmEx", {gemm},
            1 / 0.7);
}

void out_of_core(const Contest& c, bool pinned) {
  constexpr int n = 32768;
  Dense<double> d(c.context, n);
  d.make_nearly_identity();
  const auto on_host = [&](const DenseMatrix<double>& matrix) {
    auto copy = pinned ? DenseMatrix<double>::pinned(c.context, n, n)
                       : DenseMatrix<double>(Context(Backend::generic), n, n);
    copy.copy(matrix);
    return copy;
  };
  const auto t = on_host(d.a);
  auto b = on_host(d.b);
  OutOfCore streamer(c.context, Index{2} << 30);
  c.compare({[&] { streamer.trmm(b, t, b, Side::left, Uplo::lower); }}, "cuBLAS in place on the device",
            {[&] { d.trmm(cublasDtrmm, d.c); }}, pinned ? 1 / 1.5 : 0);
}

/// What bounds the out-of-core operations: the rate of uploads from pinned memory, against a device copy's.
void upload(const Contest& c) {
  constexpr int n = 8192;
  const auto pinned = DenseMatrix<double>::pinned(c.context, n, n);
  DenseMatrix<double> resident(c.context, n, n);
  compare_with_copy(c, {[&] { resident.copy(pinned); }, 8.0 * n * n}, 0);
}

/// What bounds trmm: a gemm of the same flops.
void half_a_gemm(const Contest& c) {
  constexpr int n = 8192;
  Dense<double> d(c.context, n);
  c.compare({[&] { d.c.gemm(d.a.block(0, 0, n, n / 2), d.b.block(0, 0, n / 2, n)); }}, "cuBLAS trmm",
            {[&] { d.trmm(cublasDtrmm, d.b); }});
}

/// Two chains of solves too small to fill the GPU, and then their sum: on two Contexts, against one.
void two_contexts(const Contest& c) {
  constexpr int n = 512;
  const Context second = Context::named("second", Backend::cuda);
  DenseOperands<double> first_chain(c.context, n);
  DenseOperands<double> second_chain(second, n);
  DenseOperands<double> second_chain_here(c.context, n);
  const auto shared = DenseMatrix<double>::view(c.context, second_chain.c.data(), n, n, n);
  const auto run = [&](DenseOperands<double>& other, const DenseMatrix<double>& its_result) {
    other.c.context().wait_for(c.context.record_event());
    for (int i = 0; i < 8; ++i) {
      for (auto* chain : {&first_chain, &other}) chain->c.trsm(chain->a, chain->b, Side::left, Uplo::lower);
    }
    c.context.wait_for(other.c.context().record_event());
    first_chain.c.axpy(its_result, 1);
  };
  c.compare({[&] { run(second_chain, shared); }}, "one Context",
            {[&] { run(second_chain_here, second_chain_here.c); }});
}

const bool cuda_dense_entered = [] {
  enter_format<float, float>("s", cublasSgemm, cublasStrmm, cublasStrsm);
  enter_format<double, double>("d", cublasDgemm, cublasDtrmm, cublasDtrsm);
  enter_format<std::complex<float>, cuComplex>("c", cublasCgemm, cublasCtrmm, cublasCtrsm);
  enter_format<std::complex<double>, cuDoubleComplex>("z", cublasZgemm, cublasZtrmm, cublasZtrsm);
  enter(Backend::cuda, "trmm_in_place/d/1024/against_out_of_place", in_place_against_out_of_place);
  enter(Backend::cuda, "trmm/half/8192", [](const Contest& c) { half_trmm(c, false); });
  enter(Backend::cuda, "trmm_in_place/half/8192", [](const Contest& c) { half_trmm(c, true); });
  enter(Backend::cuda, "out_of_core/pinned", [](const Contest& c) { out_of_core(c, true); });
  enter(Backend::cuda, "out_of_core/pageable", [](const Contest& c) { out_of_core(c, false); });
  enter(Backend::cuda, "bound/upload", upload);
  enter(Backend::cuda, "bound/half_a_gemm", half_a_gemm);
  enter(Backend::cuda, "two_contexts", two_contexts);
  return true;
}();

}  // namespace
}  // namespace lafem::bench
