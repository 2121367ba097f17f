// The factors by lafem's own supernodal code, which uses all threads where MUMPS leaves the small frontal
// matrices to one. It takes the pivots from the diagonal as they come, and breaks down where that is
// unstable.
#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/precond/direct/host_rows.hpp>
#include <lafem/precond/direct/sparse_factors.hpp>
#include <lafem/precond/supernodal/factorization.hpp>
#include <lafem/util/host_memory.hpp>
#include <lafem/util/parallel.hpp>

namespace lafem::detail {
namespace {

/// The backward error of the factors is about their growth times the unit roundoff (Higham, 2002, theorem
/// 9.3). Where an iteration makes up for it, it may reach 1e-10 in double and 1e-3 in float. Otherwise the
/// growth must stay within what one step of MUMPS's threshold pivoting allows.
double greatest_growth(Format format, bool is_iterated_on) {
  if (!is_iterated_on) return 100;
  return format == wide_format(format) ? 0x1p20 : 0x1p14;
}

ordering::Pattern pattern_of(const CsrStorage& a) { return {a.rows, a.view().offsets, a.view().indices}; }

class SupernodalFactors final : public SparseFactors {
 public:
  SupernodalFactors(const SplitCsr& pattern, bool is_iterated_on)
      : context_(pattern.context),
        is_iterated_on_(is_iterated_on),
        dissection_(dissect_on_first(pattern, true)) {}

  double rough_flops() const override { return dissection_.flops(); }

  DirectCost analyse(const SplitCsr& a, const FactorKind& kind) override {
    if (layout_.order.empty() || kind.symmetry.symmetric != is_symmetric_)
      lay_out(a.own.on_host(), kind.symmetry.symmetric);
    format_ = kind.format;
    entries_ = {};
    const Index sides = is_symmetric_ ? 1 : 2;
    const Index rows = a.own.rows;
    const Index matrix_bytes = a.own.nonzeros * (bytes_of(format_) + Index{sizeof(Column)});
    return {.library = "lafem",
            .factorization = is_symmetric_ ? "LDL^T" : "LU",
            .ordering = Ordering::nested_dissection,
            .flops = layout_.flops * double(sides) * (is_complex_format(format_) ? 4 : 1),
            .factor_entries = sides * (layout_.entries - rows) + rows,
            .bytes = entry_bytes() + layout_.bytes() + sides * matrix_bytes +
                     thread_count() * rows * Index{sizeof(int)}};
  }

  Index available_bytes() const override {
    return available_host_memory() + (entries_.data() != nullptr ? entry_bytes() : 0);
  }
  const char* memory_name() const override { return "host memory"; }

  /// Growth also magnifies the rounding errors that stand for a null pivot, which might then pass for sound.
  Pivots factor(const SplitCsr& a, double null_pivot) override {
    const CsrStorage rows = a.own.on_host();
    const CsrStorage columns = is_symmetric_ ? rows : arch::transpose(rows, false);
    if (entries_.data() == nullptr) entries_ = {host_, entry_bytes(), 1};
    const double most = greatest_growth(format_, is_iterated_on_);
    auto [pivots, null] = supernodal::factorize(factors(), rows.view(), columns.view(), {null_pivot, most});
    return {pivots.growth > most || pivots.smallest <= null_pivot * larger(pivots.growth, 1.0),
            std::move(null)};
  }

  void solve(const ColumnsView& x, bool transposed) override {
    supernodal::Factors own = factors();
    if (transposed) std::swap(own.lower, own.upper);
    if (context_.backend() == Backend::generic) return supernodal::substitute(own, x);
    const WorkColumns staged(host_, x.size, x.format, x.count);
    const Index pitch = ColumnsView(staged).stride() * bytes_of(format_);
    Device& device = *device_of(context_);
    device.copy_runs(staged.data, pitch, x.data, x.stride() * bytes_of(format_), x.bytes(), x.count);
    device.synchronize();
    supernodal::substitute(own, staged);
    device.copy_runs(x.data, x.stride() * bytes_of(format_), staged.data, pitch, x.bytes(), x.count);
    device.synchronize();
  }

 private:
  void lay_out(const CsrStorage& a, bool is_symmetric) {
    is_symmetric_ = is_symmetric;
    const CsrStorage transposed = is_symmetric_ ? a : arch::transpose(a, false);
    const ordering::Pattern patterns[] = {pattern_of(a), pattern_of(transposed)};
    layout_ = supernodal::Layout(
        supernodal::find_supernodes({patterns, is_symmetric_ ? 1U : 2U}, dissection_.order));
  }

  Index entry_bytes() const { return (is_symmetric_ ? 1 : 2) * layout_.stored_entries * bytes_of(format_); }

  supernodal::Factors factors() const {
    char* const lower = entries_.as<char>();
    return {layout_, format_, lower, lower + (is_symmetric_ ? 0 : entry_bytes() / 2)};
  }

  Context context_;
  Context host_{Backend::generic};
  bool is_iterated_on_;
  ordering::Dissection dissection_;
  supernodal::Layout layout_;
  bool is_symmetric_ = false;
  Format format_{};
  Buffer entries_;
};

}  // namespace

std::unique_ptr<SparseFactors> make_supernodal_factors(const SplitCsr& pattern, bool is_iterated_on) {
  return std::make_unique<SupernodalFactors>(pattern, is_iterated_on);
}

}  // namespace lafem::detail
