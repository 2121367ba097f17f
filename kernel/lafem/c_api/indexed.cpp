#include <lafem/c_api/handles.hpp>

using namespace lafem;
using namespace lafem::detail::c;

int lafem_index_map_create(lafem_index_map** map, const lafem_context* context, const int64_t* indices,
                           int64_t count, int64_t extent, int base) {
  return create(map,
                [&] { return IndexMap(held(context), from_base(indices, count, base, extent), extent); });
}

void lafem_index_map_destroy(lafem_index_map* map) { delete map; }

int lafem_gather(lafem_vector* y, const lafem_vector* x, const lafem_index_map* map) {
  return with(y, [&]<class T>(auto& self, T) { self.gather(as<T>(x), held(map)); });
}

int lafem_scatter_add(lafem_vector* y, const lafem_vector* x, const lafem_index_map* map, lafem_number a) {
  return with(y, [&]<class T>(auto& self, T) { self.scatter_add(as<T>(x), held(map), number_for<T>(a)); });
}
