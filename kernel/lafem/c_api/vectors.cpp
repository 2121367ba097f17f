#include <lafem/c_api/handles.hpp>

using namespace lafem;
using namespace lafem::detail::c;

namespace {

detail::AnyVector any(const lafem_vector* x) {
  return std::visit([](const auto& typed) { return detail::AnyVector(typed); }, held(x));
}

/// The caller's array on the host, with as many entries as x.
template <class T>
auto on_host(const DenseVector<T>& x, const void* entries) {
  using Plain = typename DenseVector<T>::value_type;
  return DenseVector<Plain>::view(Context(Backend::generic), static_cast<Plain*>(const_cast<void*>(entries)),
                                  x.size());
}

/// Stores what a call returns, once the places are known to exist.
template <class Call>
void store(double* value, int64_t* index, const Call& call) {
  auto places = std::tie(need(value), need(index));
  const Extremum found = call();
  places = std::tie(found.value, found.index);
}

template <class Call>
void store(lafem_number* dot, double* norm2sqr, const Call& call) {
  auto places = std::tie(need(dot), need(norm2sqr));
  const auto sums = call();
  places = std::tuple(number_from(sums.dot), sums.norm2sqr);
}

template <class Result, class Call>
void store(Result* result, const Call& call) {
  Result& place = need(result);
  if constexpr (std::is_same_v<Result, double>) place = call();
  else place = number_from(call());
}

}  // namespace

int lafem_vector_create(lafem_vector** x, const lafem_context* context, int format, int64_t size) {
  return create(x, [&] {
    return make_in<lafem_vector>(format, [&]<class T>(T) { return DenseVector<T>(held(context), size); });
  });
}

int lafem_vector_view(lafem_vector** x, const lafem_context* context, int format, void* entries,
                      int64_t size) {
  return create(x, [&] {
    return make_in<lafem_vector>(format, [&]<class T>(T) -> DenseVector<T> {
      if constexpr (detail::Entry<T>)
        return DenseVector<T>::view(held(context), static_cast<T*>(entries), size);
      else detail::fail("a Fixed16 vector cannot be a view of the caller's memory");
    });
  });
}

int lafem_vector_range(lafem_vector** part, lafem_vector* x, int64_t first, int64_t count) {
  return create(part, [&] {
    return std::visit([&](auto& whole) { return decltype(x->held)(whole.range(first, count)); }, held(x));
  });
}

void lafem_vector_destroy(lafem_vector* x) { delete x; }

int lafem_vector_size(int64_t* size, const lafem_vector* x) {
  return with(x, [&]<class T>(auto& self, T) { need(size) = self.size(); });
}

int lafem_vector_data(void** entries, const lafem_vector* x) {
  return with(x, [&]<class T>(auto& self, T) {
    if constexpr (detail::Entry<T>) need(entries) = const_cast<T*>(self.data());
    else detail::fail("the entries of a Fixed16 vector have no address of their own");
  });
}

int lafem_vector_upload(lafem_vector* x, const void* entries) {
  return with(x, [&]<class T>(auto& self, T) { self.copy(on_host(self, entries)); });
}

int lafem_vector_download(void* entries, const lafem_vector* x) {
  return with(x, [&]<class T>(auto& self, T) { on_host(self, entries).copy(self); });
}

int lafem_copy(lafem_vector* y, const lafem_vector* x) {
  return guarded([&] { detail::copy_vector(any(y), any(x)); });
}

int lafem_scale(lafem_vector* y, const lafem_vector* x, lafem_number a) {
  return with(y, [&]<class T>(auto& self, T) { detail::scale(self, any(x), number_for<T>(a)); });
}

int lafem_axpy(lafem_vector* y, const lafem_vector* x, lafem_number a) {
  return with(y, [&]<class T>(auto& self, T) { detail::axpy(self, any(x), number_for<T>(a)); });
}

int lafem_axpby(lafem_vector* y, const lafem_vector* x, lafem_number a, lafem_number b) {
  return with(
      y, [&]<class T>(auto& self, T) { detail::axpby(self, any(x), number_for<T>(a), number_for<T>(b)); });
}

int lafem_axpy_then_axpby(lafem_vector* y, lafem_vector* x, const lafem_vector* z, lafem_number a,
                          lafem_number b, lafem_number c) {
  return with(y, [&]<class T>(auto& self, T) {
    detail::axpy_then_axpby(self, any(x), any(z), number_for<T>(a), number_for<T>(b), number_for<T>(c));
  });
}

int lafem_dot(lafem_number* result, const lafem_vector* y, const lafem_vector* x) {
  return guarded([&] {
    store(result, [&] { return detail::from_cell<std::complex<double>>(detail::dot(any(y), any(x))); });
  });
}

int lafem_fill(lafem_vector* y, lafem_number a) {
  return with(y, [&]<class T>(auto& self, T) { self.fill(number_for<T>(a)); });
}

int lafem_fill_random(lafem_vector* y, uint64_t seed) {
  return with(y, [&]<class T>(auto& self, T) { self.fill_random(seed); });
}

int lafem_axpbypcz(lafem_vector* z, const lafem_vector* x, const lafem_vector* y, lafem_number a,
                   lafem_number b, lafem_number c) {
  return with(z, [&]<class T>(auto& self, T) {
    self.axpbypcz(as<T>(x), as<T>(y), number_for<T>(a), number_for<T>(b), number_for<T>(c));
  });
}

int lafem_two_axpys_then_axpy(lafem_vector* z, const lafem_vector* x, lafem_vector* y, const lafem_vector* w,
                              lafem_number a, lafem_number b) {
  return with(z, [&]<class T>(auto& self, T) {
    self.two_axpys_then_axpy(as<T>(x), as<T>(y), as<T>(w), number_for<T>(a), number_for<T>(b));
  });
}

int lafem_component_product(lafem_vector* z, const lafem_vector* x, const lafem_vector* y) {
  return with(z, [&]<class T>(auto& self, T) { self.component_product(as<T>(x), as<T>(y)); });
}

int lafem_component_inverse(lafem_vector* y, const lafem_vector* x, lafem_number a) {
  return with(y, [&]<class T>(auto& self, T) { self.component_inverse(as<T>(x), number_for<T>(a)); });
}

int lafem_sum(lafem_number* result, const lafem_vector* x) {
  return with(x, [&]<class T>(auto& self, T) { store(result, [&] { return self.sum(); }); });
}

int lafem_norm1(double* result, const lafem_vector* x) {
  return with(x, [&]<class T>(auto& self, T) { store(result, [&] { return self.norm1(); }); });
}

int lafem_norm2(double* result, const lafem_vector* x) {
  return with(x, [&]<class T>(auto& self, T) { store(result, [&] { return self.norm2(); }); });
}

int lafem_norm2sqr(double* result, const lafem_vector* x) {
  return with(x, [&]<class T>(auto& self, T) { store(result, [&] { return self.norm2sqr(); }); });
}

int lafem_max_abs(double* value, int64_t* index, const lafem_vector* x) {
  return with(x, [&]<class T>(auto& self, T) { store(value, index, [&] { return self.max_abs(); }); });
}

int lafem_min(double* value, int64_t* index, const lafem_vector* x) {
  return with(x, [&]<class T>(auto& self, T) {
    if constexpr (detail::ComplexEntry<T>) detail::fail("min: complex entries have no order");
    else store(value, index, [&] { return self.min(); });
  });
}

int lafem_max(double* value, int64_t* index, const lafem_vector* x) {
  return with(x, [&]<class T>(auto& self, T) {
    if constexpr (detail::ComplexEntry<T>) detail::fail("max: complex entries have no order");
    else store(value, index, [&] { return self.max(); });
  });
}

int lafem_triple_dot(lafem_number* result, const lafem_vector* d, const lafem_vector* x,
                     const lafem_vector* y) {
  return with(
      d, [&]<class T>(auto& self, T) { store(result, [&] { return self.triple_dot(as<T>(x), as<T>(y)); }); });
}

int lafem_dot_with_own_norm2sqr(lafem_number* dot, double* norm2sqr, const lafem_vector* y,
                                const lafem_vector* x) {
  return with(y, [&]<class T>(auto& self, T) {
    store(dot, norm2sqr, [&] { return self.dot_with_own_norm2sqr(as<T>(x)); });
  });
}

int lafem_axpby_norm2sqr(double* result, lafem_vector* y, const lafem_vector* x, lafem_number a,
                         lafem_number b) {
  return with(y, [&]<class T>(auto& self, T) {
    store(result, [&] { return self.axpby_norm2sqr(as<T>(x), number_for<T>(a), number_for<T>(b)); });
  });
}

int lafem_axpby_dot(lafem_number* result, lafem_vector* y, const lafem_vector* x, const lafem_vector* z,
                    lafem_number a, lafem_number b) {
  return with(y, [&]<class T>(auto& self, T) {
    store(result, [&] { return self.axpby_dot(as<T>(x), as<T>(z), number_for<T>(a), number_for<T>(b)); });
  });
}

int lafem_two_axpys_then_axpy_dot(lafem_number* dot, double* norm2sqr, lafem_vector* z, const lafem_vector* x,
                                  lafem_vector* y, const lafem_vector* w, const lafem_vector* u,
                                  lafem_number a, lafem_number b) {
  return with(z, [&]<class T>(auto& self, T) {
    store(dot, norm2sqr, [&] {
      return self.two_axpys_then_axpy_dot(as<T>(x), as<T>(y), as<T>(w), as<T>(u), number_for<T>(a),
                                          number_for<T>(b));
    });
  });
}
