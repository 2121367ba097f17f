#pragma once

#include <lafem/runtime/buffer.hpp>
#include <lafem/runtime/device.hpp>

namespace lafem::detail {

/// Puts a fresh Report in the device's memory, calls fill(pointer to it), and waits for what became of it.
template <class Report, class Fill>
Report collect(const Context& context, const Fill& fill) {
  Device& device = *device_of(context);
  Report report;
  const Buffer remote(context, 1, sizeof report);
  device.copy(remote.data(), &report, sizeof report);
  fill(remote.as<Report>());
  device.copy_and_wait(&report, remote.data(), sizeof report);
  return report;
}

}  // namespace lafem::detail
