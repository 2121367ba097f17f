#include <lafem/arch/generic/chunks.hpp>
#include <lafem/arch/generic/loop.hpp>
#include <lafem/util/parallel.hpp>

namespace lafem::detail::generic {

void run_in_chunks(const Loop& loop, const Argument* arguments, Index size, Index bytes) {
  const Loop::Sweep sweep = loop.sweep[static_cast<int>(instruction_set())];
  const Chunks chunks(size, chunk_grain);
  alignas(64) double partials[Chunks::most * max_words];  // a cache line for each chunk
  parallel_for(chunks.count(), schedule_for(bytes), [&](Index chunk) {
    sweep(arguments, chunks.begin(chunk), chunks.end(chunk), partials + chunk * max_words);
  });
  if (loop.finish != nullptr) loop.finish(arguments, partials, chunks.count());
}

}  // namespace lafem::detail::generic
