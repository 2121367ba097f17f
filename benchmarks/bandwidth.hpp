#pragma once

#include "fused_operations.hpp"

namespace lafem::bench {

/// y += a x on doubles, as a vendor has it.
using PeerAxpy = void (*)(const Context& context, int size, const double* x, double* y);

/// axpy in each format on vectors of 2^k bytes, beside the vendor's on as many bytes; and as their ceiling a
/// pass that only moves the longest to another place.
inline void enter_bandwidths(Backend backend, int longest, const std::string& peer_name, PeerAxpy peer_axpy) {
  const auto against_peer = [=](const Contest& c, int k, const std::function<void()>& ours) {
    const int size = 1 << (k - 3);
    const auto x = random_vector<double>(c.context, size, 1);
    auto y = x.clone();
    c.compare({ours, bytes_moved(c.context, ours)}, peer_name,
              {[&] { peer_axpy(c.context, size, x.data(), y.data()); }, 24.0 * size});
  };
  for_each_format([&]<class T>(T, const std::string& format) {
    for (int k = 12; k <= longest; k += 2) {
      enter(backend, "bandwidth/" + format + "/" + std::to_string(k), [=](const Contest& c) {
        const auto x = random_vector<T>(c.context, (Index{1} << k) / Index{sizeof(T)}, 1);
        auto y = x.clone();
        against_peer(c, k, [&] { y.axpy(x, 1e-3); });
      });
    }
  });
  enter(backend, "bandwidth/ceiling", [=](const Contest& c) {
    const auto x = random_vector<double>(c.context, Index{1} << (longest - 3), 1);
    auto y = x.clone();
    against_peer(c, longest, [&] { y.scale(x, -1); });
  });
}

}  // namespace lafem::bench
