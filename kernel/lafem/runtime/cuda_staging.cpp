#include <lafem/runtime/cuda_staging.hpp>
#include <lafem/util/parallel.hpp>

#include <cstring>

namespace lafem::detail {
namespace {

constexpr Index thread_bytes = Index{128} << 10;

}  // namespace

Staging::Staging(Device& device)
    : device_(device), slots_(static_cast<char*>(device.allocate(slot_count * slot_bytes, Memory::pinned))) {}

Staging::~Staging() { device_.release(slots_, Memory::pinned); }

char* Staging::take_slot() {
  turn_ = (turn_ + 1) % slot_count;
  device_.wait(transfers_[turn_]);
  return slots_ + turn_ * slot_bytes;
}

void Staging::queue_transfer(void* to, const void* from, Index bytes) {
  device_.copy(to, from, bytes);
  transfers_[turn_] = device_.mark();
}

void Staging::upload(void* to, Index bytes, const Device::Source& source) {
  for (Index first = 0; first < bytes; first += slot_bytes) {
    char* const slot = take_slot();
    const Index size = smaller(slot_bytes, bytes - first);
    parallel_ranges(size, thread_bytes,
                    [&](Index begin, Index end) { source(slot + begin, first + begin, end - begin); });
    queue_transfer(static_cast<char*>(to) + first, slot, size);
  }
}

void Staging::download(void* to, const void* from, Index bytes) {
  const auto size_at = [&](Index first) { return smaller(slot_bytes, bytes - first); };
  const auto send_for = [&](Index first) {
    char* const slot = take_slot();
    if (first < bytes) queue_transfer(slot, static_cast<const char*>(from) + first, size_at(first));
    return slot;
  };
  const char* next = send_for(0);
  for (Index first = 0; first < bytes; first += slot_bytes) {
    const Marker arrival = transfers_[turn_];
    const char* const slot = std::exchange(next, send_for(first + slot_bytes));
    device_.wait(arrival);
    parallel_ranges(size_at(first), thread_bytes, [&](Index begin, Index end) {
      std::memcpy(static_cast<char*>(to) + first + begin, slot + begin, end - begin);
    });
  }
}

}  // namespace lafem::detail
