#include <lafem/runtime/tuner.hpp>
#include <lafem/util/disk_cache.hpp>
#include <lafem/util/environment.hpp>
#include <lafem/util/fail.hpp>

#include <cstring>

namespace lafem::detail {
namespace {

constexpr int largest_setting = 1024;

bool is_valid(const LaunchShape& shape) {
  const auto fits = [](int setting) { return setting >= 0 && setting <= largest_setting; };
  return fits(shape.threads) && fits(shape.tiles_per_block) && fits(shape.blocks_per_processor);
}

std::optional<LaunchShape> read_shape(const std::string& key) {
  LaunchShape shape;
  const auto bytes = cache_read(key);
  if (!bytes || bytes->size() != sizeof shape) return std::nullopt;
  std::memcpy(&shape, bytes->data(), sizeof shape);
  return is_valid(shape) ? std::optional(shape) : std::nullopt;
}

}  // namespace

Tuner::Tuner() {
  const std::string_view setting = environment("LAFEM_TUNING");
  if (!setting.empty() && setting != "off" && setting != "search")
    fail("LAFEM_TUNING is '{}'; it can be off or search", setting);
  set_mode(setting == "search" ? Tuning::search : Tuning::off);
}

void Tuner::set_mode(Tuning mode) {
  const std::lock_guard lock(mutex_);
  mode_ = mode;
  active_ = mode == Tuning::search || !by_hand_.empty();
}

void Tuner::set_by_hand(std::string_view operation, Format format, const LaunchShape& shape) {
  if (!is_valid(shape)) fail("set_launch_shape: each setting lies between 0 and {}", largest_setting);
  const std::lock_guard lock(mutex_);
  by_hand_[{std::string(operation), format}] = shape;
  active_ = true;
}

LaunchShape Tuner::shape(std::string_view operation, Format format, const std::string& kernel,
                         const std::function<std::optional<LaunchShape>()>& search) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto set = by_hand_.find({std::string(operation), format}); set != by_hand_.end())
      return set->second;
    if (mode_ == Tuning::off) return {};
    if (const auto known = found_.find(kernel); known != found_.end()) return known->second;
  }
  const std::string key = "launch shape of " + kernel;
  std::optional<LaunchShape> shape = read_shape(key);
  if (!shape) {
    shape = search();
    if (!shape) return {};
    cache_write(key, {reinterpret_cast<const char*>(&*shape), sizeof(LaunchShape)});
  }
  const std::lock_guard lock(mutex_);
  return found_[kernel] = *shape;
}

}  // namespace lafem::detail
