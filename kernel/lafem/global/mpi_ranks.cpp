#include <lafem/global/comm.hpp>
#include <lafem/global/mpi_ranks.hpp>
#include <lafem/util/config.hpp>
#include <lafem/util/environment.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/launcher.hpp>

#if LAFEM_HAS_MPI
#include <mpi.h>
#endif

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace lafem::detail {
namespace {

/// Whether Comm::world() starts MPI.
bool is_launched_among_others() {
  const std::string_view wanted = environment("LAFEM_MPI");
  if (!wanted.empty() && wanted != "auto" && wanted != "on" && wanted != "off")
    fail("LAFEM_MPI is '{}'; it can be auto, on or off", wanted);
  if (wanted == "on" || wanted == "off") return wanted == "on";
  if (const std::optional<int> count = launched_processes()) return *count > 1;
  if (!environment("PMIX_RANK").empty()) return true;
  if (first_number({"SLURM_STEP_NUM_TASKS"}).value_or(1) > 1)
    fail<DeviceError>(
        "srun has started several tasks without PMI, so MPI cannot connect them; use srun --mpi=pmix, or set "
        "LAFEM_MPI=off for each to work alone");
  return false;
}

#if LAFEM_HAS_MPI

void check_mpi(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING]{};
  int length = 0;
  MPI_Error_string(status, text, &length);
  fail<DeviceError>("{} failed: {}", call, text);
}

bool mpi_says(int (*question)(int*)) {
  int answer = 0;
  question(&answer);
  return answer != 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void merge_tallies(void* left, void* right, int* count, MPI_Datatype* /*type*/) {
  auto* const results = static_cast<Tally*>(right);
  for (int i = 0; i < *count; ++i) results[i] = merged(static_cast<const Tally*>(left)[i], results[i]);
}

/// The datatype and the operation by which all communicators reduce tallies. MPI_Finalize frees them, as it
/// first deletes the attributes of MPI_COMM_SELF; a destructor may run too late for that.
struct TallyReduction {
  TallyReduction() {
    check_mpi(MPI_Type_contiguous(sizeof(Tally), MPI_BYTE, &type), "MPI_Type_contiguous");
    check_mpi(MPI_Type_commit(&type), "MPI_Type_commit");
    check_mpi(MPI_Op_create(merge_tallies, 0, &merge), "MPI_Op_create");  // it does not commute
    int key = 0;
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &key, nullptr),
              "MPI_Comm_create_keyval");
    check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, key, this), "MPI_Comm_set_attr");
    MPI_Comm_free_keyval(&key);  // The attribute keeps the key alive.
  }

  static int release(MPI_Comm /*self*/, int /*key*/, void* attribute, void* /*unused*/) {
    auto* const reduction = static_cast<TallyReduction*>(attribute);
    MPI_Op_free(&reduction->merge);
    return MPI_Type_free(&reduction->type);
  }

  MPI_Datatype type{};
  MPI_Op merge{};
};

/// The user has to say so: some MPIs report support that is switched off, and then crash on a device pointer.
bool is_cuda_aware() {
  const std::string_view wanted = environment("LAFEM_MPI_BUFFERS");
  if (!wanted.empty() && wanted != "host" && wanted != "device")
    fail("LAFEM_MPI_BUFFERS is '{}'; it can be host or device", wanted);
  return wanted == "device";
}

std::atomic<bool> has_started_mpi = false;

/// MPI_Finalize would wait for ranks that may be waiting for this one. A process that fails leaves without
/// it, and the launcher ends the job; the others first get a moment in which to fail and say why.
void at_exit(int status, void* /*unused*/) {
  std::fflush(nullptr);
  if (status == 0) finish_mpi();
  else if (!mpi_says(MPI_Finalized)) std::this_thread::sleep_for(std::chrono::seconds(1));
}

class MpiRanks final : public Ranks {
 public:
  /// Takes the communicator over.
  static std::shared_ptr<Ranks> around(MPI_Comm comm) {
    int own = 0;
    int all = 0;
    check_mpi(MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
    check_mpi(MPI_Comm_rank(comm, &own), "MPI_Comm_rank");
    check_mpi(MPI_Comm_size(comm, &all), "MPI_Comm_size");
    auto ranks = std::make_shared<MpiRanks>(comm, own, all);
    return all > 1 ? ranks : nullptr;
  }

  MpiRanks(MPI_Comm comm, int own, int all) : Ranks(own, all), comm_(comm) {}

  ~MpiRanks() override {
    if (!mpi_says(MPI_Finalized)) MPI_Comm_free(&comm_);
  }

  bool reaches_gpu() const override { return is_cuda_aware(); }
  int fortran_communicator() const override { return MPI_Comm_c2f(comm()); }
  bool is_running() const override { return !mpi_says(MPI_Finalized); }

 private:
  static constexpr Index longest_piece = Index{1} << 30;  // counts are ints

  MPI_Comm comm() const {
    if (mpi_says(MPI_Finalized)) fail("a distributed container is used after MPI_Finalize");
    return comm_;
  }

  static Pending waiting_for(std::vector<MPI_Request> requests) {
    return [requests = std::move(requests)]() mutable {
      check_mpi(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE),
                "MPI_Waitall");
    };
  }

  void do_reduce(std::span<Tally> tallies) override {
    MPI_Comm running = comm();
    static TallyReduction reduction;
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, tallies.data(), static_cast<int>(tallies.size()), reduction.type,
                            reduction.merge, running),
              "MPI_Allreduce");
  }

  Pending do_sum(std::span<double> terms, bool overlaps) override {
    const auto size = static_cast<int>(terms.size());
    std::vector<MPI_Request> requests(overlaps ? 1 : 0);
    check_mpi(overlaps ? MPI_Iallreduce(MPI_IN_PLACE, terms.data(), size, MPI_DOUBLE, MPI_SUM, comm(),
                                        requests.data())
                       : MPI_Allreduce(MPI_IN_PLACE, terms.data(), size, MPI_DOUBLE, MPI_SUM, comm()),
              "MPI_Allreduce");
    return waiting_for(std::move(requests));
  }

  int do_min(int number) override {
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_INT, MPI_MIN, comm()), "MPI_Allreduce");
    return number;
  }

  void do_all_gather(void* all, const void* own, Index bytes) override {
    const auto size = static_cast<int>(bytes);
    check_mpi(MPI_Allgather(own, size, MPI_BYTE, all, size, MPI_BYTE, comm()), "MPI_Allgather");
  }

  void do_broadcast(void* data, Index bytes, int root) override {
    each_piece({root, data, bytes}, [&](void* piece, int size) {
      check_mpi(MPI_Bcast(piece, size, MPI_BYTE, root, comm()), "MPI_Bcast");
    });
  }

  void do_all_to_all(Index* received, const Index* numbers) override {
    check_mpi(MPI_Alltoall(numbers, 1, MPI_INT64_T, received, 1, MPI_INT64_T, comm()), "MPI_Alltoall");
  }

  /// One tag serves, as messages between two ranks arrive in order.
  Pending do_post(std::span<const Message> sends, std::span<const Message> receives) override {
    std::vector<MPI_Request> requests;
    for (const Message& message : receives) {
      each_piece(message, [&](void* piece, int size) {
        check_mpi(MPI_Irecv(piece, size, MPI_BYTE, message.rank, 0, comm(), &requests.emplace_back()),
                  "MPI_Irecv");
      });
    }
    for (const Message& message : sends) {
      each_piece(message, [&](void* piece, int size) {
        check_mpi(MPI_Isend(piece, size, MPI_BYTE, message.rank, 0, comm(), &requests.emplace_back()),
                  "MPI_Isend");
      });
    }
    return waiting_for(std::move(requests));
  }

  template <class Take>
  static void each_piece(const Message& message, const Take& take) {
    for (Index done = 0; done < message.bytes; done += longest_piece)
      take(static_cast<char*>(message.data) + done,
           static_cast<int>(smaller(longest_piece, message.bytes - done)));
  }

  [[noreturn]] void abort(int status) override {
    MPI_Abort(comm_, status);
    std::_Exit(status);
  }

  MPI_Comm comm_;
};

#endif

}  // namespace

#if LAFEM_HAS_MPI

void start_mpi() {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (mpi_says(MPI_Finalized)) fail("Comm: MPI has been finalised");
  if (mpi_says(MPI_Initialized)) return;
  int provided = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided), "MPI_Init_thread");
  has_started_mpi = true;
  on_exit(at_exit, nullptr);
}

void finish_mpi() {
  std::fflush(nullptr);  // a launcher may stop the other ranks as soon as one has gone
  if (has_started_mpi && !mpi_says(MPI_Finalized)) MPI_Finalize();
}

std::optional<int> world_communicator() {
  if (!mpi_says(MPI_Initialized) && !is_launched_among_others()) return std::nullopt;
  start_mpi();
  int count = 0;
  check_mpi(MPI_Comm_size(MPI_COMM_WORLD, &count), "MPI_Comm_size");
  if (const int launched = launched_processes().value_or(1); count == 1 && launched > 1) {
    char library[MPI_MAX_LIBRARY_VERSION_STRING]{};
    MPI_Get_library_version(library, &count);
    const std::string_view name = library;
    fail<DeviceError>(
        "the launcher has started {} processes, but MPI sees one; use the mpiexec of the MPI that lafem was "
        "built with, {}",
        launched, name.substr(0, name.find_first_of(",\n")));
  }
  return MPI_Comm_c2f(MPI_COMM_WORLD);
}

Joined join_ranks(int communicator) {
  start_mpi();
  MPI_Comm given = MPI_Comm_f2c(communicator);
  if (given == MPI_COMM_NULL || given == MPI_Comm{})
    fail("Comm: the communicator is null, or no valid handle");
  MPI_Comm all{};
  MPI_Comm node{};
  check_mpi(MPI_Comm_dup(given, &all), "MPI_Comm_dup");
  check_mpi(MPI_Comm_split_type(all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node), "MPI_Comm_split_type");
  return {MpiRanks::around(all), MpiRanks::around(node)};
}

#else

void start_mpi() { fail<DeviceError>("MPI is not available: the library was built without it"); }
void finish_mpi() {}

std::optional<int> world_communicator() {
  if (is_launched_among_others()) start_mpi();
  return std::nullopt;
}

Joined join_ranks(int /*communicator*/) {
  start_mpi();
  return {};
}

#endif

}  // namespace lafem::detail
