#include <lafem/runtime/device.hpp>
#include <lafem/util/config.hpp>
#include <lafem/util/environment.hpp>

namespace lafem::detail {
namespace {

bool debug_by_default() {
  const std::string_view setting = environment("LAFEM_DEBUG");
  return setting.empty() ? LAFEM_DEBUG != 0 : setting != "0";
}

}  // namespace

Device::Device(Backend backend, std::string name)
    : debug(debug_by_default()), backend_(backend), name_(std::move(name)) {}

void copy_between(Device& target, void* to, Device& source, const void* from, Index bytes) {
  if (&target == &source) {
    target.copy(to, from, bytes);
  } else if (target.is_host()) {
    source.copy_and_wait(to, from, bytes);
  } else {
    source.synchronize();
    target.copy(to, from, bytes);
    target.synchronize();
  }
}

}  // namespace lafem::detail
