#pragma once

#include <lafem/runtime/factor.hpp>

#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace lafem::detail {

/// One rank's part of a reduction over `entries` entries.
struct Tally {
  Cell value;
  Merge merge;
  Index entries;
};

/// Bytes for another rank, or room for some from it.
struct Message {
  int rank;
  void* data;
  Index bytes;
};

/// Completes communication that has been started. It must be called.
using Pending = std::function<void()>;

/// The processes that share a Context's vectors; at least two. All make the same calls in the same order, and
/// get the same bits. Operands are on the host.
///
/// Within together(), each call starts by asking whether a rank has failed, so all throw and none is left
/// waiting. Within iterate() that would be too slow, and the question rides on the reductions.
class Ranks {
 public:
  Ranks(int own_rank, int rank_count) : rank(own_rank), count(rank_count) {}
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  /// One allreduce each.
  void reduce(std::span<Tally> tallies);
  void sum(std::span<double> terms) { start_sum(terms, false)(); }
  Pending start_sum(std::span<double> terms, bool overlaps);

  /// `all` takes `bytes` from each rank.
  void all_gather(void* all, const void* own, Index bytes);
  void broadcast(void* data, Index bytes, int root);

  /// Gives each rank its number, and returns the one from each.
  std::vector<Index> all_to_all(const std::vector<Index>& numbers);

  /// Only the ranks that are named take part. It follows a check(), and nothing in between may throw.
  Pending post(std::span<const Message> sends, std::span<const Message> receives);
  void check();

  /// Whether messages may lie in a GPU's memory.
  virtual bool reaches_gpu() const = 0;

  /// For libraries that communicate by themselves: the communicator's Fortran handle, and whether MPI has not
  /// been finalised.
  virtual int fortran_communicator() const = 0;
  virtual bool is_running() const = 0;

  /// If the body throws on any rank, the error of the first such is thrown on all.
  void together(const std::function<void()>& body);

  /// The same for a body that fails only in its call_user()s. Any other exception ends the whole program.
  void iterate(const std::function<void()>& body);
  void call_user(const std::function<void()>& function);

  const int rank;
  const int count;
  int on_node = 1;  ///< how many of them share this one's

  // What this rank has sent so far.
  Index messages = 0;
  Index message_bytes = 0;
  Index allreduces = 0;

 private:
  virtual void do_reduce(std::span<Tally> tallies) = 0;
  virtual Pending do_sum(std::span<double> terms, bool overlaps) = 0;
  virtual int do_min(int number) = 0;
  virtual void do_all_gather(void* all, const void* own, Index bytes) = 0;
  virtual void do_broadcast(void* data, Index bytes, int root) = 0;
  virtual void do_all_to_all(Index* received, const Index* numbers) = 0;
  virtual Pending do_post(std::span<const Message> sends, std::span<const Message> receives) = 0;
  [[noreturn]] virtual void abort(int status) = 0;

  enum class Mode { plain, together, iterating };
  void run_in(Mode mode, const std::function<void()>& body);
  void agree();
  void expect_agreement();

  Mode mode_ = Mode::plain;
  std::exception_ptr own_failure_;  // which the others do not know of yet
  std::exception_ptr shared_failure_;
  std::shared_ptr<void> deadline_;  // for the others to learn that a function of the user's has failed
};

/// `left` comes from lower ranks than `right`. Positions count through both.
Tally merged(const Tally& left, const Tally& right);

}  // namespace lafem::detail
