// Scale, axpy, dot and norm through cuBLAS, for Contexts that ask for it. Each declines what cuBLAS would
// get wrong or cannot do, and our kernel runs in its place.
#include <lafem/arch/axpy.hpp>
#include <lafem/arch/cuda/cublas_types.hpp>
#include <lafem/arch/cuda/plan.hpp>
#include <lafem/arch/dot.hpp>
#include <lafem/arch/norm.hpp>
#include <lafem/arch/scale.hpp>
#include <lafem/arch/sum.hpp>
#include <lafem/runtime/cuda_device.hpp>
#include <lafem/runtime/cuda_status.hpp>

namespace lafem::detail::arch {
namespace {

using cuda::data_type;

bool is_offered(Format format) {
  return format == Format::half || format == Format::float32 || format == Format::float64;
}

cudaDataType compute_type(Format format) { return format == Format::float64 ? CUDA_R_64F : CUDA_R_32F; }

/// Calls update(launch, pointer to a in the compute type).
template <class Update>
bool try_update(const Queue& queue, const char* name, Format format, const Factor& a, const Update& update) {
  if (!is_offered(format) || !a.is_constant()) return false;
  const auto as_double = a.value<double>();
  const auto as_float = a.value<float>();
  const bool in_double = format == Format::float64;
  if (in_double ? as_double == 0 : as_float == 0)
    return false;  // cuBLAS may skip the product, and lose a NaN

  const CudaDevice::Launch launch(queue.device, name);
  check(update(launch, in_double ? static_cast<const void*>(&as_double) : &as_float), name);
  launch.finish();
  return true;
}

/// Calls reduce(handle, place for a result in the storage format), and widens that without waiting.
template <class Reduction>
bool try_reduction(const Queue& queue, const char* name, Format format, Cell* result,
                   const Reduction& reduce) {
  if (!is_offered(format)) return false;
  const CudaDevice::Launch launch(queue.device, name);
  void* const narrow = static_cast<cuda::Scratch*>(launch.scratch())->vendor_result;
  check(LAFEM_CUBLAS(cublasSetPointerMode)(launch.cublas(), CUBLAS_POINTER_MODE_DEVICE), name);
  const cublasStatus_t status = reduce(launch.cublas(), narrow);
  check(LAFEM_CUBLAS(cublasSetPointerMode)(launch.cublas(), CUBLAS_POINTER_MODE_HOST), name);
  check(status, name);

  // The sum of one entry is that entry.
  const Argument arguments[] = {{.at = {narrow, 0, nullptr}}, {.result = result}};
  cuda::run(*cuda::Built<SumEntries>::find(append(0, format)), name, queue, arguments, 1);
  return true;
}

}  // namespace

bool try_cublas(Scale /*functor*/, const Queue& queue, const Factor& a, const VectorView& x,
                const VectorView& r) {
  return x.format == r.format &&
         try_update(queue, "cublasScalEx", r.format, a,
                    [&](const CudaDevice::Launch& launch, const void* alpha) {
                      if (r.data != x.data) queue.device.copy(r.data, x.data, x.bytes());
                      const cudaDataType compute = compute_type(r.format);
                      return LAFEM_CUBLAS(cublasScalEx_64)(launch.cublas(), r.size, alpha, compute, r.data,
                                                           data_type(r.format), 1, compute);
                    });
}

bool try_cublas(Axpy /*functor*/, const Queue& queue, const Factor& a, const VectorView& x,
                const VectorView& y) {
  return x.format == y.format &&
         try_update(queue, "cublasAxpyEx", y.format, a,
                    [&](const CudaDevice::Launch& launch, const void* alpha) {
                      const cudaDataType compute = compute_type(y.format);
                      return LAFEM_CUBLAS(cublasAxpyEx_64)(launch.cublas(), y.size, alpha, compute, x.data,
                                                           data_type(x.format), 1, y.data,
                                                           data_type(y.format), 1, compute);
                    });
}

bool try_cublas(Dot /*functor*/, const Queue& queue, const VectorView& x, const VectorView& y, Cell* result) {
  return x.format == y.format &&
         try_reduction(queue, "cublasDotEx", x.format, result, [&](cublasHandle_t handle, void* narrow) {
           return LAFEM_CUBLAS(cublasDotEx_64)(handle, x.size, x.data, data_type(x.format), 1, y.data,
                                               data_type(y.format), 1, narrow, data_type(x.format),
                                               compute_type(x.format));
         });
}

bool try_cublas(Norm2 /*functor*/, const Queue& queue, const VectorView& x, Cell* result) {
  return try_reduction(queue, "cublasNrm2Ex", x.format, result, [&](cublasHandle_t handle, void* narrow) {
    return LAFEM_CUBLAS(cublasNrm2Ex_64)(handle, x.size, x.data, data_type(x.format), 1, narrow,
                                         data_type(x.format), compute_type(x.format));
  });
}

}  // namespace lafem::detail::arch
