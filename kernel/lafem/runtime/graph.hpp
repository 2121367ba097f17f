#pragma once

#include <lafem/runtime/context.hpp>
#include <lafem/runtime/device.hpp>

#include <functional>
#include <utility>

namespace lafem::detail {

/// A fixed sequence of operations, replayed with one launch. On a GPU the body runs once, to be recorded:
/// its pointers and constants are frozen, and it may neither allocate nor wait. On the CPU, and in debug
/// mode, each replay runs the body.
class Graph {
 public:
  Graph(const Context& context, std::function<void()> body)
      : context_(context),
        replay_(context.debug() ? std::move(body) : device_of(context)->record(std::move(body))) {}

  void replay() const { replay_(); }

 private:
  Context context_;
  std::function<void()> replay_;
};

}  // namespace lafem::detail
