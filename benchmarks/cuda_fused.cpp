#include "cuda_peers.hpp"
#include "fused_operations.hpp"

#include <lafem/fused.hpp>

#include <chrono>

namespace lafem::bench {
namespace {

constexpr Index fused_size = Index{1} << 27;

void block(const Contest& c, int n, bool gram, bool against_gemm) {
  constexpr int rows = 1 << 24;
  BlockOperands v(c.context, rows, n);
  const Runner ours{[&] { gram ? v.x.dot(v.g, v.y) : v.y.axpy(v.x, v.a); }, (gram ? 2 : 3) * v.bytes()};
  if (!against_gemm) return compare_with_copy(c, ours, 0.85);

  const auto gemm = [&, handle = c.context.cublas_handle(), x = v.x.matrix().data(),
                     y = v.y.matrix().data()] {
    const double one = 1;
    const double zero = 0;
    if (gram)
      must(cublasDgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, n, rows, &one, x, rows, y, rows, &zero,
                       v.g.data(), n));
    else
      must(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, rows, n, n, &one, x, rows, v.a.data(), n, &one, y,
                       rows));
  };
  c.compare(ours, "cublasDgemm", {gemm, ours.work}, n == 4 ? 2 : 0);
}

/// The label has the first call's time: NVRTC's if LAFEM_CACHE is an empty folder, else the disk cache's.
template <class T>
void user_kernel(const Contest& c) {
  FusedOperands<T> v(c.context, fused_size);
  const auto users = [&] {
    fused::run(
        [](auto a, auto x, auto& y, auto& sum) {
          y += a * x;
          sum += abs2(y);
        },
        1e-3, fused::in(v.x), fused::inout(v.y), fused::sum(v.real));
  };
  c.context.synchronize();
  const auto start = std::chrono::steady_clock::now();
  users();
  c.context.synchronize();
  const std::chrono::duration<double, std::milli> first = std::chrono::steady_clock::now() - start;
  c.compare({users}, "built in; first call " + std::to_string(first.count()) + " ms",
            {[&] { v.y.axpy_norm2sqr(v.real, v.x, 1e-3); }}, 1 / 1.05);
}

const bool cuda_fused_entered = [] {
  for_each_format([]<class T>(T, const std::string& format) {
    for (const auto& operation : fused_operations<T>()) {
      enter(Backend::cuda, std::string("fused/").append(format).append("/").append(operation.name),
            [=](const Contest& c) {
              FusedOperands<T> v(c.context, fused_size);
              compare_with_copy(c, {[&] { operation.run(v); }, v.bytes_of(operation.run)}, 0.85);
            });
    }
  });
  for (const bool gram : {false, true}) {
    for (const int n : {2, 4, 8, 16}) {
      const std::string name = (gram ? "block_dot/" : "block_axpy/") + std::to_string(n);
      enter(Backend::cuda, name + "/copy", [=](const Contest& c) { block(c, n, gram, false); });
      enter(Backend::cuda, name + "/cublas", [=](const Contest& c) { block(c, n, gram, true); });
    }
  }
  enter(Backend::cuda, "user_kernel/double", user_kernel<double>);
  enter(Backend::cuda, "user_kernel/half", user_kernel<Half>);
  return true;
}();

}  // namespace
}  // namespace lafem::bench
