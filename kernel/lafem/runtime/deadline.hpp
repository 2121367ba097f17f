#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>

namespace lafem::detail {

/// Ends the process with a message and the status 3, unless it is destroyed in time. The thread that made it
/// may by then be stuck in MPI, so nothing but the launcher is left to end the job.
class Deadline {
 public:
  Deadline(std::chrono::seconds time, std::string message)
      : watcher_([time, text = std::move(message)](const std::stop_token& stop) {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          if (std::condition_variable_any().wait_for(lock, stop, time, [&] { return stop.stop_requested(); }))
            return;
          std::fputs(text.c_str(), stderr);
          std::_Exit(3);
        }) {}

 private:
  std::jthread watcher_;
};

}  // namespace lafem::detail
