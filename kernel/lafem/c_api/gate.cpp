#include <lafem/c_api/handles.hpp>

using namespace lafem;
using namespace lafem::detail::c;

namespace {

/// Calls body(x, T{}) for a vector whose entries stand alone.
template <class Handle, class Body>
int with_plain_entries(Handle* x, const Body& body) {
  return with(x, [&]<class T>(auto& self, T tag) {
    if constexpr (detail::Entry<T>) body(self, tag);
    else detail::fail("a gate takes no vectors of {}", detail::name_of(detail::format_of<T>));
  });
}

}  // namespace

int lafem_gate_create(lafem_gate** gate, const lafem_context* context, const int64_t* ids, int64_t nodes,
                      int block_size) {
  return create(gate, [&] {
    return detail::together(held(context),
                            [&] { return Gate(held(context), span_of(ids, nodes), block_size); });
  });
}

void lafem_gate_destroy(lafem_gate* gate) { delete gate; }

int lafem_gate_sizes(int64_t* local, int64_t* own, const lafem_gate* gate) {
  return guarded([&] {
    std::tie(need(local), need(own)) = std::pair(held(gate).size(), held(gate).partition().size());
  });
}

int lafem_gate_sync_0(lafem_vector* x, const lafem_gate* gate) {
  return with_plain_entries(x, [&]<class T>(auto& self, T) { held(gate).sync_0(self); });
}

int lafem_gate_sync_1(lafem_vector* x, const lafem_gate* gate) {
  return with_plain_entries(x, [&]<class T>(auto& self, T) { held(gate).sync_1(self); });
}

int lafem_gate_dot(lafem_number* result, const lafem_vector* y, const lafem_vector* x,
                   const lafem_gate* gate) {
  return with_plain_entries(y, [&]<class T>(auto& self, T) {
    lafem_number& place = need(result);
    place = number_from(held(gate).dot(self, as<T>(x)));
  });
}

int lafem_gate_to_distributed(lafem_vector* distributed, const lafem_vector* local, const lafem_gate* gate) {
  return with_plain_entries(distributed,
                            [&]<class T>(auto& self, T) { self.copy(held(gate).distributed(as<T>(local))); });
}

int lafem_gate_to_local(lafem_vector* local, const lafem_vector* distributed, const lafem_gate* gate) {
  return with_plain_entries(local,
                            [&]<class T>(auto& self, T) { self.copy(held(gate).local(as<T>(distributed))); });
}

int lafem_gate_matrix(lafem_global_csr** a, const lafem_csr* local, const lafem_gate* gate) {
  return create_from(a, local, [&]<class T>(auto& self, T) { return held(gate).distributed<T>(self); });
}
