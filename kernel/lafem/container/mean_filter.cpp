#include <lafem/arch/axpy.hpp>
#include <lafem/arch/copy.hpp>
#include <lafem/arch/dot.hpp>
#include <lafem/arch/engine/array.hpp>
#include <lafem/arch/engine/work_vector.hpp>
#include <lafem/container/filter_step.hpp>
#include <lafem/util/fail.hpp>

#include <map>
#include <mutex>

namespace lafem {

namespace detail {
namespace {

class MeanStep final : public FilterStep {
 public:
  MeanStep(const DenseVector<double>& p, const DenseVector<double>& w, double mean)
      : FilterStep(p.context(), p.size()), volume_(p.dot(w)), mean_(mean), sum_(context, 1) {
    if (volume_ == 0 || !is_finite(volume_) || !is_finite(mean))
      fail("MeanFilter: <p, w> is {} and the mean {}; both must be finite, and the first not zero", volume_,
           mean);
    copies_.emplace(Format::float64, copy(view_of(p), view_of(w), Format::float64));
  }

  bool takes(Format format) const override { return format == compute_format(format); }

  void apply(const Queue& queue, const VectorView& v, Form form) const override {
    const auto lock = queue.device.lock_scratch(mutex_);
    if (!copies_.contains(v.format))
      copies_.emplace(v.format, copy(copies_.at(Format::float64).p, copies_.at(Format::float64).w, v.format));
    const auto& [p, w] = copies_.at(v.format);
    const bool is_dual = form == Form::rhs || form == Form::def;
    Queue own = queue;
    own.may_use_vendor = false;
    arch::dot(own, sum_, is_dual ? p : w, v);
    arch::axpy(own, v, is_dual ? w : p, {{-1 / volume_, 0}, sum_});
    if (form == Form::sol && mean_ != 0) arch::axpy(own, v, p, Factor::of(mean_));
  }

 private:
  struct Pair {
    WorkVector p;
    WorkVector w;
  };

  Pair copy(const VectorView& p, const VectorView& w, Format format) const {
    Pair pair{{context, size, format}, {context, size, format}};
    arch::copy(context, pair.p, p);
    arch::copy(context, pair.w, w);
    return pair;
  }

  double volume_;
  double mean_;
  Array<Cell> sum_;
  mutable std::recursive_mutex mutex_;
  mutable std::map<Format, Pair> copies_;
};

}  // namespace
}  // namespace detail

MeanFilter::MeanFilter(const DenseVector<double>& p, const DenseVector<double>& w, double mean)
    : Filter(std::make_shared<detail::MeanStep>(p, w, mean)) {}

}  // namespace lafem
