#include "bandwidth.hpp"
#include "cuda_peers.hpp"

#include <map>

namespace lafem::bench {
namespace {

constexpr Index large = Index{1} << 28;

/// Two random vectors, and the same operations on them through cuBLAS.
template <class T>
struct Pair {
  using Compute = std::conditional_t<sizeof(T) == 2, float, T>;
  static constexpr cudaDataType type = data_type<T>;
  static constexpr cudaDataType compute = data_type<Compute>;
  static constexpr Compute a = -1 + 0x1p-20;  // so that repeats keep the entries random and in range

  Pair(const Context& context, Index size)
      : n(size),
        x(random_vector<T>(context, n, 1)),
        y(random_vector<T>(context, n, 2)),
        result(context),
        peer_result(context, 1),
        handle(context.cublas_handle()) {}

  void scal() { must(cublasScalEx_64(handle, n, &a, compute, y.data(), type, 1, compute)); }
  void axpy() {
    must(cublasAxpyEx_64(handle, n, &a, compute, x.data(), type, 1, y.data(), type, 1, compute));
  }
  void nrm2(T* to) { must(cublasNrm2Ex_64(handle, n, y.data(), type, 1, to, type, compute)); }
  void dot(T* to) {
    must(cublasDotEx_64(handle, n, x.data(), type, 1, y.data(), type, 1, to, type, compute));
  }

  Index n;
  DenseVector<T> x;
  DenseVector<T> y;
  Scalar<double> result;
  DenseVector<T> peer_result;
  cublasHandle_t handle;
};

/// Reductions leave their results on the device, on both sides.
template <class T>
void enter_single_operations(const std::string& format) {
  struct Operation {
    int passes;
    void (*ours)(Pair<T>&);
    void (*peer)(Pair<T>&);
  };
  const std::map<std::string, Operation> operations{
      {"scale", {2, [](Pair<T>& v) { v.y.scale(v.y, -1); }, [](Pair<T>& v) { v.scal(); }}},
      {"axpy", {3, [](Pair<T>& v) { v.y.axpy(v.x, v.a); }, [](Pair<T>& v) { v.axpy(); }}},
      {"dot",
       {2, [](Pair<T>& v) { v.x.dot(v.result, v.y); },
        [](Pair<T>& v) {
          const DevicePointerMode mode(v.handle);
          v.dot(v.peer_result.data());
        }}},
      {"norm2",
       {1, [](Pair<T>& v) { v.y.norm2(v.result); },
        [](Pair<T>& v) {
          const DevicePointerMode mode(v.handle);
          v.nrm2(v.peer_result.data());
        }}},
  };
  for (const auto& [name, operation] : operations) {
    const double bytes = double(operation.passes) * sizeof(T) * large;
    const std::string label = name + "/" += format;
    enter(Backend::cuda, label + "/copy", [bytes, operation = operation](const Contest& c) {
      Pair<T> v(c.context, large);
      compare_with_copy(c, {[&] { operation.ours(v); }, bytes}, 0.9);
    });
    enter(Backend::cuda, label + "/cublas", [bytes, operation = operation](const Contest& c) {
      Pair<T> v(c.context, large);
      c.compare({[&] { operation.ours(v); }, bytes}, "cuBLAS Ex", {[&] { operation.peer(v); }, bytes});
    });
  }
}

template <class T>
void scale_into(const Contest& c, double target) {
  Pair<T> v(c.context, large);
  const auto peer = [&] {
    must(cudaMemcpyAsync(v.y.data(), v.x.data(), large * sizeof(T), cudaMemcpyDeviceToDevice,
                         c.context.stream()));
    v.scal();
    c.context.synchronize();
  };
  c.compare({[&] { v.y.scale(v.x, v.a); }}, "copy + ScalEx + wait", {peer}, target);
}

/// Both sides return the norm to the host.
template <class T>
void axpy_norm(const Contest& c, Index n, double target) {
  Pair<T> v(c.context, n);
  const auto peer = [&] {
    T norm{};
    v.axpy();
    v.nrm2(&norm);
  };
  c.compare({[&] { v.y.axpy_norm2(v.x, -v.a); }}, "AxpyEx + Nrm2Ex", {peer}, target);
}

template <class T>
void enter_format(const std::string& format, double scale_target, double axpy_norm_target) {
  enter_single_operations<T>(format);
  enter(Backend::cuda, "scale_into/" + format, [=](const Contest& c) { scale_into<T>(c, scale_target); });
  enter(Backend::cuda, "axpy_norm2/" + format,
        [=](const Contest& c) { axpy_norm<T>(c, large, axpy_norm_target); });
  enter(Backend::cuda, "axpy_norm2/" + format + "/4096", [](const Contest& c) { axpy_norm<T>(c, 4096, 2); });
}

const bool cuda_vectors_entered = [] {
  enter_bandwidths(Backend::cuda, 30, "cublasDaxpy",
                   [](const Context& context, int size, const double* x, double* y) {
                     const double a = 1e-3;
                     must(cublasDaxpy(context.cublas_handle(), size, &a, x, 1, y, 1));
                   });
  enter_format<Half>("half", 2.8, 2.2);
  enter_format<float>("float", 0, 0);
  enter_format<double>("double", 1.9, 1.25);
  return true;
}();

}  // namespace
}  // namespace lafem::bench
