// The factors by NVIDIA's cuDSS, on the Context's stream. The library is loaded when it is first needed.
#include <lafem/precond/direct/sparse_factors.hpp>
#include <lafem/util/config.hpp>

#if LAFEM_HAS_CUDSS
#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/container/sparse/unfused_operator.hpp>
#include <lafem/runtime/cuda_device.hpp>
#include <lafem/solver/measure.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/parallel.hpp>
#include <lafem/util/shared_library.hpp>
#include <lafem/util/timer.hpp>

#include <cudss.h>
#endif

namespace lafem::detail {

#if LAFEM_HAS_CUDSS

namespace {

/// The functions that are used.
struct Cudss {
  static const Cudss& loaded() {
    static const Cudss functions;
    return functions;
  }

  /// The loader's search comes first, and then the folder in which the build found it.
  Cudss() {
    const std::string name = fmt::format("libcudss.so.{}", CUDSS_VERSION_MAJOR);
    SharedLibrary library(name);
    if (!library.error().empty()) library = SharedLibrary(std::filesystem::path(LAFEM_CUDSS_FOLDER) / name);
    library.find(create, "cudssCreate");
    library.find(destroy, "cudssDestroy");
    library.find(set_stream, "cudssSetStream");
    library.find(set_threading_layer, "cudssSetThreadingLayer");
    library.find(config_create, "cudssConfigCreate");
    library.find(config_set, "cudssConfigSet");
    library.find(config_destroy, "cudssConfigDestroy");
    library.find(data_create, "cudssDataCreate");
    library.find(data_get, "cudssDataGet");
    library.find(data_set, "cudssDataSet");
    library.find(data_destroy, "cudssDataDestroy");
    library.find(create_csr, "cudssMatrixCreateCsr");
    library.find(create_dense, "cudssMatrixCreateDn");
    library.find(set_values, "cudssMatrixSetValues");
    library.find(matrix_destroy, "cudssMatrixDestroy");
    library.find(execute, "cudssExecute");
    error = library.error();
    threading_layer = SharedLibrary::folder_of(reinterpret_cast<const void*>(create)) /
                      fmt::format("libcudss_mtlayer_gomp.so.{}", CUDSS_VERSION_MAJOR);
  }

  std::string error;
  std::filesystem::path threading_layer;
  decltype(&cudssCreate) create;
  decltype(&cudssDestroy) destroy;
  decltype(&cudssSetStream) set_stream;
  decltype(&cudssSetThreadingLayer) set_threading_layer;
  decltype(&cudssConfigCreate) config_create;
  decltype(&cudssConfigSet) config_set;
  decltype(&cudssConfigDestroy) config_destroy;
  decltype(&cudssDataCreate) data_create;
  decltype(&cudssDataGet) data_get;
  decltype(&cudssDataSet) data_set;
  decltype(&cudssDataDestroy) data_destroy;
  decltype(&cudssMatrixCreateCsr) create_csr;
  decltype(&cudssMatrixCreateDn) create_dense;
  decltype(&cudssMatrixSetValues) set_values;
  decltype(&cudssMatrixDestroy) matrix_destroy;
  decltype(&cudssExecute) execute;
};

void check_cudss(cudssStatus_t status, const char* step) {
  if (status == CUDSS_STATUS_ALLOC_FAILED)
    fail<ResourceError>("the direct solver ran out of memory in {}", step);
  if (status != CUDSS_STATUS_SUCCESS)
    fail<DeviceError>("cuDSS failed in {} with status {}", step, static_cast<int>(status));
}

cudaDataType_t data_type_of(Format format) {
  switch (format) {
    case Format::float32: return CUDA_R_32F;
    case Format::float64: return CUDA_R_64F;
    case Format::complex64: return CUDA_C_32F;
    default: return CUDA_C_64F;
  }
}

std::pair<cudssMatrixType_t, const char*> matrix_type_of(const FactorKind& kind) {
  const bool is_complex = is_complex_format(kind.format);
  if (kind.may_be_definite) return {is_complex ? CUDSS_MTYPE_HPD : CUDSS_MTYPE_SPD, "LL^H"};
  if (kind.symmetry.symmetric) return {CUDSS_MTYPE_SYMMETRIC, "LDL^T"};
  return kind.symmetry.hermitian ? std::pair(CUDSS_MTYPE_HERMITIAN, "LDL^H")
                                 : std::pair(CUDSS_MTYPE_GENERAL, "LU");
}

struct CudssTick {
  const Context& c;
  const char* n;
  Timer t;
  ~CudssTick() {
    if (getenv("TICK")) c.synchronize(), fprintf(stderr, "  %s %.4f\n", n, t.seconds());
  }
};

class CudssFactors final : public SparseFactors {
 public:
  CudssFactors(const Context& context, Ordering ordering) : context_(context), ordering_(ordering) {
    CudssTick tick{context_, "start"};
    const CudaDevice::Access access(device());
    cudssHandle_t handle = nullptr;
    const cudssStatus_t status = api_.create(&handle);
    handle_.reset(handle);
    check_cudss(status, "its start");
    check_cudss(api_.set_stream(handle, access.stream()), "its start");
    cudssConfig_t config = nullptr;
    check_cudss(api_.config_create(&config), "its start");
    config_.reset(config);

    // The ordering runs on the host, and takes most of the time.
    if (api_.set_threading_layer(handle, api_.threading_layer.c_str()) == CUDSS_STATUS_SUCCESS)
      configure(CUDSS_CONFIG_HOST_NTHREADS, thread_count());
    if (ordering_ == Ordering::automatic) ordering_ = Ordering::nested_dissection;
    if (ordering_ == Ordering::minimum_degree)
      configure(CUDSS_CONFIG_REORDERING_ALG, CUDSS_REORDERING_ALG_AMD);
    configure(CUDSS_CONFIG_DETERMINISTIC_MODE, 1);
    configure(CUDSS_CONFIG_MATCHING_ALG, CUDSS_MATCHING_ALG_NONE);
    if (char* e = getenv("CUDSS")) {
      int k, x, m;
      while (sscanf(e, "%d=%d,%n", &k, &x, &m) == 2) {
        configure(cudssConfigParam_t(k), x);
        e += m;
      }
    }
  }

  ~CudssFactors() override {
    const CudaDevice::Access access(device());
    matrix_ = nullptr;
    data_ = nullptr;
    handle_ = nullptr;
  }

  bool single_precision_pays(const SplitCsr& /*a*/) const override { return true; }

  DirectCost analyse(const SplitCsr& a, const FactorKind& kind) override {
    CudssTick tick{context_, "analyse"};
    const CudaDevice::Access access(device());
    data_ = nullptr;
    held_bytes_ = 0;
    cudssData_t data = nullptr;
    check_cudss(api_.data_create(handle_.get(), &data), "the analysis");
    data_ = {data, {handle_.get()}};

    a_ = a.own;
    kind_ = kind;
    const auto [type, name] = matrix_type_of(kind);
    cudssMatrix_t matrix = nullptr;
    check_cudss(
        api_.create_csr(&matrix, a_.rows, a_.rows, a_.nonzeros, a_.offsets.data(), nullptr, a_.indices.data(),
                        a_.values.data(), a_.wide_offsets ? CUDA_R_64I : CUDA_R_32I, CUDA_R_32I,
                        data_type_of(a_.format), type,
                        type == CUDSS_MTYPE_GENERAL ? CUDSS_MVIEW_FULL : CUDSS_MVIEW_LOWER, CUDSS_BASE_ZERO),
        "the analysis");
    matrix_.reset(matrix);

    const bool is_first = order_.empty();
    if (!is_first) {
      give(CUDSS_DATA_USER_PERM, order_);
      if (!tree_.empty()) give(CUDSS_DATA_USER_ND_PARTITION_TREE, tree_);
    }
    execute(CUDSS_PHASE_ANALYSIS, "the analysis");
    if (is_first) {
      order_ = fetch<int>(CUDSS_DATA_PERM_REORDER_ROW);
      if (ordering_ == Ordering::nested_dissection) tree_ = fetch<int>(CUDSS_DATA_ND_PARTITION_TREE);
    }
    constexpr int peak_device_bytes = 1;  // its place among the estimates
    peak_bytes_ = fetch<std::int64_t>(CUDSS_DATA_MEMORY_ESTIMATES).at(peak_device_bytes);
    if (getenv("TICK"))
      fprintf(stderr, "  flops %ld entries %ld bytes %ld tree %zu\n",
              fetch<std::int64_t>(CUDSS_DATA_FLOPS).at(0), fetch<std::int64_t>(CUDSS_DATA_LU_NNZ).at(0),
              peak_bytes_, tree_.size());
    return {.library = "cuDSS",
            .factorization = name,
            .ordering = ordering_,
            .flops = double(fetch<std::int64_t>(CUDSS_DATA_FLOPS).at(0)),
            .factor_entries = fetch<std::int64_t>(CUDSS_DATA_LU_NNZ).at(0),
            .bytes = peak_bytes_};
  }

  Index available_bytes() const override { return device().available_memory() + held_bytes_; }
  const char* memory_name() const override { return "GPU memory"; }

  Pivots factor(const SplitCsr& a, double null_pivot) override {
    CudssTick tick{context_, "factor"};
    const CudaDevice::Access access(device());
    a_.values = a.own.values;
    check_cudss(api_.set_values(matrix_.get(), a_.values.data()), "the factorisation");
    give(CUDSS_DATA_INFO, std::vector{0});
    execute(CUDSS_PHASE_FACTORIZATION, "the factorisation");
    held_bytes_ = peak_bytes_;
    device().synchronize();
    if (getenv("TICK"))
      fprintf(stderr, "  info %d pivots %d\n", fetch<int>(CUDSS_DATA_INFO).at(0),
              fetch<int>(CUDSS_DATA_NPIVOTS).at(0));
    if (fetch<int>(CUDSS_DATA_INFO).at(0) != 0) return {.broke_down = true};
    return null_pivot > 0 ? look_for_null_pivot(null_pivot) : Pivots{};
  }

  void solve(const ColumnsView& x) override {
    CudssTick tick{context_, "solve"};
    const CudaDevice::Access access(device());
    const auto columns = [&](const ColumnsView& v) {
      cudssMatrix_t dense = nullptr;
      check_cudss(api_.create_dense(&dense, v.size, v.count, v.stride(), v.data, data_type_of(v.format),
                                    CUDSS_LAYOUT_COL_MAJOR),
                  "a solve");
      return Matrix(dense);
    };
    const Scratch::Loan b = scratch_.borrow(x.size, x.format, x.count);
    for (int j = 0; j < x.count; ++j) arch::copy(context_, b[j], x[j]);
    execute(CUDSS_PHASE_SOLVE, "a solve", columns(x).get(), columns(b).get());
  }

 private:
  struct Destroy {
    cudssHandle_t handle;
    void operator()(cudssHandle_t own) const { Cudss::loaded().destroy(own); }
    void operator()(cudssConfig_t config) const { Cudss::loaded().config_destroy(config); }
    void operator()(cudssData_t data) const { Cudss::loaded().data_destroy(handle, data); }
    void operator()(cudssMatrix_t matrix) const { Cudss::loaded().matrix_destroy(matrix); }
  };
  using Matrix = std::unique_ptr<cudssMatrix, Destroy>;

  Device& device() const { return *device_of(context_); }

  template <class Value>
  void configure(cudssConfigParam_t parameter, Value value) const {
    check_cudss(api_.config_set(config_.get(), parameter, &value, sizeof value), "its settings");
  }

  template <class Item>
  std::vector<Item> fetch(cudssDataParam_t parameter) const {
    std::size_t bytes = 0;
    check_cudss(api_.data_get(handle_.get(), data_.get(), parameter, nullptr, 0, &bytes), "a query");
    std::vector<Item> items(bytes / sizeof(Item));
    check_cudss(api_.data_get(handle_.get(), data_.get(), parameter, items.data(), bytes, &bytes), "a query");
    device().synchronize();
    return items;
  }

  void give(cudssDataParam_t parameter, const std::vector<int>& items) const {
    check_cudss(
        api_.data_set(handle_.get(), data_.get(), parameter, items.data(), items.size() * sizeof(int)),
        "its settings");
  }

  void execute(int phase, const char* step, cudssMatrix_t x = nullptr, cudssMatrix_t b = nullptr) const {
    check_cudss(api_.execute(handle_.get(), phase, config_.get(), data_.get(), matrix_.get(), x, b), step);
  }

  /// cuDSS replaces tiny pivots without saying where. A pivot p makes the solution for a random right-hand
  /// side about 1 / p times a null vector, whose largest entry names a row that depends on others.
  Pivots look_for_null_pivot(double null_pivot) {
    const WorkColumns probe(context_, a_.rows, a_.format);
    arch::fill_random(context_, probe, 1);
    solve(probe);
    const Cell peak = device().wait_for([&](Cell* result) { arch::max_abs(context_, result, probe); });
    if (getenv("TICK")) fprintf(stderr, "  growth %g bound %g\n", peak.re, 1 / null_pivot);
    if (!is_finite(peak.re)) return {.broke_down = true};
    const double replaced_pivot = 1e-13;  // cuDSS's default in double precision
    const double least_share = 0.01;      // of the null vector in the right-hand side, but for bad luck
    if (peak.re * larger(null_pivot, replaced_pivot) < least_share) return {};
    return {.null = {static_cast<Index>(peak.im)}};
  }

  const Cudss& api_ = Cudss::loaded();
  Context context_;
  Ordering ordering_;
  std::unique_ptr<cudssContext, Destroy> handle_;
  std::unique_ptr<cudssConfig, Destroy> config_;
  std::unique_ptr<cudssData, Destroy> data_;
  Matrix matrix_;
  CsrStorage a_{context_, Format::float64};  // whose arrays cuDSS reads
  FactorKind kind_{};
  std::vector<int> order_;  // of the first analysis, with
  std::vector<int> tree_;   // the sizes of its separators
  Index peak_bytes_ = 0;
  Index held_bytes_ = 0;
  Scratch scratch_{context_};
};

}  // namespace

std::unique_ptr<SparseFactors> make_cudss_factors(const SplitCsr& pattern, Ordering ordering,
                                                  std::string& why_not) {
  if (ranks_of(pattern.context) != nullptr) why_not = "cuDSS serves one rank only";
  else if (const std::string& error = Cudss::loaded().error; !error.empty())
    why_not = "cuDSS cannot be loaded: " + error;
  else return std::make_unique<CudssFactors>(pattern.context, ordering);
  return nullptr;
}

#else

std::unique_ptr<SparseFactors> make_cudss_factors(const SplitCsr& /*pattern*/, Ordering /*ordering*/,
                                                  std::string& why_not) {
  why_not = "lafem was built without cuDSS";
  return nullptr;
}

#endif

}  // namespace lafem::detail
