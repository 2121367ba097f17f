// Our Jacobi-CG against the same from cuSPARSE and cuBLAS.
#include "cuda_sparse_peers.hpp"

#include <cmath>
#include <memory>

namespace lafem::bench {
namespace {

using Vector = DenseVector<double>;

struct Scalars {
  double rho = 1, next_rho = 0, pq = 1, squares = 0, alpha = 0, minus_alpha = 0, beta = 0, unit = 1;

  __host__ __device__ void find_alpha() { minus_alpha = -(alpha = rho / pq); }
  __host__ __device__ void find_beta() {
    beta = next_rho / rho;
    rho = next_rho;
  }
};

__global__ void find_alpha(Scalars* s) { s->find_alpha(); }
__global__ void find_beta(Scalars* s) { s->find_beta(); }

/// The usual loop, with its scalars on the host, or on the device so that it can be recorded.
class PeerCg {
 public:
  PeerCg(const SparseMatrixCSR<double>& a, const Vector& b, bool on_device)
      : b_(b),
        on_device_(on_device),
        s_(on_device ? reinterpret_cast<Scalars*>(resident_.data()) : &local_),
        product_(a, q_, p_) {
    d_.component_inverse(a.diagonal());
  }

  void start() {
    const Scalars fresh;
    must(cudaMemcpyAsync(s_, &fresh, sizeof fresh, cudaMemcpyDefault, stream_));
    x_.fill(0);
    p_.fill(0);
    r_.copy(b_);
    in_mode([&] { next_direction(); });
  }

  void iterate() {
    product_();
    in_mode([&] {
      must(cublasDdot(blas_, n_, p_.data(), 1, q_.data(), 1, &s_->pq));
      if (on_device_) find_alpha<<<1, 1, 0, stream_>>>(s_);
      else s_->find_alpha();
      must(cublasDaxpy(blas_, n_, &s_->alpha, p_.data(), 1, x_.data(), 1));
      must(cublasDaxpy(blas_, n_, &s_->minus_alpha, q_.data(), 1, r_.data(), 1));
      must(cublasDdot(blas_, n_, r_.data(), 1, r_.data(), 1, &s_->squares));  // quicker than nrm2
      next_direction();
    });
  }

  const Vector& solution() const { return x_; }

 private:
  template <class Calls>
  void in_mode(const Calls& calls) {
    const auto mode = on_device_ ? std::make_unique<DevicePointerMode>(blas_) : nullptr;
    calls();
  }

  void next_direction() {
    must(cublasDdgmm(blas_, CUBLAS_SIDE_LEFT, n_, 1, r_.data(), n_, d_.data(), 1, z_.data(), n_));
    must(cublasDdot(blas_, n_, r_.data(), 1, z_.data(), 1, &s_->next_rho));
    if (on_device_) find_beta<<<1, 1, 0, stream_>>>(s_);
    else s_->find_beta();
    must(cublasDscal(blas_, n_, &s_->beta, p_.data(), 1));
    must(cublasDaxpy(blas_, n_, &s_->unit, z_.data(), 1, p_.data(), 1));
  }

  const Vector& b_;
  bool on_device_;
  int n_ = static_cast<int>(b_.size());
  cublasHandle_t blas_ = b_.context().cublas_handle();
  cudaStream_t stream_ = b_.context().stream();
  Vector x_ = b_.clone(), r_ = b_.clone(), z_ = b_.clone(), p_ = b_.clone(), q_ = b_.clone(), d_ = b_.clone();
  Vector resident_{b_.context(), sizeof(Scalars) / 8};
  Scalars local_;
  Scalars* s_;
  PeerProduct product_;
};

void cg(const Contest& c, const char* name, int iterations, bool as_graph, double target) {
  const SparseMatrixCSR<double>& a = problem(c.context, name);
  const auto b = random_vector<double>(c.context, a.rows(), 1);
  PeerCg peer(a, b, as_graph);
  const auto iterate = [&] {
    for (int i = 0; i < iterations; ++i) peer.iterate();
  };
  cudaGraphExec_t recorded = nullptr;
  if (as_graph) {
    cudaGraph_t graph = nullptr;
    must(cudaStreamBeginCapture(c.context.stream(), cudaStreamCaptureModeRelaxed));
    iterate();
    must(cudaStreamEndCapture(c.context.stream(), &graph));
    must(cudaGraphInstantiate(&recorded, graph, 0));
    must(cudaGraphDestroy(graph));
  }
  const auto run_peer = [&] {
    peer.start();
    if (as_graph) must(cudaGraphLaunch(recorded, c.context.stream()));
    else iterate();
  };
  c.compare(jacobi_cg(a, b, iterations), "cuSPARSE + cuBLAS, " + std::to_string(iterations) + " iterations",
            {run_peer}, target);
  if (as_graph) must(cudaGraphExecDestroy(recorded));

  Vector residual = b.clone();
  a.apply(residual, peer.solution(), -1, 1);
  if (!(residual.norm2() < 0.1 * b.norm2())) throw Error("the peer's loop does not converge");
}

const bool cuda_cg_entered = [] {
  enter(Backend::cuda, "cg/q1:32", [](const Contest& c) { cg(c, "q1:32", 96, false, 3); });
  enter(Backend::cuda, "cg/q1:32/graph", [](const Contest& c) { cg(c, "q1:32", 96, true, 1); });
  enter(Backend::cuda, "cg/q1:160", [](const Contest& c) { cg(c, "q1:160", 200, false, 1.15); });
  enter(Backend::cuda, "cg/q1:160/graph", [](const Contest& c) { cg(c, "q1:160", 200, true, 1); });
  enter(Backend::cuda, "cg/rough:160", [](const Contest& c) { cg(c, "rough:160", 200, false, 1.45); });
  return true;
}();

}  // namespace
}  // namespace lafem::bench
