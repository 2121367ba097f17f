// The factors by MUMPS (Amestoy, Duff, L'Excellent and Koster, 2001). Each rank hands it its own entries. The
// ordering is found on the first rank, and right-hand sides pass through that too.
#include <lafem/precond/direct/fill_ordering.hpp>
#include <lafem/precond/direct/mumps_instance.hpp>
#include <lafem/precond/direct/sparse_factors.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/host_memory.hpp>
#include <lafem/util/timer.hpp>

#include <cmath>
#include <cstring>

namespace lafem::detail {
namespace {

struct Tick {
  const char* n;
  Timer t;
  ~Tick() {
    if (getenv("TICK")) fprintf(stderr, "  %s %.3f\n", n, t.seconds());
  }
};

/// MUMPS gives large counts as negative numbers of millions.
Index count_of(int number) { return number >= 0 ? number : -Index{number} * 1000000; }

/// A rank's rows on the host, with the global index of each column.
class HostRows {
 public:
  explicit HostRows(const SplitCsr& a)
      : own_(a.own.on_host()),
        ghost_(a.halo ? a.ghost.on_host() : a.ghost),
        first_(a.rows.first()),
        halo_(a.halo) {}

  /// Calls visit(row, column, pointer to the value), with global indices.
  template <class Visit>
  void each_entry(bool lower_triangle, Visit visit) const {
    const Index bytes = bytes_of(own_.format);
    const auto walk = [&](const CsrView& part, const auto& global) {
      for (Index row = 0; row < part.rows; ++row) {
        for (Index k = part.offsets[row], end = part.offsets[row + 1]; k < end; ++k) {
          const Index column = global(part.indices[k]);
          if (lower_triangle && column > first_ + row) break;
          visit(first_ + row, column, static_cast<const char*>(part.values) + k * bytes);
        }
      }
    };
    walk(own_.view(), [&](Index column) { return first_ + column; });
    if (halo_) walk(ghost_.view(), [&](Index column) { return halo_->numbering.ghosts[column]; });
  }

  Index nonzeros() const { return own_.nonzeros + ghost_.nonzeros; }

 private:
  CsrStorage own_;
  CsrStorage ghost_;
  Index first_;
  std::shared_ptr<const Halo> halo_;
};

class MumpsFactors final : public SparseFactors {
 public:
  MumpsFactors(const SplitCsr& pattern, const Symmetry& symmetry, Ordering ordering)
      : context_(pattern.context), rows_(pattern.rows), ordering_(ordering) {
    if (rows_.total() > max_columns)
      fail("the direct solver takes up to {} rows, not {}", max_columns, rows_.total());
    list_entries(pattern, symmetry.symmetric);
    look_at_graph();
  }

  bool single_precision_pays() const override { return is_heavy_; }

  DirectCost analyse(const SplitCsr& a, const FactorKind& kind) override {
    if (kind.symmetry.symmetric != is_triangle_) list_entries(a, kind.symmetry.symmetric);
    if (graph_ && ordering_ == Ordering::nested_dissection) dissect();
    graph_.reset();
    Tick tick{"analyse"};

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
    if (getenv("TICK"))
      fprintf(stderr, "  flops %.3g entries %ld\n", mumps_->rinfog(1), count_of(mumps_->infog(20)));
    return {.library = "MUMPS",
            .factorization = is_triangle_ ? "LDL^T" : "LU",
            .ordering = broadcast(context_, ordering_),
            .flops = mumps_->rinfog(1) * (is_complex_format(format_) ? 4 : 1),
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
    Tick tick{"factor"};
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
    if (getenv("TICK"))
      fprintf(stderr, "  status %d negative %d delayed %d relax %d\n", status, mumps_->infog(12),
              mumps_->infog(13), mumps_->icntl(14));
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

  void solve(const ColumnsView& x) override {
    Tick tick{"solve"};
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

  void list_entries(const SplitCsr& a, bool lower_triangle) {
    Tick tick{"list"};
    const HostRows rows(a);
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

  void look_at_graph() {
    Tick tick{"graph"};
    if (rank_count(context_) == 1) {
      graph_.emplace(rows_.total(), entry_rows_, entry_columns_, is_triangle_);
    } else {
      const std::vector<int> rows = gather_on_first(context_, entry_rows_);
      const std::vector<int> columns = gather_on_first(context_, entry_columns_);
      if (is_first()) graph_.emplace(rows_.total(), rows, columns, is_triangle_);
    }
    const double separator = graph_ ? double(separator_estimate(*graph_)) : 0;
    const double ratio = graph_ ? std::pow(separator, 3) / double(graph_->neighbours.size() + 1) : 0;
    if (getenv("TICK")) fprintf(stderr, "  separator %g ratio %g\n", separator, ratio);
    is_heavy_ = broadcast(context_, ratio > 3000);
    if (ordering_ == Ordering::automatic)
      ordering_ = is_heavy_ ? Ordering::nested_dissection : Ordering::minimum_degree;
  }

  void dissect() {
    Tick tick{"dissect"};
    places_ = nested_dissection(*graph_);
    for (int& place : places_) ++place;
    if (places_.empty()) ordering_ = Ordering::minimum_degree;
  }

  void set_controls() {
    MumpsInstance& mumps = *mumps_;
    for (const int stream : {1, 2, 3}) mumps.icntl(stream) = -1;  // no messages
    mumps.icntl(4) = 0;
    mumps.icntl(6) = 0;   // no matching, and
    mumps.icntl(8) = 0;   // no scaling, since the analysis is to outlive the values, which come equilibrated
    mumps.icntl(12) = 1;  // so the ordering is that of the pattern alone
    mumps.icntl(13) = 1;  // the last front does without ScaLAPACK, which would overlook null pivots
    if (char* e = getenv("KEEP")) {
      int k, x, m;
      while (sscanf(e, "%d=%d,%n", &k, &x, &m) == 2) {
        mumps.keep(k) = x;
        e += m;
      }
    }
    if (char* e = getenv("ICNTL")) {
      int k, x, m;
      while (sscanf(e, "%d=%d,%n", &k, &x, &m) == 2) {
        mumps.icntl(k) = x;
        e += m;
      }
    }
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
    });
    mumps_->set_workspace(workspace_.data(), workspace_entries_);
    return mumps_->run(MumpsInstance::factor);
  }

  void solve_whole(void* columns, int count, Index stride) {
    mumps_->set_right_hand_sides(columns, count, stride);
    check(mumps_->run(MumpsInstance::solve));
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
  bool is_heavy_ = false;                // whether dense arithmetic outweighs the rest of a factorisation
  std::optional<AdjacencyGraph> graph_;  // on the first rank, until the first analysis
  std::vector<int> places_;  // of the unknowns in the ordering, likewise from 1 and on the first rank

  Format format_{};
  Buffer workspace_;
  Index workspace_entries_ = 0;
  std::vector<char> whole_;  // right-hand sides on the host
  std::unique_ptr<MumpsInstance> mumps_;
};

}  // namespace

std::unique_ptr<SparseFactors> make_mumps_factors(const SplitCsr& pattern, const Symmetry& symmetry,
                                                  Ordering ordering) {
  together(pattern.context, [&] { require_mumps(pattern.context); });
  return std::make_unique<MumpsFactors>(pattern, symmetry, ordering);
}

}  // namespace lafem::detail
