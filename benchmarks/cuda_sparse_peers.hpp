// Products by cuSPARSE, with its analysis done ahead.
#pragma once

#include "cuda_peers.hpp"

#include <cusparse.h>

#include <vector>

namespace lafem::bench {

class PeerProduct {
 public:
  using Vector = DenseVector<double>;

  PeerProduct(const SparseMatrixCSR<double>& a, Vector& y, Vector& x,
              cusparseSpMVAlg_t algorithm = CUSPARSE_SPMV_CSR_ALG1)
      : PeerProduct(y, x, algorithm) {
    must(cusparseCreateConstCsr(&a_, a.rows(), a.columns(), a.nonzeros(), a.row_offsets().data(),
                                a.column_indices(), a.values().data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    prepare();
  }

  PeerProduct(const SparseMatrixBCSR<double>& a, Vector& y, Vector& x)
      : PeerProduct(y, x, CUSPARSE_SPMV_ALG_DEFAULT) {
    const int side = a.block_size();
    must(cusparseCreateConstBsr(&a_, a.rows() / side, a.columns() / side, a.block_count(), side, side,
                                a.row_offsets().data(), a.column_indices(), a.values().data(),
                                CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F,
                                CUSPARSE_ORDER_ROW));
    prepare();
  }

  /// In cuSPARSE's own sliced ELL, from a matrix on the host.
  struct Sliced {};
  PeerProduct(Sliced /*tag*/, const SparseMatrixCSR<double>& a, Vector& y, Vector& x)
      : PeerProduct(y, x, CUSPARSE_SPMV_SELL_ALG1) {
    constexpr Index height = 32;
    const IndexSpan offsets = a.row_offsets();
    const double* const given = a.values().data();
    std::vector<int> starts{0};
    std::vector<int> columns;
    std::vector<double> values;
    for (Index first = 0; first < a.rows(); first += height) {
      for (Index row = first; row < std::min(a.rows(), first + height); ++row) {
        const Index length = offsets[row + 1] - offsets[row];
        columns.resize(std::max(std::ssize(columns), starts.back() + length * height), -1);
        values.resize(columns.size());
        for (Index k = 0, place = starts.back() + row - first; k < length; ++k, place += height) {
          columns[place] = a.column_indices()[offsets[row] + k];
          values[place] = given[offsets[row] + k];
        }
      }
      starts.push_back(static_cast<int>(columns.size()));
    }
    must(cusparseCreateConstSlicedEll(&a_, a.rows(), a.columns(), a.nonzeros(), starts.back(), height,
                                      upload(starts), upload(columns), upload(values), CUSPARSE_INDEX_32I,
                                      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    prepare();
  }

  PeerProduct(const PeerProduct&) = delete;
  PeerProduct& operator=(const PeerProduct&) = delete;
  ~PeerProduct() {
    cusparseDestroyDnVec(y_);
    cusparseDestroyDnVec(x_);
    cusparseDestroySpMat(a_);
    cusparseDestroy(handle_);
  }

  void operator()() { call(cusparseSpMV, arrays_.back().data()); }

 private:
  PeerProduct(Vector& y, Vector& x, cusparseSpMVAlg_t algorithm)
      : context_(x.context()), algorithm_(algorithm) {
    must(cusparseCreate(&handle_));
    must(cusparseSetStream(handle_, context_.stream()));
    must(cusparseCreateDnVec(&x_, x.size(), x.data(), CUDA_R_64F));
    must(cusparseCreateDnVec(&y_, y.size(), y.data(), CUDA_R_64F));
  }

  template <class Item>
  const void* upload(const std::vector<Item>& items) {
    void* const place = arrays_.emplace_back(context_, Index(items.size() * sizeof(Item) / 8 + 1)).data();
    must(cudaMemcpy(place, items.data(), items.size() * sizeof(Item), cudaMemcpyHostToDevice));
    return place;
  }

  void prepare() {
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    call(cusparseSpMV_preprocess, arrays_.emplace_back(context_, Index(bytes / 8 + 1)).data());
  }

  template <class Function, class Last>
  void call(Function function, Last last) {
    const double one = 1;
    const double zero = 0;
    must(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a_, x_, &zero, y_, CUDA_R_64F, algorithm_,
                  last));
  }

  Context context_;
  cusparseSpMVAlg_t algorithm_;
  cusparseHandle_t handle_{};
  cusparseConstSpMatDescr_t a_{};
  cusparseDnVecDescr_t x_{};
  cusparseDnVecDescr_t y_{};
  std::vector<Vector> arrays_;  // the last is the workspace
};

}  // namespace lafem::bench
