#include <lafem/arch/sparse/csr_storage.hpp>
#include <lafem/c_api/handles.hpp>
#include <lafem/io/matrix_market.hpp>

#include <vector>

using namespace lafem;
using namespace lafem::detail::c;

int lafem_csr_create(lafem_csr** a, const lafem_context* context, int format, int64_t rows, int64_t columns,
                     const int64_t* row_offsets, const int32_t* column_indices, const void* values,
                     int base) {
  return create(a, [&] {
    detail::check_sparse_shape("lafem_csr_create", rows, columns);
    const std::vector<Index> offsets = from_base(row_offsets, rows + 1, base);
    if (offsets.front() != 0 || offsets.back() < 0)
      detail::fail("the row offsets run from {} to {}, and indices count from {}", row_offsets[0],
                   row_offsets[rows], base);
    const std::vector<Index> indices = from_base(column_indices, offsets.back(), base);
    return make_in<lafem_csr>(format, [&]<class T>(T) {
      const auto entries = DenseVector<T>::view(Context(Backend::generic),
                                                static_cast<T*>(const_cast<void*>(values)), offsets.back());
      return SparseMatrixCSR<T>::from_arrays(held(context), rows, columns, offsets, indices, entries.span());
    });
  });
}

int lafem_csr_read(lafem_csr** a, const lafem_context* context, int format, const char* path) {
  return create(a, [&] {
    return make_in<lafem_csr>(format, [&]<class T>(T) {
      return read_matrix_market<SparseMatrixCSR<T>>(held(context), &need(path));
    });
  });
}

void lafem_csr_destroy(lafem_csr* a) { delete a; }

int lafem_csr_shape(int64_t* rows, int64_t* columns, int64_t* nonzeros, const lafem_csr* a) {
  return with(a, [&]<class T>(auto& self, T) {
    std::tie(need(rows), need(columns), need(nonzeros)) =
        std::tuple(self.rows(), self.columns(), self.nonzeros());
  });
}

int lafem_csr_set_values(lafem_csr* a, const void* values) {
  return with(a, [&]<class T>(auto& self, T) {
    self.values().copy(DenseVector<T>::view(Context(Backend::generic),
                                            static_cast<T*>(const_cast<void*>(values)), self.nonzeros()));
  });
}

int lafem_csr_apply(lafem_vector* y, const lafem_csr* a, const lafem_vector* x, lafem_number alpha,
                    lafem_number beta) {
  return with(a, [&]<class T>(auto& self, T) {
    self.apply(as<T>(y), as<T>(x), number_for<T>(alpha), number_for<T>(beta));
  });
}
