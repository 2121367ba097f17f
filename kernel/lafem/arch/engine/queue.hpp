#pragma once

#include <lafem/runtime/device.hpp>
#include <lafem/util/config.hpp>

namespace lafem::detail {

inline constexpr bool has_cuda = LAFEM_HAS_CUDA != 0;

/// Where an operation goes.
struct Queue {
  Queue(Device& where) : device(where) {}
  Queue(const Context& where, const int* halt_word = nullptr)
      : device(*device_of(where)), halt(halt_word), ranks(ranks_of(where)) {}

  /// For results that must have our kernels' precision and range.
  static Queue own_kernels(Queue queue) {
    queue.may_use_vendor = false;
    return queue;
  }

  /// For results of this rank's entries alone.
  Queue local() const {
    Queue queue = *this;
    queue.ranks = nullptr;
    return queue;
  }

  bool prefers_vendor() const {
    return may_use_vendor && halt == nullptr && device.kernels == Kernels::vendor;
  }

  /// On the CPU, where the word can be read at once.
  bool has_halted() const { return halt != nullptr && device.is_host() && *halt != 0; }

  Device& device;

  /// A word in the device's memory, or null. Operations that find it non-zero do nothing, so iterations
  /// can be queued before it is known whether they are needed.
  const int* halt = nullptr;

  /// If given, reductions of vectors span these.
  Ranks* ranks = nullptr;

  /// Whether the Context's preference for cuBLAS applies.
  bool may_use_vendor = true;
};

}  // namespace lafem::detail
