#include <lafem/arch/generic/chunks.hpp>
#include <lafem/arch/generic/loop.hpp>
#include <lafem/util/parallel.hpp>

namespace lafem::detail::generic {

void run_in_chunks(const Loop& loop, const Argument* arguments, Index size, Index bytes, int threads) {
  const Loop::Sweep sweep = loop.sweep[static_cast<int>(instruction_set())];
  const Chunks chunks(size, chunk_grain);
  alignas(64) double partials[Chunks::most * max_words];  // a cache line for each chunk
  parallel_for(
      chunks.count(), threads > 0 ? Schedule::even : schedule_for(bytes),
      [&](Index chunk) {
        sweep(arguments, chunks.begin(chunk), chunks.end(chunk), partials + chunk * max_words);
      },
      threads);
  if (loop.finish != nullptr) loop.finish(arguments, partials, chunks.count());
}

void run_on_columns(const Loop& loop, std::span<const Argument> arguments, const Index* entry_bytes,
                    Index rows, Index columns) {
  const Loop::Sweep sweep = loop.sweep[static_cast<int>(instruction_set())];
  const Chunks chunks(rows * columns, 4 * chunk_grain);
  parallel_for(chunks.count(), Schedule::even, [&](Index chunk) {
    Argument shifted[max_arguments]{};
    for (Index begin = chunks.begin(chunk); begin < chunks.end(chunk);) {
      const Index column = begin / rows;
      const Index end = smaller(chunks.end(chunk), (column + 1) * rows);
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        shifted[i] = arguments[i];
        if (entry_bytes[i] > 0)
          shifted[i].at.data =
              static_cast<char*>(shifted[i].at.data) + column * shifted[i].at.gap * entry_bytes[i];
      }
      sweep(shifted, begin, end, nullptr);
      begin = end;
    }
  });
}

}  // namespace lafem::detail::generic
