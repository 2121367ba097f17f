// cuBLAS and cuSOLVER.
#include <lafem/arch/cuda/cublas_types.hpp>
#include <lafem/arch/cuda/plan.hpp>
#include <lafem/arch/dense/vendor.hpp>
#include <lafem/runtime/cuda_device.hpp>
#include <lafem/runtime/cuda_status.hpp>

#include <cstdint>
#include <tuple>
#include <vector>

namespace lafem::detail::cuda {
namespace {

/// A host coefficient in the type that cuBLAS computes a format in.
class Coefficient {
 public:
  Coefficient(Cell value, Format format)
      : doubles_{value.re, value.im},
        floats_{float(value.re), float(value.im)},
        in_double_(format == wide_format(format)) {}

  template <class T = void>
  const T* get() const {
    return static_cast<const T*>(in_double_ ? static_cast<const void*>(&doubles_) : &floats_);
  }

 private:
  cuDoubleComplex doubles_;
  cuComplex floats_;
  bool in_double_;
};

cublasOperation_t flag(Op op) {
  return op == Op::none ? CUBLAS_OP_N : (op == Op::transpose ? CUBLAS_OP_T : CUBLAS_OP_C);
}
cublasFillMode_t flag(Uplo uplo) {
  return uplo == Uplo::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

cublasComputeType_t compute_type(Format format, bool tf32) {
  if (format == wide_format(format)) return CUBLAS_COMPUTE_64F;
  return tf32 && format == single_format(format) ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

/// Calls trmm or trsm, whichever of the four routines has the format; `output` is trmm's third matrix.
template <class... Output>
void call_triangular(const Queue& queue, const char* name, const auto& routines, const Triangle& t,
                     const MatrixView& b, Cell alpha, const Output&... output) {
  const CudaDevice::Launch launch(queue.device, name);
  const auto call = [&]<class T>(auto routine, T /*entry*/) {
    const auto matrices = std::tuple_cat(
        std::tuple(static_cast<T*>(t.matrix.stored.data), t.matrix.stored.ld, static_cast<T*>(b.data), b.ld),
        std::tuple(static_cast<T*>(output.data), output.ld)...);
    std::apply(
        [&](auto... matrix) {
          check(routine(launch.cublas(), t.side == Side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT,
                        flag(t.uplo), flag(t.matrix.op),
                        t.diag == Diag::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, b.rows, b.columns,
                        Coefficient(alpha, b.format).get<T>(), matrix...),
                name);
        },
        matrices);
  };
  switch (b.format) {
    case Format::float32: call(std::get<0>(routines), float{}); break;
    case Format::float64: call(std::get<1>(routines), double{}); break;
    case Format::complex64: call(std::get<2>(routines), cuComplex{}); break;
    default: call(std::get<3>(routines), cuDoubleComplex{});
  }
  launch.finish();
}

/// Calls query(handle, &device bytes, &host bytes), then factor(handle, both workspaces with their sizes).
void call_with_workspace(const Queue& queue, const char* name, const auto& query, const auto& factor) {
  const CudaDevice::Launch launch(queue.device, name);
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  check(query(launch.cusolver(), &device_bytes, &host_bytes), name);
  const Buffer on_device(queue.device, static_cast<Index>(device_bytes), 1);
  std::vector<char> on_host(host_bytes);
  check(factor(launch.cusolver(), on_device.data(), device_bytes, on_host.data(), host_bytes), name);
  launch.finish();
  if (host_bytes > 0) queue.device.synchronize();  // before the host's workspace goes
}

class Cublas final : public DenseVendor {
 public:
  void gemm(const Queue& queue, const MatrixView& c, const OpView& a, const OpView& b, Cell alpha, Cell beta,
            bool tf32) const override {
    const CudaDevice::Launch launch(queue.device, "gemm");
    const cudaDataType input = data_type(a.stored.format);
    check(LAFEM_CUBLAS(cublasGemmEx_64)(launch.cublas(), flag(a.op), flag(b.op), c.rows, c.columns,
                                        a.columns(), Coefficient(alpha, c.format).get(), a.stored.data, input,
                                        a.stored.ld, b.stored.data, input, b.stored.ld,
                                        Coefficient(beta, c.format).get(), c.data, data_type(c.format), c.ld,
                                        compute_type(a.stored.format, tf32), CUBLAS_GEMM_DEFAULT),
          "gemm");
    launch.finish();
  }

  void gemm_batch(const Queue& queue, const MatrixView& c, const OpView& a, const OpView& b, Cell alpha,
                  Cell beta, const BatchStrides& strides) const override {
    const CudaDevice::Launch launch(queue.device, "batch gemm");
    const cudaDataType type = data_type(c.format);
    check(LAFEM_CUBLAS(cublasGemmStridedBatchedEx_64)(
              launch.cublas(), flag(a.op), flag(b.op), c.rows, c.columns, a.columns(),
              Coefficient(alpha, c.format).get(), a.stored.data, type, a.stored.ld, strides.a, b.stored.data,
              type, b.stored.ld, strides.b, Coefficient(beta, c.format).get(), c.data, type, c.ld, strides.c,
              strides.count, compute_type(c.format, false), CUBLAS_GEMM_DEFAULT),
          "batch gemm");
    launch.finish();
  }

  void trmm(const Queue& queue, const MatrixView& c, const Triangle& t, const MatrixView& b,
            Cell alpha) const override {
    call_triangular(queue, "trmm",
                    std::make_tuple(LAFEM_CUBLAS(cublasStrmm_64), LAFEM_CUBLAS(cublasDtrmm_64),
                                    LAFEM_CUBLAS(cublasCtrmm_64), LAFEM_CUBLAS(cublasZtrmm_64)),
                    t, b, alpha, c);
  }

  void trsm(const Queue& queue, const MatrixView& b, const Triangle& t, Cell alpha) const override {
    call_triangular(queue, "trsm",
                    std::make_tuple(LAFEM_CUBLAS(cublasStrsm_64), LAFEM_CUBLAS(cublasDtrsm_64),
                                    LAFEM_CUBLAS(cublasCtrsm_64), LAFEM_CUBLAS(cublasZtrsm_64)),
                    t, b, alpha);
  }

  void cholesky(const Queue& queue, const MatrixView& a, Uplo uplo, int* info) const override {
    const cudaDataType type = data_type(a.format);
    call_with_workspace(
        queue, "Cholesky",
        [&](auto handle, auto... sizes) {
          return LAFEM_CUSOLVER(cusolverDnXpotrf_bufferSize)(handle, nullptr, flag(uplo), a.rows, type,
                                                             a.data, a.ld, type, sizes...);
        },
        [&](auto handle, auto... work) {
          return LAFEM_CUSOLVER(cusolverDnXpotrf)(handle, nullptr, flag(uplo), a.rows, type, a.data, a.ld,
                                                  type, work..., info);
        });
  }

  void lu(const Queue& queue, const MatrixView& a, void* swaps, int* info) const override {
    const cudaDataType type = data_type(a.format);
    call_with_workspace(
        queue, "LU",
        [&](auto handle, auto... sizes) {
          return LAFEM_CUSOLVER(cusolverDnXgetrf_bufferSize)(handle, nullptr, a.rows, a.rows, type, a.data,
                                                             a.ld, type, sizes...);
        },
        [&](auto handle, auto... work) {
          return LAFEM_CUSOLVER(cusolverDnXgetrf)(handle, nullptr, a.rows, a.rows, type, a.data, a.ld,
                                                  static_cast<std::int64_t*>(swaps), type, work..., info);
        });
  }

  void lu_solve(const Queue& queue, const MatrixView& b, const OpView& factors,
                const void* swaps) const override {
    const CudaDevice::Launch launch(queue.device, "LU solve");
    const cudaDataType type = data_type(b.format);
    // It only repeats what the status says of the arguments.
    auto* const info = reinterpret_cast<int*>(static_cast<Scratch*>(launch.scratch())->vendor_result);
    check(LAFEM_CUSOLVER(cusolverDnXgetrs)(launch.cusolver(), nullptr, flag(factors.op), b.rows, b.columns,
                                           type, factors.stored.data, factors.stored.ld,
                                           static_cast<const std::int64_t*>(swaps), type, b.data, b.ld, info),
          "LU solve");
    launch.finish();
  }

  void eigenpairs(const Queue& queue, const MatrixView& a, const VectorView& values,
                  int* info) const override {
    const cudaDataType type = data_type(a.format);
    const auto call = [&](auto routine, auto handle, auto... rest) {
      return routine(handle, nullptr, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, a.rows, type, a.data,
                     a.ld, data_type(values.format), values.data, type, rest...);
    };
    call_with_workspace(
        queue, "dense_eigenpairs",
        [&](auto handle, auto... sizes) {
          return call(LAFEM_CUSOLVER(cusolverDnXsyevd_bufferSize), handle, sizes...);
        },
        [&](auto handle, auto... work) {
          return call(LAFEM_CUSOLVER(cusolverDnXsyevd), handle, work..., info);
        });
  }
};

}  // namespace

const DenseVendor& dense_vendor() {
  static const Cublas vendor;
  return vendor;
}

}  // namespace lafem::detail::cuda
