#pragma once

#include <lafem/runtime/context.hpp>
#include <lafem/runtime/device.hpp>

#include <functional>
#include <utility>

namespace lafem::detail {

/// A fixed sequence of operations, replayed with one launch. On a GPU the body runs once, to be recorded:
/// its pointers and constants are frozen, and it may neither allocate nor wait. On the CPU, in debug mode and
/// while profiling, each replay runs the body.
class Graph {
 public:
  Graph(const Context& context, std::function<void()> body)
      : context_(context), body_(std::move(body)), recorded_(device_of(context)->record(body_)) {}

  void replay() const {
    const Device& device = *device_of(context_);
    (device.debug || device.profiler.is_on() ? body_ : recorded_)();
  }

 private:
  Context context_;
  std::function<void()> body_;
  std::function<void()> recorded_;
};

}  // namespace lafem::detail
