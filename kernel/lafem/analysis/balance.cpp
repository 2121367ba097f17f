#include <lafem/analysis/balance.hpp>
#include <lafem/arch/analysis/balance_tasks.hpp>
#include <lafem/arch/engine/report.hpp>

namespace lafem::detail {

Balance::Balance(const SplitBlocks& a, const Nodes& nodes) {
  constexpr Index most_samples = 1024;
  const Index samples = smaller(most_samples, a.own.rows);
  const auto own = collect<arch::BalanceVotes>(a.context, [&](arch::BalanceVotes* votes) {
    with_type(WideTypes{}, a.own.format, [&]<class W>(W) {
      for_each(a.context, samples,
               arch::SampleBalance<W>{a.own.view(), samples, nodes.size, nodes.components, votes});
    });
  });
  std::vector<int> margins(nodes.size);
  int mixed_margin = 0;
  for (const arch::BalanceVotes& votes : all_gather(a.context, own)) {
    mixed_margin += 2 * votes.mixed;
    for (int c = 0; c < nodes.size; ++c) {
      margins[c] += 2 * votes.balanced[c] - votes.tried[c];
      mixed_margin -= votes.tried[c];
    }
  }
  is_mixed = mixed_margin > 0;
  for (int c = 0; c < nodes.size; ++c) {
    if (margins[c] > 0) components.push_back(c);
  }
}

}  // namespace lafem::detail
