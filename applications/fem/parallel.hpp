#pragma once

#include <lafem/lafem.hpp>

#include <exception>

namespace lafem::fem {

/// Calls run(first, end) on pieces of 0 ... count - 1, whose bounds do not depend on the threads. The
/// exception of the first piece that throws is rethrown.
template <class Run>
void in_pieces(Index count, const Run& run) {
  constexpr Index piece = Index{1} << 15;
  std::vector<std::exception_ptr> failures((count + piece - 1) / piece);
#pragma omp parallel for schedule(dynamic)
  for (Index k = 0; k < std::ssize(failures); ++k) {
    try {
      run(k * piece, std::min(count, (k + 1) * piece));
    } catch (...) {
      failures[k] = std::current_exception();
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace lafem::fem
