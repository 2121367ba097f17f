#include <lafem/c_api/handles.hpp>
#include <lafem/global/comm.hpp>

using namespace lafem;
using namespace lafem::detail::c;

int lafem_context_create_mpi(lafem_context** context, int fortran_communicator, int backend) {
  return create(context, [&] {
    return Comm::from_fortran(fortran_communicator, choice("backend", backend, Backend::cuda)).context();
  });
}

int lafem_context_ranks(int* rank, int* count, const lafem_context* context) {
  return guarded([&] {
    std::tie(need(rank), need(count)) =
        std::pair(detail::own_rank(held(context)), detail::rank_count(held(context)));
  });
}

int lafem_context_local(lafem_context** local, const lafem_context* context) {
  return create(local, [&] { return held(context).local(); });
}

int lafem_global_csr_create(lafem_global_csr** a, const lafem_context* context, int format, int64_t own_rows,
                            const int64_t* row_offsets, const int64_t* column_indices, const void* values,
                            int base) {
  return lafem_global_csr_create_rectangular(a, context, format, own_rows, own_rows, row_offsets,
                                             column_indices, values, base);
}

int lafem_global_csr_create_rectangular(lafem_global_csr** a, const lafem_context* context, int format,
                                        int64_t own_rows, int64_t own_columns, const int64_t* row_offsets,
                                        const int64_t* column_indices, const void* values, int base) {
  return create(a, [&] {
    return detail::together(held(context), [&] {
      const Partition rows(held(context), own_rows);
      const Partition columns(held(context), own_columns);
      const RowIndices given(own_rows, columns.global_size(), row_offsets, column_indices, base);
      return make_in<lafem_global_csr>(format, [&]<class T>(T) {
        return GlobalMatrix<T>::from_arrays(rows, columns, given.offsets, given.columns,
                                            given.values<T>(values));
      });
    });
  });
}

void lafem_global_csr_destroy(lafem_global_csr* a) { delete a; }

int lafem_global_csr_set_entries(lafem_global_csr* a, const int64_t* row_offsets,
                                 const int64_t* column_indices, const void* values, int base) {
  return with(a, [&]<class T>(GlobalMatrix<T>& self, T) {
    detail::together(self.context(), [&] {
      const RowIndices given(self.rows(), self.column_partition().global_size(), row_offsets, column_indices,
                             base);
      self.set_values(given.offsets, given.columns, given.values<T>(values));
    });
  });
}

int lafem_global_csr_apply(lafem_vector* y, const lafem_global_csr* a, const lafem_vector* x,
                           lafem_number alpha, lafem_number beta) {
  return with_all_ranks(a, [&]<class T>(auto& self, T) {
    self.apply(as<T>(y), as<T>(x), number_for<T>(alpha), number_for<T>(beta));
  });
}
