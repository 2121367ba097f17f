// The machine's GPUs: which can be used, and which one a thread works on.
#pragma once

#include <string>

struct CUctx_st;

namespace lafem::detail {

/// The number of GPUs that the driver shows, or 0 if it does not work. It opens none.
int count_gpus();

/// The thread's current GPU if it has one. Else a node's processes take the GPUs in turn, by the place that
/// their launcher gives them, or failing that by this one. It opens none.
int default_gpu(int place_on_node = 0);

/// Why a GPU, given as a Context takes it, cannot run our kernels. It is empty if that GPU can, and also if
/// there are GPUs but none of this number.
std::string why_not_gpu(int device);

/// The number of a GPU that exists and can run our kernels, given as a Context takes it. Throws DeviceError.
int resolve_gpu(int device);

/// Whether the pointer is to memory that only a GPU can read. False until a GPU has been asked for.
bool is_gpu_memory(const void* pointer);

/// Any one of our kernels, to ask the driver about.
const void* sample_kernel();

/// Makes a GPU the calling thread's current one while it lives. Putting back the number of the earlier one
/// would open that GPU, also if the thread had never used it; so the driver's context is put back, or the
/// lack of one.
class CurrentGpu {
 public:
  explicit CurrentGpu(int ordinal);
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
  ~CurrentGpu();

 private:
  CUctx_st* before_ = nullptr;
  bool has_changed_ = false;
};

}  // namespace lafem::detail
