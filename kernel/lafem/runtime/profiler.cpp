#include <lafem/runtime/buffer.hpp>
#include <lafem/runtime/device.hpp>
#include <lafem/runtime/profiler.hpp>
#include <lafem/util/fail.hpp>

#include <algorithm>

namespace lafem::detail {
namespace {

/// The best of a few copies that no cache holds.
double copy_bandwidth(Device& device) {
  const Index bytes = smaller(Index{256} << 20, device.available_memory() / 4);
  const Buffer memory(device, 2, bytes);
  device.set_bytes(memory.data(), 1, 2 * bytes);
  double best = 0;
  for (int round = 0; round < 3; ++round) {
    const Stamp begin = device.stamp();
    device.copy(memory.data(), memory.from(bytes).data(), bytes);
    const Stamp end = device.stamp();
    device.wait(end);
    best = larger(best, 2 * double(bytes) / device.seconds_between(begin, end));
  }
  return best;
}

}  // namespace

thread_local Profiler::Call Profiler::current{};
thread_local int Profiler::depth = 0;

void Profiler::start() {
  const std::lock_guard lock(mutex_);
  pending_.clear();
  entries_.clear();
  on_ = true;
}

Profile Profiler::stop(Device& device) {
  if (!on_.exchange(false)) fail("stop_profile: no profile was started");
  Profile profile{{}, copy_bandwidth(device)};
  const std::lock_guard lock(mutex_);
  settle(device, true);
  for (const auto& [name, entry] : entries_) profile.entries.push_back(entry);
  std::ranges::stable_sort(profile.entries, std::greater{}, &ProfileEntry::seconds);
  return profile;
}

void Profiler::enter(Device& device, const char* name) {
  if (depth == 0) current = {name, device.counters(), device.stamp(), nullptr};
  ++depth;
}

void Profiler::leave(Device& device) noexcept {
  if (--depth > 0) return;
  Call call = std::exchange(current, {});
  if (!call.begin || std::uncaught_exceptions() > 0) return;
  try {
    call.end = device.stamp();
    call.work = device.counters() - call.work;
    const std::lock_guard lock(mutex_);
    pending_.push_back(std::move(call));
    settle(device, false);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a lost GPU is for the next operation to
                                     // report
  }
}

void Profiler::settle(Device& device, bool all) {
  for (; !pending_.empty() && (all || device.has_passed(pending_.front().end)); pending_.pop_front()) {
    const Call& call = pending_.front();
    device.wait(call.end);
    ProfileEntry& entry = entries_[call.name];
    entry = {call.name, entry.calls + 1, entry.bytes + call.work.bytes, entry.flops + call.work.flops,
             entry.seconds + device.seconds_between(call.begin, call.end)};
  }
}

}  // namespace lafem::detail
