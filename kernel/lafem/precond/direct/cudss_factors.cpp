// The factors by NVIDIA's cuDSS, on the Context's stream. The library is loaded when it is first needed.
#include <lafem/arch/axpy.hpp>
#include <lafem/precond/direct/sparse_factors.hpp>
#include <lafem/util/config.hpp>

#if LAFEM_HAS_CUDSS
#include <lafem/arch/copy.hpp>
#include <lafem/arch/fill_random.hpp>
#include <lafem/container/sparse/unfused_operator.hpp>
#include <lafem/global/split_operator.hpp>
#include <lafem/precond/direct/host_rows.hpp>
#include <lafem/runtime/cuda_device.hpp>
#include <lafem/solver/measure.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/shared_library.hpp>

#include <cublas_v2.h>
#include <cudss.h>

#include <cmath>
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

  Cudss() {
    SharedLibrary::search(fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR),
                          LAFEM_TOOLKIT_FOLDER);  // which cuDSS needs
    SharedLibrary library =
        SharedLibrary::search(fmt::format("libcudss.so.{}", CUDSS_VERSION_MAJOR), LAFEM_CUDSS_FOLDER);
    library.find(create, "cudssCreate");
    library.find(destroy, "cudssDestroy");
    library.find(set_stream, "cudssSetStream");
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
  }

  std::string error;
  decltype(&cudssCreate) create;
  decltype(&cudssDestroy) destroy;
  decltype(&cudssSetStream) set_stream;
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

/// cuDSS schedules its work by a complete binary tree of separators. It has 10 levels by default; with
/// 470,000 rows, 12 were 5% quicker on an H100.
int tree_levels(Index rows) { return rows < 400000 ? 10 : 12; }

class CudssFactors final : public SparseFactors {
 public:
  /// cuDSS's own nested dissection would take about three times as long as ours.
  CudssFactors(const SplitCsr& pattern, Ordering ordering) : context_(pattern.context) {
    if (ordering == Ordering::minimum_degree) return;
    const ordering::Dissection dissection = dissect_on_first(pattern, true);
    rough_flops_ = dissection.flops();
    tree_ = ordering::by_levels(dissection, tree_levels(pattern.own.rows));
  }

  ~CudssFactors() override {
    const CudaDevice::Access access(device());
    stop();
  }

  double rough_flops() const override { return rough_flops_; }

  DirectCost analyse(const SplitCsr& a, const FactorKind& kind) override {
    const CudaDevice::Access access(device());
    stop();
    start(access.stream());
    a_ = a.own;
    const auto [type, name] = matrix_type_of(kind);
    cudssMatrix_t matrix = nullptr;
    check_cudss(
        api_.create_csr(&matrix, a_.rows, a_.rows, a_.nonzeros, a_.offsets.data(), nullptr, a_.indices.data(),
                        a_.values.data(), a_.wide_offsets ? CUDA_R_64I : CUDA_R_32I, CUDA_R_32I,
                        data_type_of(a_.format), type,
                        type == CUDSS_MTYPE_GENERAL ? CUDSS_MVIEW_FULL : CUDSS_MVIEW_LOWER, CUDSS_BASE_ZERO),
        "the analysis");
    matrix_.reset(matrix);

    if (tree_) {
      configure(CUDSS_CONFIG_ND_NLEVELS, tree_levels(a_.rows));
      give(CUDSS_DATA_USER_PERM, tree_->order);
      give(CUDSS_DATA_USER_ND_PARTITION_TREE, tree_->sizes);
    } else {
      configure(CUDSS_CONFIG_REORDERING_ALG, CUDSS_REORDERING_ALG_AMD);
    }
    execute(CUDSS_PHASE_ANALYSIS, "the analysis");
    constexpr int peak_device_bytes = 1;  // its place among the estimates
    peak_bytes_ = fetch<std::int64_t>(CUDSS_DATA_MEMORY_ESTIMATES).at(peak_device_bytes);
    return {.library = "cuDSS",
            .factorization = name,
            .ordering = tree_ ? Ordering::nested_dissection : Ordering::minimum_degree,
            .flops = double(fetch<std::int64_t>(CUDSS_DATA_FLOPS).at(0)),
            .factor_entries = fetch<std::int64_t>(CUDSS_DATA_LU_NNZ).at(0),
            .bytes = peak_bytes_};
  }

  Index available_bytes() const override { return device().available_memory() + held_bytes_; }
  const char* memory_name() const override { return "GPU memory"; }

  Pivots factor(const SplitCsr& a, double null_pivot) override {
    const CudaDevice::Access access(device());
    a_.values = a.own.values;
    check_cudss(api_.set_values(matrix_.get(), a_.values.data()), "the factorisation");
    give(CUDSS_DATA_INFO, std::vector{0});
    refinement_steps_ = 0;
    product_ = std::make_unique<SplitOperator>(a);
    execute(CUDSS_PHASE_FACTORIZATION, "the factorisation");
    held_bytes_ = peak_bytes_;
    device().synchronize();
    if (fetch<int>(CUDSS_DATA_INFO).at(0) != 0) return {.broke_down = true};
    return null_pivot > 0 ? judge_by_probe(null_pivot) : Pivots{};
  }

  /// In its deterministic mode, cuDSS takes one right-hand side at a time, and does not refine.
  void solve(const ColumnsView& x, bool transposed) override {
    const CudaDevice::Access access(device());
    const Scratch::Loan room = scratch_.borrow(x.size, x.format, 3);
    const VectorView b = room[0];
    const VectorView residual = room[1];
    const VectorView correction = room[2];
    for (int j = 0; j < x.count; ++j) {
      arch::copy(context_, b, x[j]);
      substitute(x[j], b, transposed);
      for (int step = 0; step < refinement_steps_; ++step) {
        const Product defect = Product::residual(residual, x[j], b);
        if (transposed) product_->multiply_transposed(context_, defect, false);
        else product_->multiply(context_, defect);
        substitute(correction, residual, transposed);
        arch::axpy(context_, x[j], correction, Factor::of(1));
      }
    }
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

  /// Each analysis gets a handle of its own, since cuDSS does not promise that one serves several types of
  /// entries.
  void start(cudaStream_t stream) {
    cudssHandle_t handle = nullptr;
    check_cudss(api_.create(&handle), "its start");
    handle_.reset(handle);
    check_cudss(api_.set_stream(handle, stream), "its start");
    cudssConfig_t config = nullptr;
    check_cudss(api_.config_create(&config), "its start");
    config_.reset(config);
    cudssData_t data = nullptr;
    check_cudss(api_.data_create(handle, &data), "its start");
    data_ = {data, {handle}};
    configure(CUDSS_CONFIG_DETERMINISTIC_MODE, 1);
    configure(CUDSS_CONFIG_MATCHING_ALG, CUDSS_MATCHING_ALG_NONE);  // the analysis is to outlive the values
  }

  void stop() {
    matrix_ = nullptr;
    data_ = nullptr;
    config_ = nullptr;
    handle_ = nullptr;
    held_bytes_ = 0;
  }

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

  void substitute(const VectorView& x, const VectorView& b, bool transposed = false) const {
    const auto column = [&](const VectorView& v) {
      cudssMatrix_t dense = nullptr;
      check_cudss(api_.create_dense(&dense, v.size, 1, v.size, v.data, data_type_of(v.format),
                                    CUDSS_LAYOUT_COL_MAJOR),
                  "a solve");
      return Matrix(dense);
    };
    configure(CUDSS_CONFIG_SOLVE_MODE, transposed ? CUDSS_SOLVE_MODE_TRANSPOSE : CUDSS_SOLVE_MODE_NORMAL);
    execute(CUDSS_PHASE_SOLVE, "a solve", column(x).get(), column(b).get());
  }

  /// cuDSS looks for pivots only within small blocks, and replaces a tiny one without saying where. So the
  /// factors are judged by their x for a random b. If pivots were replaced, each later solve gets as many
  /// steps of refinement as make up for that.
  Pivots judge_by_probe(double null_pivot) {
    constexpr double least_gain = 10;  // of a step, which makes 13 steps at most
    const WorkVector b(context_, a_.rows, a_.format);
    const WorkVector x(context_, a_.rows, a_.format);
    const WorkVector residual(context_, a_.rows, a_.format);
    arch::fill_random(context_, b, 1);
    substitute(x, b);
    product_->multiply(context_, Product::residual(residual, x, b));
    const double gain = norm_of(context_, b) / norm_of(context_, residual);
    if (const Index row = dependent_row(x, b, 2 * larger(null_pivot, replaced_pivot)); row >= 0)
      return {.null = {row}};
    if (!(gain >= least_gain)) return {.broke_down = true};
    if (fetch<int>(CUDSS_DATA_NPIVOTS).at(0) > 0)
      refinement_steps_ = static_cast<int>(std::log(1 / replaced_pivot) / std::log(gain));
    return {};
  }

  /// Inverse iteration, from a solution x. If it ends with |A x| <= bound |x|, then x is a null vector, and
  /// its largest entry names a row that depends on others; else it returns -1. The second step is for a
  /// right-hand side that happens to hold little of the null vector.
  Index dependent_row(const VectorView& x, const VectorView& room, double bound) {
    constexpr double least_share = 1e-5;  // a random vector has less of it once in 100,000 times
    const auto shrinks_to = [&](double factor) {
      product_->multiply(context_, {room, x});
      const double norm = norm_of(context_, x);
      return is_finite(norm) && norm_of(context_, room) <= factor * norm;
    };
    if (!shrinks_to(bound / least_share)) return -1;
    arch::copy(context_, room, x);
    substitute(x, room);
    if (!shrinks_to(bound)) return -1;
    return static_cast<Index>(
        device().wait_for([&](Cell* result) { arch::max_abs(context_, result, x); }).im);
  }

  static constexpr double replaced_pivot = 1e-13;  // cuDSS's, in double precision

  const Cudss& api_ = Cudss::loaded();
  Context context_;
  std::optional<ordering::Levels> tree_;  // none for cuDSS's minimum degree
  double rough_flops_ = 0;
  std::unique_ptr<cudssContext, Destroy> handle_;
  std::unique_ptr<cudssConfig, Destroy> config_;
  std::unique_ptr<cudssData, Destroy> data_;
  Matrix matrix_;
  CsrStorage a_{context_, Format::float64};  // whose arrays cuDSS reads
  std::unique_ptr<SplitOperator> product_;   // by the same matrix
  int refinement_steps_ = 0;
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
  else return std::make_unique<CudssFactors>(pattern, ordering);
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
