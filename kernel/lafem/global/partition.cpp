#include <lafem/arch/engine/work_vector.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/global/partition.hpp>
#include <lafem/util/fail.hpp>

namespace lafem {

using namespace detail;

Partition::Partition(const Context& context, Index own_rows) : context_(context), ranges_(context, own_rows) {
  const std::vector<Index>& starts = ranges_.starts();
  if (const auto fall = std::ranges::is_sorted_until(starts); fall != starts.end())
    fail("Partition: rank {} cannot own {} rows", fall - starts.begin() - 1, fall[0] - fall[-1]);
}

Partition Partition::with_ids(const Context& context, IndexSpan ids) {
  return together(context, [&] {
    Partition partition(context, ids.size());
    std::vector<Index> copies(ids.size());
    for (Index i = 0; i < ids.size(); ++i) copies[i] = ids[i];
    partition.ids_ = std::make_shared<const std::vector<Index>>(std::move(copies));
    return partition;
  });
}

Partition Partition::even(const Context& context, Index global_size, int block_size) {
  if (global_size < 0 || block_size < 1 || global_size % block_size != 0)
    fail("Partition: {} rows are not whole blocks of {}", global_size, block_size);
  const Index blocks = global_size / block_size;
  const int ranks = rank_count(context);
  return {context, (blocks / ranks + (own_rank(context) < blocks % ranks ? 1 : 0)) * block_size};
}

Index Partition::id(Index row) const {
  if (row < 0 || row >= size()) fail("id: row {} is not among the {} that this rank owns", row, size());
  return ids_ ? (*ids_)[row] : first() + row;
}

std::vector<Index> Partitions::places(const Partition& partition) {
  const std::vector<Index> ids =
      partition.ids_ ? gather_on_first(partition.context_, *partition.ids_) : std::vector<Index>{};
  std::vector<Index> order(own_rank(partition.context_) == 0 ? partition.global_size() : 0);
  std::iota(order.begin(), order.end(), 0);
  if (std::ranges::adjacent_find(ids, std::greater_equal{}) == ids.end()) return order;

  std::ranges::sort(order, {}, [&](Index i) { return ids[i]; });
  std::vector<Index> places(order.size());
  for (Index k = 0; k < std::ssize(order); ++k) {
    if (k > 0 && ids[order[k]] == ids[order[k - 1]])
      fail("Partition: two rows have the id {}", ids[order[k]]);
    places[order[k]] = k;
  }
  return places;
}

void Partition::check(const char* operation, const AnyVector& x) const {
  common_device(operation, context_, x.context());
  if (view_of(x).size != size())
    fail("{}: this rank owns {} rows, and the vector has {} entries", operation, size(), view_of(x).size);
}

void Partition::gather_into(const AnyVector& whole, const AnyVector& x) const {
  check("gather", x);
  const Index width = bytes_of(view_of(x).format);
  std::vector<char> bytes(view_of(x).bytes());
  device_of(context_)->copy_and_wait(bytes.data(), view_of(x).data, std::ssize(bytes));
  bytes = gather_on_first(context_, std::move(bytes));
  for (Index i = 0; const Index place : Partitions::places(*this))
    std::copy_n(&bytes[width * i++], width, static_cast<char*>(view_of(whole).data) + width * place);
}

void Partition::scatter_into(const AnyVector& x, const AnyVector& whole) const {
  const Index width = bytes_of(view_of(x).format);
  const std::vector<Index> places = Partitions::places(*this);
  Parcels<char> outgoing(rank_count(context_));
  if (own_rank(context_) == 0) {
    if (view_of(whole).size != global_size())
      fail("scatter: there are {} rows in all, and the vector has {} entries", global_size(),
           view_of(whole).size);
    std::vector<char> bytes(view_of(whole).bytes());
    device_of(whole.context())->copy_and_wait(bytes.data(), view_of(whole).data, std::ssize(bytes));
    for (std::size_t rank = 0; rank < outgoing.size(); ++rank) {
      for (Index i = ranges_.starts()[rank]; i < ranges_.starts()[rank + 1]; ++i)
        std::copy_n(&bytes[width * places[i]], width, std::back_inserter(outgoing[rank]));
    }
  }
  const std::vector<char> own = joined(exchange(context_, std::move(outgoing)));
  device_of(context_)->copy_and_wait(view_of(x).data, own.data(), std::ssize(own));
}

void Partition::draw(const AnyVector& x, std::uint64_t seed) const {
  check("fill_random", x);
  if (!ids_) return run<arch::FillRandom>(context_, arch::random_start(seed) + first(), view_of(x));
  const Context host(Backend::generic);
  const WorkVector numbers(host, size(), wide_format(view_of(x).format));
  with_type(WideTypes{}, numbers.format, [&]<class W>(W) {
    for (Index i = 0; i < size(); ++i)
      arch::FillRandom{}(static_cast<Index>(Bits64(arch::random_start(seed)) + Bits64(id(i))),
                         static_cast<W*>(numbers.data)[i]);
  });
  copy_vector(x, {host, numbers});
}

}  // namespace lafem
