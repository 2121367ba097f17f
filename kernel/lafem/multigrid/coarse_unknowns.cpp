#include <lafem/multigrid/coarse_unknowns.hpp>

namespace lafem::detail {
namespace {

Ranges times(const Ranges& ranges, int factor, int rank) {
  std::vector<Index> starts = ranges.starts();
  for (Index& start : starts) start *= factor;
  return {std::move(starts), rank};
}

/// The global index of each ghost's aggregate, or -1.
std::vector<Index> aggregates_of_ghosts(const RankRows& a, const Array<Column>& of_unknown,
                                        const Ranges& made) {
  const Halo& halo = *a.halo;
  const Array<Column> all = a.with_ghosts(of_unknown);
  std::vector<Column> theirs(halo.ghost_count());
  device_of(a.context)->copy_and_wait(theirs.data(), all + a.rows.own(),
                                      halo.ghost_count() * Index{sizeof(Column)});
  std::vector<Index> indices(theirs.size());
  for (std::size_t k = 0; k < theirs.size(); ++k) {
    const Index* const start = &made.starts()[halo.numbering.ranges.owner(halo.numbering.ghosts[k])];
    indices[k] = start[0] + theirs[k] < start[1] ? start[0] + theirs[k] : -1;
  }
  return indices;
}

}  // namespace

Ranges gathered(const Context& context, const Ranges& aggregates, int unknowns_each) {
  const Index least_rows = context.backend() == Backend::generic ? 500 : 10000;
  std::vector<Index> starts = aggregates.starts();
  std::vector<std::size_t> active;
  for (std::size_t rank = 0; rank + 1 < starts.size(); ++rank) {
    if (starts[rank + 1] > starts[rank]) active.push_back(rank);
  }
  const auto group = static_cast<std::size_t>(
      divide_up(std::ssize(active), larger<Index>(aggregates.total() * unknowns_each / least_rows, 1)));
  for (std::size_t k = 0; k < active.size(); k += group) {  // the first of a group takes all of it
    const std::size_t end = k + group < active.size() ? active[k + group] : starts.size() - 1;
    std::fill(starts.data() + active[k] + 1, starts.data() + end, starts[end]);
  }
  return {std::move(starts), own_rank(context)};
}

CoarseUnknowns::CoarseUnknowns(const RankRows& a, const Array<Column>& of_node, int side, int modes,
                               const Ranges& made, const Ranges& owned)
    : aggregates(of_node), count(made.own()), numbering{times(owned, modes, own_rank(a.context))} {
  if (side == 1 && !a.halo) return;
  const Index rows = a.rows.own();
  aggregates = {a.context, rows + a.ghost.columns};
  for_each(a.context, rows, arch::RenumberAggregate{aggregates, of_node, side, count, 0, count});
  if (!a.halo) return;

  const std::vector<Index> theirs = aggregates_of_ghosts(a, aggregates, made);
  std::vector<Index> met(made.own());
  std::iota(met.begin(), met.end(), made.first());
  std::ranges::remove_copy(theirs, std::back_inserter(met), -1);
  const Numbering local = Numbering::covering(owned, std::move(met));
  count = local.size();
  first_made = local.local(made.first());
  for (Index k = 0; k < std::ssize(local.ghosts) * modes; ++k)
    numbering.ghosts.push_back(local.ghosts[k / modes] * modes + k % modes);

  for_each(a.context, rows,
           arch::RenumberAggregate{aggregates, of_node, side, made.own(), first_made, count});
  std::vector<Column> numbers(theirs.size());
  std::ranges::transform(theirs, numbers.begin(), [&](Index index) {
    return static_cast<Column>(index < 0 ? count : local.local(index));
  });
  device_of(a.context)->copy_and_wait(aggregates + rows, numbers.data(),
                                      std::ssize(numbers) * Index{sizeof(Column)});
}

WorkVector moved(const Context& context, const WorkVector& x, int width, const Ranges& made,
                 const Ranges& owned) {
  if (made == owned) return x;
  Device& device = *device_of(context);
  Parcels<char> outgoing(rank_count(context));
  if (made.own() > 0) {
    std::vector<char>& bytes = outgoing[owned.owner(made.first())];
    bytes.resize(x.bytes());
    device.copy_and_wait(bytes.data(), x.data, x.bytes());
  }
  WorkVector y(context, owned.own() * width, x.format);
  device.copy_and_wait(y.data, joined(exchange(context, std::move(outgoing))).data(), y.bytes());
  return y;
}

}  // namespace lafem::detail
