#include <lafem/arch/fill.hpp>
#include <lafem/solver/krylov.hpp>

namespace lafem::detail {

using arch::Progress;

Krylov::Krylov(std::shared_ptr<const Operator> matrix, Inverse preconditioner)
    : a(std::move(matrix)),
      m(std::move(preconditioner)),
      context(a->context),
      x(new_vector()),
      r(new_vector()),
      progress_(context, 1),
      snapshots_(*device_of(context), 2, sizeof(Progress), Memory::pinned) {}

void Krylov::clear(std::initializer_list<VectorView> vectors) const {
  for (const VectorView& vector : vectors) device_of(context)->set_bytes(vector.data, 0, vector.bytes());
}

void Krylov::warm_up() const {
  if (!runs_ahead() || context.backend() == Backend::generic) return;
  const Progress running{};
  device_of(context)->copy(progress(), &running, sizeof running);
  clear({r});
  m->apply(queue(), x, r);
  a->multiply(queue(), {x, r});
}

void Krylov::record() {
  graph_.reset();
  if (!can_record()) return;
  // A batch pays only where an iteration is as short as a launch.
  const int batch =
      a->rows < 1 << 19 && (m->is_identity() || m->diagonal() != nullptr) ? Progress::memory : 1;
  graph_.emplace(context, [this, batch] {
    for (int i = 0; i < batch; ++i) iterate();
  });
}

Progress Krylov::run(const arch::Goal& goal, bool resume, const Watch& watch) {
  Device& device = *device_of(context);
  Progress seen{goal};
  device.copy(progress(), &seen, sizeof seen);
  clear({x});
  start(resume);

  const auto queue_batch = [&](int slot) {
    if (graph_) graph_->replay();
    else iterate();
    device.copy(snapshots_.as<Progress>() + slot, progress(), sizeof seen);
    return device.mark();
  };
  Marker copied = queue_batch(0);
  bool goes_on = true;
  for (int slot = 0;; slot = 1 - slot) {
    const bool is_ahead = runs_ahead() && goes_on;
    Marker next = is_ahead ? queue_batch(1 - slot) : nullptr;
    device.wait(copied);
    Index watched = seen.iterations;
    seen = snapshots_.as<Progress>()[slot];
    for (; watched < seen.iterations; ++watched)
      goes_on = watch(seen.recent[watched % Progress::memory]) && goes_on;
    if (seen.stop == 0 && !goes_on && !is_ahead) seen.stop = static_cast<int>(arch::Stop::abandoned);
    if (seen.stop != 0) break;
    copied = is_ahead ? std::move(next) : queue_batch(1 - slot);
  }
  finish(seen);
  return seen;
}

}  // namespace lafem::detail
