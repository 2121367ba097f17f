// The factors by MUMPS (Amestoy, Duff, L'Excellent and Koster, 2001). Each rank hands it its own entries. The
// ordering is found on the first rank, and right-hand sides pass through that too.
#include <lafem/precond/direct/host_rows.hpp>
#include <lafem/precond/direct/mumps_instance.hpp>
#include <lafem/precond/direct/sparse_factors.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/host_memory.hpp>
#include <lafem/util/parallel.hpp>

#include <algorithm>

namespace lafem::detail {
namespace {

/// MUMPS gives large counts as negative numbers of millions.
Index count_of(int number) { return number >= 0 ? number : -Index{number} * 1000000; }

/// Below so many flops for each row, the fronts are so small that BLAS's threads cost more than they save.
constexpr double flops_worth_threads = 3e4;

class MumpsFactors final : public SparseFactors {
 public:
  MumpsFactors(const SplitCsr& pattern, const Symmetries& symmetry, Ordering ordering)
      : context_(pattern.context), rows_(pattern.rows), ordering_(ordering) {
    if (rows_.total() > max_columns)
      fail("the direct solver takes up to {} rows, not {}", max_columns, rows_.total());
    list_entries(HostRows(pattern), symmetry.symmetric);
    if (ordering_ != Ordering::minimum_degree) dissect(pattern);
  }

  double rough_flops() const override { return rough_flops_; }

  DirectCost analyse(const SplitCsr& a, const FactorKind& kind) override {
    if (kind.symmetry.symmetric != is_triangle_) list_entries(HostRows(a), kind.symmetry.symmetric);

    // MUMPS looks for null pivots only while it pivots, and has nothing for complex Hermitian matrices.
    const bool is_definite = is_triangle_ && kind.may_be_definite && kind.format == Format::float32;
    mumps_ = nullptr;
    workspace_ = {};
    workspace_entries_ = 0;
    format_ = kind.format;
    mumps_ = MumpsInstance::make(
        context_, format_,
        is_definite ? MumpsInstance::definite
                    : (is_triangle_ ? MumpsInstance::symmetric : MumpsInstance::unsymmetric));
    set_controls();
    mumps_->set_pattern(rows_.total(), entry_rows_, entry_columns_);
    mumps_->icntl(7) =
        broadcast(context_, places_.empty() ? 2 : 1);  // approximate minimum fill, or a given order
    mumps_->set_ordering(places_.data());
    check(mumps_->run(MumpsInstance::analyse));
    if (is_first() && places_.empty()) places_.assign(mumps_->ordering().begin(), mumps_->ordering().end());
    return {.library = "MUMPS",
            .factorization = is_triangle_ ? "LDL^T" : "LU",
            .ordering = ordering_,
            .flops = flops(),
            .factor_entries = count_of(mumps_->infog(20)),
            .bytes = (Index{mumps_->infog(17)} + 1) * 1000000};  // MUMPS counts whole megabytes
  }

  /// The ranks of a node share its memory.
  Index available_bytes() const override {
    return total(context_,
                 available_host_memory() / ranks_on_node(context_) + workspace_entries_ * bytes_of(format_));
  }
  const char* memory_name() const override { return "host memory"; }

  Pivots factor(const SplitCsr& a, double null_pivot) override {
    const Index bytes = bytes_of(format_);
    const Buffer values(host_, std::ssize(entry_rows_), bytes);
    with_arithmetic_type(format_, [&]<class V>(V) {
      HostRows(a).each_entry(is_triangle_, [next = values.as<V>()](Index, Index, const void* value) mutable {
        *next++ = *static_cast<const V*>(value);
      });
    });
    mumps_->set_values(values.data());
    mumps_->icntl(24) = null_pivot > 0 ? 1 : 0;
    mumps_->set_cntl(3, -null_pivot);  // negative for an absolute bound

    int status = factor_in_workspace();
    while (lacks_workspace(status)) {
      mumps_->icntl(14) = 2 * mumps_->icntl(14) + 20;
      status = factor_in_workspace();
    }
    mumps_->set_values(nullptr);
    if (status == numerically_singular) return {.broke_down = true};
    check(status);

    Pivots pivots;
    if (is_first()) {
      for (const int row : mumps_->null_pivots()) pivots.null.push_back(row - 1);
      std::ranges::sort(pivots.null);
    }
    broadcast_all(context_, pivots.null);
    return pivots;
  }

  void solve(const ColumnsView& x, bool transposed) override {
    mumps_->icntl(9) = transposed ? 0 : 1;
    if (rank_count(context_) == 1 && context_.backend() == Backend::generic)
      return solve_whole(x.data, x.count, x.stride());
    const Index bytes = bytes_of(format_);
    const Index stride = rows_.total() * bytes;
    whole_.resize((is_first() ? stride : x.bytes()) * x.count);
    const Index pitch = is_first() ? stride : x.bytes();
    Device& device = *device_of(context_);
    device.copy_runs(whole_.data(), pitch, x.data, x.stride() * bytes, x.bytes(), x.count);
    device.synchronize();
    pass_shares(x.count, true);
    solve_whole(whole_.data(), x.count, rows_.total());
    pass_shares(x.count, false);
    device.copy_runs(x.data, x.stride() * bytes, whole_.data(), pitch, x.bytes(), x.count);
  }

 private:
  static constexpr int numerically_singular = -10;

  bool is_first() const { return own_rank(context_) == 0; }

  void list_entries(const HostRows& rows, bool lower_triangle) {
    is_triangle_ = lower_triangle;
    for (std::vector<int>* list : {&entry_rows_, &entry_columns_}) {
      list->clear();
      list->reserve(lower_triangle ? rows.nonzeros() / 2 + rows_.own() : rows.nonzeros());
    }
    rows.each_entry(lower_triangle, [&](Index row, Index column, const void* /*value*/) {
      entry_rows_.push_back(static_cast<int>(row + 1));
      entry_columns_.push_back(static_cast<int>(column + 1));
    });
  }

  void dissect(const SplitCsr& pattern) {
    const ordering::Dissection dissection =
        dissect_on_first(pattern, ordering_ == Ordering::nested_dissection);
    ordering_ = broadcast(context_,
                          dissection.order.empty() ? Ordering::minimum_degree : Ordering::nested_dissection);
    places_.resize(dissection.order.size());
    for (int place = 0; const Column unknown : dissection.order) places_[unknown] = ++place;
    rough_flops_ = broadcast(context_, dissection.flops());
  }

  double flops() const { return mumps_->rinfog(1) * (is_complex_format(format_) ? 4 : 1); }

  int run(MumpsInstance::Job job) {
    std::optional<OneThread> alone;
    if (flops() < flops_worth_threads * double(rows_.total())) alone.emplace();
    return mumps_->run(job);
  }

  void set_controls() {
    MumpsInstance& mumps = *mumps_;
    for (const int stream : {1, 2, 3}) mumps.icntl(stream) = -1;  // no messages
    mumps.icntl(4) = 0;
    mumps.icntl(6) = 0;   // no matching, and
    mumps.icntl(8) = 0;   // no scaling, since the analysis is to outlive the values, which come equilibrated
    mumps.icntl(12) = 1;  // so the ordering is that of the pattern alone
    mumps.icntl(13) = 1;  // the last front does without ScaLAPACK, which would overlook null pivots
    mumps.icntl(58) = 2;  // the symbolic factorisation goes by column counts, which is quicker
  }

  /// Delayed pivots need room beyond the analysis's estimate, and ICNTL(14) is the allowance in percent.
  static bool lacks_workspace(int status) {
    return status == -8 || status == -9 || status == -17 || status == -20;
  }

  /// Our own workspace lies in huge pages, and serves again after a refresh.
  int factor_in_workspace() {
    const Index entries = count_of(mumps_->info(8)) / 100 * (100 + mumps_->icntl(14)) + 1000000;
    together(context_, [&] {
      if (entries <= workspace_entries_) return;
      workspace_ = {};
      workspace_entries_ = 0;
      workspace_ = {host_, entries, bytes_of(format_)};
      workspace_entries_ = entries;
      touch_workspace();
    });
    mumps_->set_workspace(workspace_.data(), workspace_entries_);
    return run(MumpsInstance::factor);
  }

  /// The system clears each page when it is first written, and MUMPS would wait for that on one thread. The
  /// factors fill the workspace from its start, and the stack of frontal matrices from its end.
  void touch_workspace() const {
    const Index bytes = bytes_of(format_);
    const Index factors = smaller(count_of(mumps_->info(3)), workspace_entries_);
    const Index stack = std::clamp<Index>(count_of(mumps_->info(8)) - factors, 0, workspace_entries_) / 2;
    touch_host_memory(workspace_.as<char>(), factors * bytes);
    touch_host_memory(workspace_.as<char>() + (workspace_entries_ - stack) * bytes, stack * bytes);
  }

  void solve_whole(void* columns, int count, Index stride) {
    mumps_->set_right_hand_sides(columns, count, stride);
    check(run(MumpsInstance::solve));
  }

  /// Sends each rank's share of the vectors to its place among the first rank's whole ones, or back.
  void pass_shares(int count, bool to_first) {
    Ranks* const ranks = ranks_of(context_);
    if (ranks == nullptr) return;
    const Index bytes = bytes_of(format_);
    std::vector<Message> messages;
    for (int j = 0; j < count; ++j) {
      if (!is_first()) messages.push_back({0, whole_.data() + j * rows_.own() * bytes, rows_.own() * bytes});
      for (int rank = 1; is_first() && rank < ranks->count; ++rank) {
        const Index* const start = &rows_.starts()[rank];
        messages.push_back(
            {rank, whole_.data() + (j * rows_.total() + start[0]) * bytes, (start[1] - start[0]) * bytes});
      }
    }
    ranks->check();
    (is_first() == to_first ? ranks->post({}, messages) : ranks->post(messages, {}))();
  }

  void check(int status) const {
    if (status >= 0) return;
    if (status == -5 || status == -7 || status == -13)
      fail<ResourceError>("the direct solver ran out of host memory");
    fail<DeviceError>("MUMPS failed with INFOG(1) = {} and INFOG(2) = {}", status, mumps_->infog(2));
  }

  Context context_;
  Context host_{Backend::generic};
  Ranges rows_;

  // The places of this rank's entries, counted from 1; of a symmetric matrix, those in the lower triangle.
  std::vector<int> entry_rows_;
  std::vector<int> entry_columns_;
  bool is_triangle_ = false;

  Ordering ordering_;
  double rough_flops_ = 0;
  std::vector<int> places_;  // of the unknowns in the ordering, likewise from 1 and on the first rank

  Format format_{};
  Buffer workspace_;
  Index workspace_entries_ = 0;
  std::vector<char> whole_;  // right-hand sides on the host
  std::unique_ptr<MumpsInstance> mumps_;
};

}  // namespace

std::unique_ptr<SparseFactors> make_mumps_factors(const SplitCsr& pattern, const Symmetries& symmetry,
                                                  Ordering ordering) {
  together(pattern.context, [&] { require_mumps(pattern.context); });
  return std::make_unique<MumpsFactors>(pattern, symmetry, ordering);
}

}  // namespace lafem::detail
