#include <lafem/arch/halo.hpp>
#include <lafem/global/channel.hpp>

namespace lafem::detail {
namespace {

std::vector<Message> routes_for(const std::vector<Index>& counts) {
  std::vector<Message> routes;
  for (int rank = 0; rank < std::ssize(counts); ++rank) {
    if (counts[rank] > 0) routes.push_back({rank, nullptr, counts[rank]});
  }
  return routes;
}

Index entries_on(const std::vector<Message>& routes) {
  return std::accumulate(routes.begin(), routes.end(), Index{0},
                         [](Index sum, const Message& route) { return sum + route.bytes; });
}

std::vector<Message> messages_on(std::vector<Message> routes, const Buffer& buffer, Index entry_bytes) {
  char* next = buffer.as<char>();
  for (Message& message : routes) {
    message = {message.rank, next, message.bytes * entry_bytes};
    next += message.bytes;
  }
  return routes;
}

}  // namespace

Channel::Channel(const Context& context, const std::vector<Index>& outgoing,
                 const std::vector<Index>& incoming)
    : context_(context),
      is_staged_(context.backend() != Backend::generic && ranks_of(context) != nullptr &&
                 !ranks_of(context)->reaches_gpu()),
      out_(routes_for(outgoing)),
      in_(routes_for(incoming)) {}

void Channel::reserve(Index entry_bytes) const {
  if (entry_bytes <= entry_bytes_) return;
  Device& device = *device_of(context_);
  device.synchronize();
  const Memory memory = is_staged_ ? Memory::pinned : Memory::exported;
  sent_ = Buffer(device, entries_on(out_), entry_bytes, memory);
  staged_ = Buffer(device, entries_on(in_), entry_bytes, memory);
  received_ = is_staged_ ? Buffer(device, entries_on(in_), entry_bytes) : staged_;
  entry_bytes_ = entry_bytes;
}

const void* Channel::exchange(Index entry_bytes, const std::function<void(void*)>& pack,
                              const std::function<void()>& meanwhile) const {
  Ranks* const ranks = ranks_of(context_);
  if (ranks == nullptr) return meanwhile(), nullptr;
  Device& device = *device_of(context_);
  reserve(larger<Index>(entry_bytes, sizeof(Cell)));
  pack(sent_.data());
  const Marker packed = device.mark();  // by then the last exchange has been read, too
  const std::vector<Message> sends = messages_on(out_, sent_, entry_bytes);
  const std::vector<Message> receives = messages_on(in_, staged_, entry_bytes);
  ranks->check();

  // A CPU starts the messages before its work, and a GPU is given its work first.
  Pending finish = device.is_host() ? ranks->post(sends, receives) : nullptr;
  std::exception_ptr failure;
  try {
    meanwhile();
    if (!sends.empty() || !receives.empty()) device.wait(packed);
  } catch (...) {
    failure = std::current_exception();
  }
  const Activity activity(device, "halo_exchange");
  (finish ? finish : ranks->post(sends, receives))();
  if (failure) std::rethrow_exception(failure);
  if (is_staged_ && !receives.empty())
    device.copy(received_.data(), staged_.data(), entries_on(in_) * entry_bytes);
  return received_.data();
}

void Packing::pack(const Queue& queue, void* buffer, const VectorView& x, int count, Index entry_step,
                   Index vector_step) const {
  with_type(StorageTypes{}, x.format, [&]<class S>(S) {
    for_each(queue, indices_.size(),
             arch::PackEntry<S>{static_cast<S*>(buffer), static_cast<const S*>(x.data), indices_, count,
                                entry_step, vector_step});
  });
}

Summation::Summation(const Context& context, const Parcels<Column>& entries) {
  struct Copy {
    Column entry;
    int rank;
    Column place;
    auto operator<=>(const Copy&) const = default;
  };
  std::vector<Copy> copies;
  Column place = 0;
  for (int rank = 0; rank < std::ssize(entries); ++rank) {
    for (const Column entry : entries[rank])
      copies.insert(copies.end(),
                    {{entry, rank, place++}, {entry, own_rank(context), arch::SumCopies<float>::own_copy}});
  }
  std::ranges::sort(copies);
  copies.erase(std::unique(copies.begin(), copies.end()), copies.end());

  std::vector<Column> distinct;
  std::vector<Index> offsets;
  std::vector<Column> places;
  for (const Copy& copy : copies) {
    if (distinct.empty() || distinct.back() != copy.entry) {
      distinct.push_back(copy.entry);
      offsets.push_back(std::ssize(places));
    }
    places.push_back(copy.place);
  }
  offsets.push_back(std::ssize(places));
  entries_ = {context, distinct};
  offsets_ = {context, offsets};
  places_ = {context, places};
}

void Summation::add(const Queue& queue, const VectorView& x, const void* received, bool averages) const {
  with_type(StorageTypes{}, x.format, [&]<class S>(S) {
    for_each(queue, entries_.size(),
             arch::SumCopies<S>{static_cast<S*>(x.data), static_cast<const S*>(received), entries_, offsets_,
                                places_, averages});
  });
}

}  // namespace lafem::detail
