#include "fused_operations.hpp"

#include <benchmark/benchmark.h>
#include <cblas.h>

namespace lafem::bench {
namespace {

constexpr int peer_size = 20'000'000;  // each vector is 160 MB

template <class T>
void against_bandwidth(const Contest& c, const FusedOperation<T>& operation) {
  FusedOperands<T> ours(c.context, Index{8} * peer_size / Index{sizeof(T)});
  const auto x = random_vector<double>(c.context, peer_size, 1);
  auto y = x.clone();
  const Runner axpy{[&] { cblas_daxpy(peer_size, 0.3, x.data(), 1, y.data(), 1); }, 24.0 * peer_size};
  const Runner dot{[&] { benchmark::DoNotOptimize(cblas_ddot(peer_size, x.data(), 1, y.data(), 1)); },
                   16.0 * peer_size};
  c.compare({[&] { operation.run(ours); }, ours.bytes_of(operation.run)},
            operation.writes ? "cblas_daxpy" : "cblas_ddot", operation.writes ? axpy : dot, 0.85);
}

/// The fused operation that saves least, against the two calls that it replaces.
void against_two_calls(const Contest& c) {
  FusedOperands<double> v(c.context, peer_size);
  const auto peer = [&] {
    cblas_daxpy(peer_size, 1e-3, v.x.data(), 1, v.y.data(), 1);
    cblas_daxpby(peer_size, 0.5, v.z.data(), 1, 0.5, v.x.data(), 1);
  };
  c.compare({[&] { v.y.axpy_then_axpby(v.x, v.z, 1e-3, 0.5, 0.5); }}, "daxpy + daxpby", {peer}, 1);
}

void block(const Contest& c, bool gram, bool against_gemm) {
  constexpr int rows = 4'000'000;
  constexpr int n = 8;
  BlockOperands v(c.context, rows, n);
  double* const x = v.x.matrix().data();
  double* const y = v.y.matrix().data();
  const auto gemm = [&] {
    if (gram)
      cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, n, n, rows, 1, x, rows, y, rows, 0, v.g.data(), n);
    else
      cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, rows, n, n, 1, x, rows, v.a.data(), n, 1, y,
                  rows);
  };
  const auto single_calls = [&] {
    for (int k = 0; k < n * n; ++k) {
      if (gram) v.g.data()[k] = cblas_ddot(rows, x + k % n * rows, 1, y + k / n * rows, 1);
      else cblas_daxpy(rows, v.a.data()[k], x + k % n * rows, 1, y + k / n * rows, 1);
    }
  };
  const Runner ours{[&] { gram ? v.x.dot(v.g, v.y) : v.y.axpy(v.x, v.a); }};
  if (against_gemm) c.compare(ours, "cblas_dgemm", {gemm}, 1);
  else c.compare(ours, "64 single calls", {single_calls}, 3);
}

const bool cpu_fused_entered = [] {
  for_each_format([]<class T>(T, const std::string& format) {
    for (const auto& operation : fused_operations<T>()) {
      enter(Backend::generic, std::string("fused/").append(format).append("/").append(operation.name),
            [=](const Contest& c) { against_bandwidth(c, operation); });
    }
  });
  enter(Backend::generic, "fused/against_two_calls", against_two_calls);
  for (const bool gram : {false, true}) {
    const std::string name = gram ? "block_dot/8" : "block_axpy/8";
    enter(Backend::generic, name + "/calls", [=](const Contest& c) { block(c, gram, false); });
    enter(Backend::generic, name + "/gemm", [=](const Contest& c) { block(c, gram, true); });
  }
  return true;
}();

}  // namespace
}  // namespace lafem::bench
