#include <lafem/arch/fill.hpp>
#include <lafem/precond/adapters.hpp>

namespace lafem::detail {
namespace {

class Gathered final : public ApproximateInverse {
 public:
  Gathered(const SplitCsr& a, Numbering all, Inverse whole)
      : ApproximateInverse(a.context, a.own.rows, a.own.format),
        halo_(context, std::move(all)),
        whole_(std::move(whole)) {}

  void apply(const Queue& queue, const ColumnsView& z, const ColumnsView& r, Cell* dot) const override {
    for (int j = 0; j < z.count && !queue.has_halted(); ++j) {
      const void* const others = halo_.fetch(queue, {z[j], r[j]}, [] {});
      if (whole_) {
        queue.device.copy(r_.data, r[j].data, r.bytes());
        queue.device.copy(r_.range(size, 0).data, others, r_.bytes() - r.bytes());
        whole_->apply(queue.local(), z_, r_);
        queue.device.copy(z[j].data, z_.data, z.bytes());
      } else {
        arch::fill(queue, z[j], Factor::of(0));
      }
      halo_.add_back(
          queue, z[j],
          [&](const VectorView& terms) {
            queue.device.copy(terms.data, z_.range(size, 0).data, terms.bytes());
          },
          [] {});
    }
    sum_dot(queue, dot, r, z);
  }

  bool can_record() const override { return false; }

 private:
  Halo halo_;      // on the first rank, all other rows are ghosts
  Inverse whole_;  // null on the others
  WorkVector r_{context, halo_.numbering.size(), format};
  WorkVector z_{context, halo_.numbering.size(), format};
};

}  // namespace

CsrStorage whole_on_first(const SplitCsr& a) {
  const Index n = own_rank(a.context) == 0 ? a.rows.total() : 0;
  return from_entries(a.own.context, a.own.format, n, n, gather_on_first(a.context, a.entries()));
}

Inverse gathering(const SplitCsr& a, Inverse whole) {
  const bool is_first = own_rank(a.context) == 0;
  Numbering all{a.rows, std::vector<Index>(is_first ? a.rows.total() - a.rows.own() : 0)};
  std::iota(all.ghosts.begin(), all.ghosts.end(), a.rows.own());
  return std::make_shared<Gathered>(a, std::move(all), is_first ? std::move(whole) : nullptr);
}

}  // namespace lafem::detail
