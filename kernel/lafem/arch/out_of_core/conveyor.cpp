#include <lafem/arch/dense/entrywise.hpp>
#include <lafem/arch/dense/panels.hpp>
#include <lafem/arch/out_of_core/conveyor.hpp>

namespace lafem::detail {
namespace {

constexpr Index bounce_bytes = Index{16} << 20;

}  // namespace

Conveyor::Conveyor(Device& compute)
    : compute_(compute), up_(compute.sibling("uploads")), down_(compute.sibling("downloads")) {}

void Conveyor::upload(const MatrixView& to, const MatrixView& from, const Marker& after) {
  for (const int slot : {0, 1}) {
    if (overlap(downloads_[slot].target, from)) finish_download(slot);
  }
  up_->queue_wait(after);
  if (up_->can_reach(from.data)) arch::copy(*up_, to, from);
  else upload_through_pinned(to, from);
  uploaded_bytes += from.bytes();
}

/// The driver would stage pageable memory on one thread, at a fraction of the link's speed.
void Conveyor::upload_through_pinned(const MatrixView& to, const MatrixView& from) {
  Device& host = *device_of(Context(Backend::generic));
  const Index entries = bounce_bytes / bytes_of(from.format);
  for (const Panel rows : Panels({0, from.rows}, entries)) {
    for (const Panel columns : Panels({0, from.columns}, entries / rows.lines.count)) {
      std::swap(bounces_[0], bounces_[1]);
      Bounce& bounce = bounces_[0];
      if (bounce.memory.data() == nullptr) bounce.memory = Buffer(*up_, bounce_bytes, 1, Memory::pinned);
      const auto pinned =
          MatrixView::packed(bounce.memory.data(), rows.lines.count, columns.lines.count, from.format);
      up_->wait(bounce.emptied);
      arch::copy(host, pinned, from.block(rows.lines, columns.lines));
      arch::copy(*up_, to.block(rows.lines, columns.lines), pinned);
      bounce.emptied = up_->mark();
    }
  }
}

void Conveyor::download(int slot, const MatrixView& to, const MatrixView& from) {
  const auto queue_copy = [this, to, from, computed = compute_.mark()] {
    down_->queue_wait(computed);
    arch::copy(*down_, to, from);
    return down_->mark();
  };
  if (!compute_.is_host() && down_->can_reach(to.data)) {
    downloads_[slot] = {
        to, std::async(std::launch::deferred, [this, copied = queue_copy()] { down_->wait(copied); })};
  } else {
    // A copy to pageable memory blocks its caller, so it gets a thread. On the CPU it is put off as long as
    // the dependencies allow, which is the order in which a missing one would show.
    downloads_[slot] = {to, std::async(compute_.is_host() ? std::launch::deferred : std::launch::async,
                                       [this, queue_copy] { down_->wait(queue_copy()); })};
  }
  downloaded_bytes += to.bytes();
}

void Conveyor::finish_download(int slot) {
  Download download = std::exchange(downloads_[slot], {});
  if (download.done.valid()) download.done.get();
}

void Conveyor::abandon() noexcept {
  downloads_ = {};
  for (Device* device : {up_.get(), &compute_, down_.get()}) {
    try {
      device->synchronize();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first error is on its way out
    }
  }
}

}  // namespace lafem::detail
