#include <lafem/runtime/device.hpp>
#include <lafem/util/config.hpp>
#include <lafem/util/environment.hpp>

namespace lafem::detail {
namespace {

bool debug_by_default() {
  const std::string_view setting = environment("LAFEM_DEBUG");
  return setting.empty() ? LAFEM_STARTS_IN_DEBUG != 0 : setting != "0";
}

}  // namespace

Device::Device(Backend backend, std::string name)
    : debug(debug_by_default()), backend_(backend), name_(std::move(name)) {}

}  // namespace lafem::detail
