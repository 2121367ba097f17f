#include <lafem/global/comm.hpp>
#include <lafem/global/mpi_ranks.hpp>
#include <lafem/util/config.hpp>
#include <lafem/util/environment.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/parallel.hpp>

#if LAFEM_HAS_CUDA
#include <lafem/runtime/cuda_device.hpp>
#endif

#include <sched.h>

namespace lafem {

namespace detail {
namespace {

/// Each core is split evenly among the ranks that may run on it.
void share_cores(const Context& node) {
  cpu_set_t own;
  CPU_ZERO(&own);
  const bool is_known = sched_getaffinity(0, sizeof own, &own) == 0;
  const std::vector<cpu_set_t> all = all_gather(node, own);
  if (!is_known || !environment("OMP_NUM_THREADS").empty()) return;
  double share = 1e-6;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &own))
      share += 1 / double(std::ranges::count_if(
                       all, [&](const cpu_set_t& other) { return CPU_ISSET(core, &other); }));
  }
  limit_threads(larger(static_cast<int>(share), 1));
}

Context context_for(const std::shared_ptr<Ranks>& ranks, [[maybe_unused]] int place_on_node,
                    Backend backend) {
  if (!ranks) return Context(backend);
  const Context host = spanning(Context(Backend::generic), ranks);
  return together(host, [&] {
    int gpu = Context::current_device;
#if LAFEM_HAS_CUDA
    if (backend == Backend::cuda ||
        (backend == Backend::automatic && environment("LAFEM_BACKEND") != "generic"))
      gpu = default_gpu(place_on_node);
#endif
    const Context own(backend, gpu);
    return on_all(host, own.backend() == Backend::cuda) ? spanning(own, ranks) : host;
  });
}

}  // namespace
}  // namespace detail

Comm::Comm(std::shared_ptr<detail::Ranks> ranks, int place_on_node, const Context& context)
    : ranks_(std::move(ranks)), place_on_node_(place_on_node), context_(context) {}

Comm Comm::world(Backend backend) {
  const std::optional<int> all = detail::world_communicator();
  if (!all) return {nullptr, 0, Context(backend)};
  static const Comm& shared = *new Comm(from_fortran(*all, Backend::generic));  // MPI may end first
  return shared.on(backend);
}

Comm Comm::from_fortran(int communicator, Backend backend) {
  const auto [ranks, neighbours] = detail::join_ranks(communicator);
  const Context node = detail::spanning(Context(Backend::generic), neighbours);
  if (neighbours) detail::share_cores(node);
  if (neighbours) ranks->on_node = neighbours->count;
  return {ranks, detail::own_rank(node), detail::context_for(ranks, detail::own_rank(node), backend)};
}

Comm Comm::on(Backend backend) const {
  return {ranks_, place_on_node_, detail::context_for(ranks_, place_on_node_, backend)};
}

Comm Comm::on(const Context& own) const {
  const bool is_on_gpu = own.backend() == Backend::cuda;
  if (const Index gpus = detail::total(context_, is_on_gpu ? 1 : 0); gpus > 0 && gpus < size())
    detail::fail("Comm::on: {} of the {} ranks have given a Context on a GPU; all must have one backend",
                 gpus, size());
  return {ranks_, place_on_node_, detail::spanning(own, ranks_)};
}

void Comm::finalize() { detail::finish_mpi(); }

double Comm::sum(double own) const {
  if (ranks_) ranks_->sum({&own, 1});
  return own;
}

double Comm::max(double own) const {
  detail::Tally tally{{own, 0}, detail::Merge::greatest_value, 1};
  if (ranks_) ranks_->reduce({&tally, 1});
  return tally.value.re;
}

MessageCounts Comm::message_counts() const {
  return ranks_ ? MessageCounts{ranks_->messages, ranks_->message_bytes, ranks_->allreduces}
                : MessageCounts{};
}

}  // namespace lafem
