#include <lafem/arch/generic/blas_call.hpp>
#include <lafem/precond/direct/mumps_instance.hpp>
#include <lafem/runtime/ranks.hpp>
#include <lafem/util/config.hpp>
#include <lafem/util/fail.hpp>

#if LAFEM_HAS_MUMPS
#include <lafem/precond/direct/mumps_module.hpp>
#include <lafem/util/shared_library.hpp>

#include <array>
#include <mutex>
#include <string_view>
#endif

namespace lafem::detail {

#if LAFEM_HAS_MUMPS

namespace {

const MumpsEntries& load_mumps(const char* module) {
  SharedLibrary library(SharedLibrary::own_folder() / module);
  const MumpsEntries* entries = nullptr;
  decltype(&lafem_mumps_after_product) after_product = nullptr;
  library.find(entries, "lafem_mumps_entries");
  library.find(after_product, "lafem_mumps_after_product");
  if (entries == nullptr || after_product == nullptr)
    fail<DeviceError>("the direct solver needs MUMPS, which cannot be loaded: {}", library.error());
  *after_product = generic::BlasCall::after_product;
  return *entries;
}

const MumpsEntries& mumps_for(const Context& context) {
  if (ranks_of(context) == nullptr) {
    static const MumpsEntries& sequential = load_mumps("liblafem_mumps.so");
    return sequential;
  }
  if (!LAFEM_HAS_PARALLEL_MUMPS)
    fail<DeviceError>(
        "on several ranks the direct solver needs MUMPS's build for this MPI (Debian's libmumps-dev, for "
        "Open MPI), and lafem was built without it");
  static const MumpsEntries& parallel = load_mumps("liblafem_mumps_mpi.so");
  return parallel;
}

/// A program that has a MUMPS of its own, as PETSc often does, makes the loader give us that one. Another
/// version lays out its structure differently, so it does not write our version's number where we read it.
void require_own_version(const char* reported) {
  constexpr std::string_view own = MUMPS_VERSION;
  constexpr std::string_view series = own.substr(0, own.rfind('.') + 1);
  if (std::string_view(reported, series.size()) != series)
    fail<DeviceError>("the direct solver was built for MUMPS {}, but this process has loaded another version",
                      own);
}

std::mutex mumps_mutex;

template <class Struct>
class TypedInstance final : public MumpsInstance {
 public:
  TypedInstance(const Context& context, Kind kind)
      : context_(context), entry_(std::get<void (*)(Struct*)>(mumps_for(context))) {
    id_.sym = kind;
    id_.par = 1;  // the first rank works too
    id_.comm_fortran = is_parallel() ? ranks_of(context)->fortran_communicator() : any_communicator;
    const int status = call(initialise);
    require_own_version(id_.version_number);
    if (status < 0) fail<DeviceError>("MUMPS did not start: error {}", status);
  }

  ~TypedInstance() override {
    if (!is_parallel() || ranks_of(context_)->is_running()) call(terminate);
  }

  int run(Job job) override {
    const generic::BlasCall surroundings;
    return call(job);
  }

  int& icntl(int number) override { return id_.icntl[number - 1]; }
  void set_cntl(int number, double value) override { id_.cntl[number - 1] = value; }
  int info(int number) const override { return id_.info[number - 1]; }
  int infog(int number) const override { return id_.infog[number - 1]; }
  double rinfog(int number) const override { return id_.rinfog[number - 1]; }

  void set_pattern(Index size, std::span<int> rows, std::span<int> columns) override {
    id_.n = static_cast<int>(size);
    icntl(18) = is_parallel() ? 3 : 0;  // whether each rank gives its own entries
    (is_parallel() ? id_.nnz_loc : id_.nnz) = std::ssize(rows);
    (is_parallel() ? id_.irn_loc : id_.irn) = rows.data();
    (is_parallel() ? id_.jcn_loc : id_.jcn) = columns.data();
  }

  void set_values(void* values) override {
    (is_parallel() ? id_.a_loc : id_.a) = static_cast<Entry*>(values);
  }

  void set_workspace(void* room, Index entries) override {
    id_.wk_user = static_cast<Entry*>(room);
    id_.lwk_user = static_cast<int>(entries <= INT32_MAX ? entries : -(entries / 1000000));
  }

  void set_ordering(int* places) override { id_.perm_in = places; }

  void set_right_hand_sides(void* columns, int count, Index stride) override {
    id_.rhs = static_cast<Entry*>(columns);
    id_.nrhs = count;
    id_.lrhs = static_cast<int>(stride);
  }

  std::span<const int> ordering() const override { return {id_.sym_perm, static_cast<std::size_t>(id_.n)}; }
  std::span<const int> null_pivots() const override {
    return {id_.pivnul_list, static_cast<std::size_t>(infog(28))};
  }

 private:
  using Entry = std::remove_pointer_t<decltype(Struct::a)>;
  static constexpr int initialise = -1;
  static constexpr int terminate = -2;
  static constexpr int any_communicator = -987654;  // MUMPS's USE_COMM_WORLD

  bool is_parallel() const { return ranks_of(context_) != nullptr; }

  int call(int job) {
    const std::lock_guard lock(mumps_mutex);
    id_.job = job;
    entry_(&id_);
    return infog(1);
  }

  Context context_;
  void (*entry_)(Struct*);
  Struct id_{};

  /// Another version initialises a structure of its own size before we can refuse it. That of 5.8 is 2.6 kB
  /// longer than that of 5.5.
  [[maybe_unused]] std::array<char, 1 << 15> room_{};
};

}  // namespace

void require_mumps(const Context& context) { mumps_for(context); }

std::unique_ptr<MumpsInstance> MumpsInstance::make(const Context& context, Format format, Kind kind) {
  switch (format) {
    case Format::float32: return std::make_unique<TypedInstance<SMUMPS_STRUC_C>>(context, kind);
    case Format::float64: return std::make_unique<TypedInstance<DMUMPS_STRUC_C>>(context, kind);
    case Format::complex64: return std::make_unique<TypedInstance<CMUMPS_STRUC_C>>(context, kind);
    default: return std::make_unique<TypedInstance<ZMUMPS_STRUC_C>>(context, kind);
  }
}

#else

void require_mumps(const Context& /*context*/) {
  fail<DeviceError>(
      "the direct solver needs MUMPS (Debian's libmumps-seq-dev and libscotch-dev), and lafem was built "
      "without it");
}

std::unique_ptr<MumpsInstance> MumpsInstance::make(const Context& context, Format /*format*/, Kind /*kind*/) {
  require_mumps(context);
  return nullptr;
}

#endif

}  // namespace lafem::detail
