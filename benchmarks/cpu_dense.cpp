#include "contest.hpp"

#include <cblas.h>

namespace lafem::bench {
namespace {

constexpr int n = 2048;
constexpr double gemm_flops = 2.0 * n * n * n;

/// Ours in T, OpenBLAS's in Peer. Triangular operations work in place, so both sides first restore B.
template <class T, class Peer>
void enter_format(const std::string& format, auto gemm, auto trmm, auto trsm, double target) {
  enter(Backend::generic, "gemm/" + format, [=](const Contest& contest) {
    DenseOperands<T> ours(contest.context, n);
    DenseOperands<Peer> peer(contest.context, n);
    const auto run_peer = [&] {
      gemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, peer.a.data(), n, peer.b.data(), n, 0,
           peer.c.data(), n);
    };
    contest.compare({[&] { ours.c.gemm(ours.a, ours.b); }, gemm_flops}, "OpenBLAS", {run_peer, gemm_flops},
                    target);
  });
  for (const bool solves : {false, true}) {
    enter(Backend::generic, (solves ? "trsm/" : "trmm/") + format, [=](const Contest& contest) {
      DenseOperands<T> ours(contest.context, n);
      DenseOperands<Peer> peer(contest.context, n);
      const auto run_ours = [&] {
        ours.c.copy(ours.b);
        if (solves) ours.c.trsm(ours.a, Side::left, Uplo::lower);
        else ours.c.trmm(ours.a, Side::left, Uplo::lower);
      };
      const auto run_peer = [&] {
        peer.c.copy(peer.b);
        (solves ? trsm : trmm)(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, n, 1,
                               peer.a.data(), n, peer.c.data(), n);
      };
      contest.compare({run_ours, gemm_flops / 2}, "OpenBLAS", {run_peer, gemm_flops / 2}, target);
    });
  }
}

const bool cpu_dense_entered = [] {
  enter_format<double, double>("double", cblas_dgemm, cblas_dtrmm, cblas_dtrsm, 0.95);
  enter_format<float, float>("float", cblas_sgemm, cblas_strmm, cblas_strsm, 0.95);
  enter_format<Half, float>("half", cblas_sgemm, cblas_strmm, cblas_strsm, 0.8);
  enter_format<BFloat16, float>("bfloat16", cblas_sgemm, cblas_strmm, cblas_strsm, 0.8);
  return true;
}();

}  // namespace
}  // namespace lafem::bench
