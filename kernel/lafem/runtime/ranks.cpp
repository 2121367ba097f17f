#include <lafem/runtime/deadline.hpp>
#include <lafem/runtime/ranks.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/launcher.hpp>

#include <cmath>
#include <cstdio>
#include <new>
#include <string>
#include <utility>

namespace lafem::detail {
namespace {

/// An exception in a form that can be sent.
struct Failure {
  enum Kind : int { other, argument, file, resource, device };

  static Failure of(const std::exception_ptr& exception) {
    try {
      std::rethrow_exception(exception);
    } catch (const ArgumentError& error) {
      return {argument, error.what()};
    } catch (const FileError& error) {
      return {file, error.what()};
    } catch (const ResourceError& error) {
      return {resource, error.what()};
    } catch (const std::bad_alloc&) {
      return {resource, "out of host memory"};
    } catch (const DeviceError& error) {
      return {device, error.what()};
    } catch (const std::exception& error) {
      return {other, error.what()};
    } catch (...) {
      return {other, "an unknown exception"};
    }
  }

  Failure(Kind of_kind = other, const char* words = "") : kind(of_kind) {
    std::snprintf(text, sizeof text, "%s", words);
  }

  std::exception_ptr as_exception(int rank) const {
    const std::string words = rank == 0 ? text : text + (" (on rank " + std::to_string(rank) + ")");
    switch (kind) {
      case argument: return std::make_exception_ptr(ArgumentError(words));
      case file: return std::make_exception_ptr(FileError(words));
      case resource: return std::make_exception_ptr(ResourceError(words));
      case device: return std::make_exception_ptr(DeviceError(words));
      default: return std::make_exception_ptr(Error(words));
    }
  }

  Kind kind;
  char text[2000]{};
};

}  // namespace

Tally merged(const Tally& left, const Tally& right) {
  const double a = left.value.re;
  const double b = right.value.re;
  Tally both{left.value + right.value, left.merge, left.entries + right.entries};
  if (left.merge == Merge::sum) return both;
  if (left.merge == Merge::norm)
    return both.value.re = is_finite(a) && is_finite(b) ? std::hypot(a, b) : a + b, both;

  const bool is_better = a == a && !(left.merge == Merge::least ? b >= a : b <= a);
  const bool right_wins = right.entries > 0 && (left.entries == 0 || is_better);
  both.value = right_wins ? right.value : left.value;
  if (right_wins && left.merge != Merge::greatest_value) both.value.im += double(left.entries);
  return both;
}

void Ranks::reduce(std::span<Tally> tallies) {
  check();
  ++allreduces;
  do_reduce(tallies);
}

Pending Ranks::start_sum(std::span<double> terms, bool overlaps) {
  const auto with_alarm = std::make_shared<std::vector<double>>(terms.begin(), terms.end());
  with_alarm->push_back(own_failure_ ? 1 : 0);
  check();
  ++allreduces;
  return [this, terms, with_alarm, finish = do_sum(*with_alarm, overlaps)] {
    finish();
    std::copy_n(with_alarm->begin(), terms.size(), terms.begin());
    if (with_alarm->back() > 0) agree();
  };
}

void Ranks::all_gather(void* all, const void* own, Index bytes) {
  check();
  do_all_gather(all, own, bytes);
}

void Ranks::broadcast(void* data, Index bytes, int root) {
  check();
  do_broadcast(data, bytes, root);
}

std::vector<Index> Ranks::all_to_all(const std::vector<Index>& numbers) {
  std::vector<Index> received(count);
  check();
  do_all_to_all(received.data(), numbers.data());
  return received;
}

Pending Ranks::post(std::span<const Message> sends, std::span<const Message> receives) {
  messages += std::ssize(sends);
  for (const Message& message : sends) message_bytes += message.bytes;
  return do_post(sends, receives);
}

void Ranks::check() {
  if (mode_ == Mode::together) agree();
}

void Ranks::agree() {
  const std::exception_ptr own = std::exchange(own_failure_, nullptr);
  const int first = do_min(own ? rank : count);
  deadline_ = nullptr;
  if (first == count) return;
  Failure failure = first == rank ? Failure::of(own) : Failure();
  do_broadcast(&failure, sizeof failure, first);
  // An exception of the user's own keeps its type where it was thrown.
  shared_failure_ = own && failure.kind == Failure::other ? own : failure.as_exception(first);
  std::rethrow_exception(shared_failure_);
}

void Ranks::run_in(Mode mode, const std::function<void()>& body) {
  const Mode outer = std::exchange(mode_, mode);
  try {
    body();
  } catch (...) {
    mode_ = outer;
    if (std::current_exception() == shared_failure_) throw;
    own_failure_ = std::current_exception();
    if (mode == Mode::iterating) {
      std::fprintf(stderr, "lafem: %s (on rank %d)\n", Failure::of(own_failure_).text, rank);
      abort(3);
    }
  }
  mode_ = outer;
  agree();
}

void Ranks::together(const std::function<void()>& body) {
  if (mode_ == Mode::iterating) agree();
  run_in(Mode::together, body);
}

void Ranks::iterate(const std::function<void()>& body) {
  check();
  run_in(Mode::iterating, body);
}

/// The function may have thrown before an exchange of its own, in which the others then wait for ever.
void Ranks::expect_agreement() {
  constexpr int usual_seconds = 60;
  const int seconds = first_number({"LAFEM_MPI_PATIENCE"}).value_or(usual_seconds);
  if (!deadline_)
    deadline_ = std::make_shared<Deadline>(
        std::chrono::seconds(seconds),
        fmt::format("lafem: {} (on rank {}); the other ranks have not answered for {} s, so the job ends\n",
                    Failure::of(std::current_exception()).text, rank, seconds));
}

void Ranks::call_user(const std::function<void()>& function) {
  try {
    function();
  } catch (...) {
    if (mode_ == Mode::plain || std::current_exception() == shared_failure_) throw;
    expect_agreement();
    if (mode_ != Mode::iterating) throw;
    if (!own_failure_) own_failure_ = std::current_exception();
  }
}

}  // namespace lafem::detail
