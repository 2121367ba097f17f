#pragma once

#include <lafem/scalar/complex.hpp>

#include <utility>

namespace lafem::detail::generic {

/// The entries of type T that fill one of a target's registers; complex ones as pairs of reals.
template <class T, class Target>
struct Lanes {
  static constexpr int entries = Target::register_bytes / sizeof(T);
  static constexpr int parts = Target::register_bytes / sizeof(Real<T>);
  using Register [[gnu::vector_size(Target::register_bytes)]] = Real<T>;
  using InMemory [[gnu::vector_size(Target::register_bytes), gnu::aligned(1), gnu::may_alias]] = Real<T>;

  // Not memcpy, which g++ does in 16-byte pieces.
  void load(const void* from) { held = *static_cast<const InMemory*>(from); }
  void store(void* to) const { *static_cast<InMemory*>(to) = held; }

  /// Becomes i times x.
  void turn(const Lanes& x) {
    [&]<int... k>(std::integer_sequence<int, k...>) {
      held = __builtin_shufflevector(x.held, x.held, (k ^ 1)...) * Register{Real<T>(k % 2 == 0 ? -1 : 1)...};
    }(std::make_integer_sequence<int, parts>{});
  }

  Register held;
};

}  // namespace lafem::detail::generic
