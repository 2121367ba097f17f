#include <lafem/c_api/handles.hpp>

using namespace lafem;
using namespace lafem::detail::c;

namespace {

detail::AnyMatrix any(const lafem_matrix* a) {
  return std::visit([](const auto& typed) { return detail::AnyMatrix(typed); }, held(a));
}

/// The caller's array on the host, in the shape of a.
template <class T>
DenseMatrix<T> on_host(const DenseMatrix<T>& a, const void* entries, Index ld) {
  return DenseMatrix<T>::view(Context(Backend::generic), static_cast<T*>(const_cast<void*>(entries)),
                              a.rows(), a.columns(), ld);
}

Op op_for(int op) { return choice("op", op, Op::conjugate); }

detail::TriangleModes modes_for(int side, int uplo, int op, int diag) {
  return {choice("side", side, Side::right), choice("uplo", uplo, Uplo::upper), op_for(op),
          choice("diag", diag, Diag::unit)};
}

}  // namespace

int lafem_matrix_create(lafem_matrix** a, const lafem_context* context, int format, int64_t rows,
                        int64_t columns) {
  return create(a, [&] {
    return make_in<lafem_matrix>(format,
                                 [&]<class T>(T) { return DenseMatrix<T>(held(context), rows, columns); });
  });
}

int lafem_matrix_view(lafem_matrix** a, const lafem_context* context, int format, void* entries, int64_t rows,
                      int64_t columns, int64_t ld) {
  return create(a, [&] {
    return make_in<lafem_matrix>(format, [&]<class T>(T) {
      return DenseMatrix<T>::view(held(context), static_cast<T*>(entries), rows, columns, ld);
    });
  });
}

int lafem_matrix_column(lafem_vector** x, lafem_matrix* a, int64_t j) {
  return create_from(x, a, [&]<class T>(auto& self, T) { return self.column(j); });
}

void lafem_matrix_destroy(lafem_matrix* a) { delete a; }

int lafem_matrix_upload(lafem_matrix* a, const void* entries, int64_t ld) {
  return with(a, [&]<class T>(auto& self, T) { self.copy(on_host(self, entries, ld)); });
}

int lafem_matrix_download(void* entries, int64_t ld, const lafem_matrix* a) {
  return with(a, [&]<class T>(auto& self, T) { on_host(self, entries, ld).copy(self); });
}

int lafem_gemm(lafem_matrix* c, const lafem_matrix* a, const lafem_matrix* b, int op_a, int op_b,
               lafem_number alpha, lafem_number beta) {
  return with(c, [&]<class T>(auto& self, T) {
    detail::gemm(self, any(a), op_for(op_a), any(b), op_for(op_b), number_for<T>(alpha), number_for<T>(beta),
                 {});
  });
}

int lafem_trmm(lafem_matrix* c, const lafem_matrix* t, const lafem_matrix* b, int side, int uplo, int op,
               int diag, lafem_number alpha) {
  return with(c, [&]<class T>(auto& self, T) {
    detail::trmm(self, any(t), any(b), modes_for(side, uplo, op, diag), number_for<T>(alpha), {});
  });
}

int lafem_trsm(lafem_matrix* c, const lafem_matrix* t, const lafem_matrix* b, int side, int uplo, int op,
               int diag, lafem_number alpha) {
  return with(c, [&]<class T>(auto& self, T) {
    detail::trsm(self, any(t), any(b), modes_for(side, uplo, op, diag), number_for<T>(alpha), {});
  });
}
