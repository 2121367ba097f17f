#include <lafem/arch/sparse/csr_storage.hpp>
#include <lafem/c_api/handles.hpp>
#include <lafem/container/sparse/sparse_algebra.hpp>
#include <lafem/io/matrix_file.hpp>

using namespace lafem;
using namespace lafem::detail::c;

int lafem_csr_create(lafem_csr** a, const lafem_context* context, int format, int64_t rows, int64_t columns,
                     const int64_t* row_offsets, const int32_t* column_indices, const void* values,
                     int base) {
  return create(a, [&] {
    detail::check_sparse_shape("lafem_csr_create", rows, columns);
    const RowIndices given(rows, columns, row_offsets, column_indices, base);
    return make_in<lafem_csr>(format, [&]<class T>(T) {
      return SparseMatrixCSR<T>::from_arrays(held(context), rows, columns, given.offsets, given.columns,
                                             given.values<T>(values));
    });
  });
}

int lafem_csr_view(lafem_csr** a, const lafem_context* context, int format, int64_t rows, int64_t columns,
                   const void* row_offsets, int offset_bytes, const int32_t* column_indices, void* values) {
  return create(a, [&] {
    detail::check_sparse_shape("lafem_csr_view", rows, columns);
    if (offset_bytes != 4 && offset_bytes != 8)
      detail::fail("a row offset has 4 or 8 bytes, not {}", offset_bytes);
    const IndexSpan offsets = offset_bytes == 4
                                  ? IndexSpan(static_cast<const int32_t*>(row_offsets), rows + 1)
                                  : IndexSpan(static_cast<const int64_t*>(row_offsets), rows + 1);
    return make_in<lafem_csr>(format, [&]<class T>(T) {
      return SparseMatrixCSR<T>::view(held(context), rows, columns, offsets, column_indices,
                                      static_cast<T*>(values));
    });
  });
}

int lafem_csr_read(lafem_csr** a, const lafem_context* context, int format, const char* path) {
  return create(a, [&] {
    return make_in<lafem_csr>(format, [&]<class T>(T) {
      return MatrixReader(&need(path), FileContent::sparse_matrix).sparse_matrix<T>(held(context));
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

int lafem_csr_set_entries(lafem_csr* a, const int64_t* row_offsets, const int32_t* column_indices,
                          const void* values, int base) {
  return with(a, [&]<class T>(auto& self, T) {
    const RowIndices given(self.rows(), self.columns(), row_offsets, column_indices, base);
    assign(self, SparseMatrixCSR<T>::from_arrays(self.context(), self.rows(), self.columns(), given.offsets,
                                                 given.columns, given.values<T>(values)));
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
