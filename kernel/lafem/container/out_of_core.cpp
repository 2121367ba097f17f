#include <lafem/arch/out_of_core/streamed.hpp>
#include <lafem/container/out_of_core.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {
namespace {

using detail::to_cell;

/// Calls work(job), which returns the device memory that it took.
template <class Work>
Traffic measured(const char* operation, const detail::StreamedJob& job,
                 std::initializer_list<detail::AnyMatrix> operands, const Work& work) {
  for (const detail::AnyMatrix& operand : operands) {
    if (operand.context.backend() != Backend::generic)
      detail::fail("out-of-core {}: an operand is on a GPU, not on the host", operation);
  }
  const detail::ProfileRange range(job.device, "out of core");
  job.conveyor.uploaded_bytes = job.conveyor.downloaded_bytes = 0;
  const Index device_bytes = work(job);
  return {job.conveyor.uploaded_bytes, job.conveyor.downloaded_bytes, device_bytes};
}

}  // namespace

OutOfCore::OutOfCore(const Context& context, Index budget_bytes)
    : context_(context),
      budget_(budget_bytes),
      conveyor_(std::make_unique<detail::Conveyor>(*detail::device_of(context))) {}

OutOfCore::~OutOfCore() = default;

Traffic OutOfCore::run_gemm(const Any& c, const Any& a, Op op_a, const Any& b, Op op_b,
                            std::complex<double> alpha, std::complex<double> beta,
                            const DenseOptions& options) {
  return measured("gemm", {*detail::device_of(context_), *conveyor_, budget_, options}, {c, a, b},
                  [&](const auto& job) {
                    return detail::streamed_gemm(job, c.view, {a.view, op_a}, {b.view, op_b}, to_cell(alpha),
                                                 to_cell(beta));
                  });
}

Traffic OutOfCore::run_triangular(bool solves, const Any& c, const Any& t, const Any& b,
                                  detail::TriangleModes modes, std::complex<double> alpha,
                                  const DenseOptions& options) {
  return measured(solves ? "trsm" : "trmm", {*detail::device_of(context_), *conveyor_, budget_, options},
                  {c, t, b}, [&](const auto& job) {
                    return (solves ? detail::streamed_trsm : detail::streamed_trmm)(
                        job, c.view, detail::Triangle::of(t.view, modes), b.view, to_cell(alpha));
                  });
}

}  // namespace lafem
