// Mistakes in a user's kernel, one for each macro. Each must fail to compile, with a message that helps.
#include <lafem/fused.hpp>

void mistake(lafem::DenseVector<double>& y, [[maybe_unused]] double factor) {
#if defined(CAPTURE)
  lafem::fused::run([factor](auto& v) { v *= factor; }, lafem::fused::inout(y));
#elif defined(BRANCH)
  lafem::fused::run(
      [](auto& v) {
        if (v < 0) v = 0;
      },
      lafem::fused::inout(y));
#endif
}
