#include "cuda_peers.hpp"

namespace lafem::bench {
namespace {

template <class T>
struct Batches {
  Batches(const Context& context, int count, int order)
      : n(order),
        a(context, count, n, n),
        b(context, count, n, n),
        c(context, count, n, n),
        handle(context.cublas_handle()) {
    a.entries().fill_random(1);
    b.entries().fill_random(2);
  }

  Runner ours() {
    return {[this] { c.gemm(a, b); }, bytes()};
  }

  Runner cublas() {
    return {
        [this] {
          const T one = 1;
          const T zero = 0;
          must(cublasGemmStridedBatchedEx(
              handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a.entries().data(), data_type<T>, n, n * n,
              b.entries().data(), data_type<T>, n, n * n, &zero, c.entries().data(), data_type<T>, n, n * n,
              int(c.count()), sizeof(T) == 8 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
        },
        bytes()};
  }

  double bytes() const { return 3.0 * sizeof(T) * double(c.entries().size()); }

  int n;
  MatrixBatch<T> a;
  MatrixBatch<T> b;
  MatrixBatch<T> c;
  cublasHandle_t handle;
};

template <class T>
void enter_format(const std::string& format) {
  enter(Backend::cuda, "batch_gemm/" + format + "/8/copy",
        [](const Contest& c) { compare_with_copy(c, Batches<T>(c.context, 1'000'000, 8).ours(), 0.8); });
  for (const int n : {3, 8, 16, 24, 32, 64}) {
    const int count = 64'000'000 / (n * n);
    const std::string label = format + "/" + std::to_string(n);
    enter(Backend::cuda, "batch_gemm/" + label + "/cublas", [=](const Contest& c) {
      Batches<T> batches(c.context, count, n);
      c.compare(batches.ours(), "cuBLAS strided batched", batches.cublas(), n == 8 ? 1 : 0);
    });
    enter(Backend::cuda, "batch_apply/" + label, [=](const Contest& c) {
      const Batches<T> batches(c.context, count, n);
      const auto x = random_vector<T>(c.context, Index{count} * n, 3);
      auto y = x.clone();
      compare_with_copy(c, {[&] { batches.a.apply(y, x); }, double(sizeof(T)) * count * n * (n + 2)}, 0);
    });
  }
}

const bool cuda_batch_entered = [] {
  enter_format<float>("float");
  enter_format<double>("double");
  return true;
}();

}  // namespace
}  // namespace lafem::bench
