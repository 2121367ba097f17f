#pragma once

#include <lafem/runtime/buffer.hpp>
#include <lafem/runtime/graph.hpp>

#include <functional>

namespace lafem::detail {

/// Drives a method whose State lives on the device and has an int `stop`, which halts its queue.
///
/// Iterations are replayed in batches, and the next batch is queued before the last one's state is read.
/// So the GPU never waits for the host; the price is a batch or two of empty launches at the end.
template <class State>
class Iteration {
 public:
  explicit Iteration(const Context& context)
      : context_(context),
        state_(context, 1, sizeof(State)),
        snapshots_(Buffer::pinned(*device_of(context), 2, sizeof(State))) {}

  /// In the device's memory.
  State* state() const { return state_.as<State>(); }

  void reset(const State& start) const { device_of(context_)->copy(state(), &start, sizeof start); }

  Graph record(std::function<void()> iterate) const {
    return {context_, [iterate = std::move(iterate)] {
              for (int i = 0; i < batch; ++i) iterate();
            }};
  }

  /// Replays until the state says stop, and returns it. `watch` sees the states on the way.
  State run(const Graph& graph, const std::function<void(const State&)>& watch) const {
    Device& device = *device_of(context_);
    const auto queue_batch = [&](int slot) {
      graph.replay();
      device.copy(snapshots_.as<State>() + slot, state(), sizeof(State));
      return device.mark();
    };
    Marker copied = queue_batch(0);
    for (int slot = 0;; slot = 1 - slot) {
      Marker next_copied = queue_batch(1 - slot);
      device.wait(copied);
      const State seen = snapshots_.as<State>()[slot];
      if (seen.stop != 0) return seen;
      watch(seen);
      copied = std::move(next_copied);
    }
  }

 private:
  static constexpr int batch = 8;

  Context context_;
  Buffer state_;
  Buffer snapshots_;
};

}  // namespace lafem::detail
