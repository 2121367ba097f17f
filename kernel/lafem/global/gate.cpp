#include <lafem/arch/copy.hpp>
#include <lafem/arch/indexed.hpp>
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/global/gate.hpp>
#include <lafem/global/split_operator.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/random.hpp>

namespace lafem {

namespace detail {
namespace {

/// For each other rank, the local nodes that it has too, by rising id. Each id has a home rank, where its
/// holders meet.
Parcels<Column> shared_nodes(const Context& context, IndexSpan ids) {
  struct Holder {
    Index id;
    int rank;
    Column node;
    auto operator<=>(const Holder&) const = default;
  };
  const int ranks = rank_count(context);
  const auto rises = [&](Index node) { return node == 0 || ids[node - 1] < ids[node]; };
  if (ranks == 1 && std::ranges::all_of(std::views::iota(Index{0}, ids.size()), rises))
    return Parcels<Column>(1);
  Parcels<Holder> outgoing(ranks);
  for (Column node = 0; node < ids.size(); ++node)
    outgoing[random_bits(Bits64(ids[node] >> 6)) % ranks].push_back({ids[node], own_rank(context), node});
  std::vector<Holder> holders = joined(exchange(context, std::move(outgoing)));
  if (!std::ranges::is_sorted(holders)) std::ranges::sort(holders);

  Parcels<Holder> replies(ranks);
  for (auto one = holders.begin(); one != holders.end(); ++one) {
    for (auto other = one + 1; other != holders.end() && other->id == one->id; ++other) {
      if (other->rank == one->rank)
        fail("Gate: nodes {} and {} of rank {} both have the id {}", one->node, other->node, one->rank,
             one->id);
      replies[one->rank].push_back({one->id, other->rank, one->node});
      replies[other->rank].push_back({one->id, one->rank, other->node});
    }
  }
  std::vector<Holder> links = joined(exchange(context, std::move(replies)));
  std::ranges::sort(links);
  Parcels<Column> shared(ranks);
  for (const Holder& link : links) shared[link.rank].push_back(link.node);
  return shared;
}

Parcels<Column> shared_unknowns(const Context& context, IndexSpan ids, int side) {
  if (side < 1) fail("Gate: a node cannot have {} unknowns", side);
  check_sparse_shape("Gate", ids.size() * side, 0);
  Parcels<Column> unknowns;
  for (const std::vector<Column>& nodes : shared_nodes(context, ids)) {
    std::vector<Column>& list = unknowns.emplace_back();
    for (Index k = 0; k < std::ssize(nodes) * side; ++k)
      list.push_back(static_cast<Column>(nodes[k / side] * side + k % side));
  }
  return unknowns;
}

/// Each unknown's place among the own ones, or -1.
std::vector<Column> own_places(const Parcels<Column>& shared, int rank, Index size) {
  std::vector<Column> places(size);
  for (int lower = 0; lower < rank; ++lower) {
    for (const Column unknown : shared[lower]) places[unknown] = -1;
  }
  for (Column next = 0; Column & place : places) place = place < 0 ? -1 : next++;
  return places;
}

Partition owned_part(const Context& context, IndexSpan ids, int side, const std::vector<Column>& places) {
  std::vector<Index> own;
  for (Index i = 0; i < std::ssize(places); ++i) {
    Index id = 0;
    if (__builtin_mul_overflow(ids[i / side], side, &id) || __builtin_add_overflow(id, i % side, &id))
      fail("Gate: the id {} times the block size exceeds 64 bits", ids[i / side]);
    if (places[i] >= 0) own.push_back(id);
  }
  return Partition::with_ids(context, own);
}

std::vector<Index> global_indices(const Partition& partition, const Parcels<Column>& shared,
                                  const std::vector<Column>& places) {
  std::vector<Index> indices(places.size());
  std::ranges::transform(places, indices.begin(),
                         [&](Column place) { return place < 0 ? -1 : partition.first() + place; });
  Parcels<Index> known(shared.size());
  for (std::size_t rank = 0; rank < shared.size(); ++rank) {
    for (const Column unknown : shared[rank]) known[rank].push_back(indices[unknown]);
  }
  known = exchange(partition.context(), std::move(known));
  for (std::size_t rank = 0; rank < shared.size(); ++rank) {
    for (std::size_t k = 0; k < shared[rank].size(); ++k)
      indices[shared[rank][k]] = larger(indices[shared[rank][k]], known[rank][k]);
  }
  return indices;
}

}  // namespace
}  // namespace detail

using namespace detail;

struct Gate::State {
  State(const Context& where, IndexSpan ids, int block_size)
      : context(where),
        side(block_size),
        shared(shared_unknowns(context, ids, side)),
        places(own_places(shared, own_rank(context), ids.size() * side)),
        partition(owned_part(context, ids, side, places)) {
    for (int rank = 0; rank < std::ssize(shared); ++rank) {
      if (!shared[rank].empty()) mirrors.push_back({rank, {context.local(), shared[rank], size()}});
    }
    const std::vector<Index> indices = global_indices(partition, shared, places);
    halo = std::make_shared<Halo>(context, Numbering::covering(Partitions::ranges(partition), indices));
    std::vector<Column> numbers(size());
    std::vector<Column> unknowns(size());
    for (Column i = 0; i < size(); ++i)
      unknowns[numbers[i] = static_cast<Column>(halo->numbering.local(indices[i]))] = i;
    is_in_order = std::ranges::is_sorted(numbers);
    number_of_unknown = {context, numbers};
    unknown_of_number = {context, unknowns};
  }

  Index size() const { return std::ssize(places); }

  const VectorView& checked(const char* operation, const AnyVector& x) const {
    common_device(operation, context.local(), x.context());
    if (view_of(x).size != size())
      fail("{}: this rank has {} unknowns, and the vector {} entries", operation, size(), view_of(x).size);
    return view_of(x);
  }

  void gather(const VectorView& y, const VectorView& x, const Array<Column>& map) const {
    with_type(StorageTypes{}, y.format, [&]<class S>(S) {
      for_each(context, y.size,
               arch::Gather<S>{static_cast<S*>(y.data), static_cast<const S*>(x.data), {map.data(), false}});
    });
  }

  Context context;
  int side;
  Parcels<Column> shared;
  std::vector<Column> places;
  Partition partition;
  std::vector<VectorMirror> mirrors;
  Packing packing{context, shared};
  Summation summation{context, shared};
  Channel channel{context, sizes_of(shared), sizes_of(shared)};

  // The halo's Numbering has the same unknowns, in another order.
  std::shared_ptr<const Halo> halo;
  Array<Column> number_of_unknown;
  Array<Column> unknown_of_number;
  bool is_in_order;
};

Gate::Gate(const Context& context, IndexSpan ids, int block_size)
    : state_(together(context, [&] { return std::make_shared<const State>(context, ids, block_size); })) {}

Index Gate::size() const { return state_->size(); }
const std::vector<VectorMirror>& Gate::mirrors() const { return state_->mirrors; }
const Partition& Gate::partition() const { return state_->partition; }

Index Gate::own_place(Index unknown) const {
  if (unknown < 0 || unknown >= size())
    fail("own_place: {} is not among the {} local unknowns", unknown, size());
  return state_->places[unknown];
}

void Gate::synchronize(const AnyVector& x, bool averages) const {
  const State& s = *state_;
  const VectorView& entries = s.checked(averages ? "sync_1" : "sync_0", x);
  const auto in_place = [&](const VectorView& v) {
    const void* const copies = s.channel.exchange(
        bytes_of(v.format), [&](void* buffer) { s.packing.pack(s.context, buffer, v); }, [] {});
    s.summation.add(s.context, v, copies, averages);
  };
  if (!is_fixed_format(entries.format)) return in_place(entries);
  const WorkVector plain(s.context, entries.size, compute_format(entries.format));
  arch::copy(s.context, plain, entries);
  in_place(plain);
  arch::copy(s.context, entries, plain);
}

void Gate::take_own(const AnyVector& x, const AnyVector& local) const {
  state_->gather(view_of(x), state_->checked("distributed", local), state_->unknown_of_number);
}

void Gate::spread(const AnyVector& local, const AnyVector& x) const {
  common_device("local", state_->context, x.context());
  if (view_of(x).size != partition().size())
    fail("local: this rank owns {} unknowns, and the vector has {} entries", partition().size(),
         view_of(x).size);
  state_->gather(view_of(local), state_->halo->extend(view_of(x)), state_->number_of_unknown);
}

template <ArithmeticEntry T>
GlobalMatrix<T> Gate::distributed(const LinearOperator<T>& local) const {
  const State& s = *state_;
  return together(s.context, [&] {
    common_device("distributed", s.context.local(), local.context());
    if (local.rows() != size() || local.columns() != size())
      fail("distributed: this rank has {} unknowns, and the matrix is {} x {}", size(), local.rows(),
           local.columns());
    const Operator& body = body_of(local);
    const std::optional<CsrStorage> entries = body.entries();
    if (!entries) fail("distributed: the operator is matrix-free");
    CsrStorage a = *entries;
    for (int turn = 0; turn < 2 && !s.is_in_order; ++turn)
      a = arch::transpose(arch::select_rows(a, {s.unknown_of_number.data(), false}, size()), false);
    if (ranks_of(s.context) != nullptr && body.reads(a.value_view())) a = a.clone(a.context);
    return Partitions::matrix<GlobalMatrix<T>>(
        SplitCsr::assemble(s.context, a, s.halo->numbering, s.halo->numbering), s.partition, s.side);
  });
}

template GlobalMatrix<float> Gate::distributed(const LinearOperator<float>&) const;
template GlobalMatrix<double> Gate::distributed(const LinearOperator<double>&) const;
template GlobalMatrix<std::complex<float>> Gate::distributed(
    const LinearOperator<std::complex<float>>&) const;
template GlobalMatrix<std::complex<double>> Gate::distributed(
    const LinearOperator<std::complex<double>>&) const;

}  // namespace lafem
