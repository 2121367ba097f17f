#include <lafem/c_api/handles.hpp>
#include <lafem/driver/chosen_part.hpp>
#include <lafem/precond/combinations.hpp>

using namespace lafem;
using namespace lafem::detail::c;

namespace {

template <class T>
std::vector<LinearOperator<T>> operators_in(lafem_operator* const* handles, int count) {
  std::vector<LinearOperator<T>> all;
  for (const lafem_operator* const a : span_of(handles, count)) all.push_back(operator_in<T>(a));
  return all;
}

}  // namespace

int lafem_operator_from_csr(lafem_operator** a, const lafem_csr* matrix) {
  return create_from(a, matrix, []<class T>(auto& self, T) { return LinearOperator<T>(self); });
}

int lafem_operator_from_global_csr(lafem_operator** a, const lafem_global_csr* matrix) {
  return create_from(a, matrix, []<class T>(auto& self, T) { return LinearOperator<T>(self); });
}

int lafem_operator_from_function(lafem_operator** a, const lafem_context* context, int format, int64_t size,
                                 lafem_apply function, void* data) {
  return create(a, [&] {
    struct Plain {
      Arithmetic<LinearOperator> held;
    };
    return std::visit([](const auto& made) { return decltype(lafem_operator::held)(made); },
                      make_in<Plain>(format, [&]<class T>(T) {
                        return from_callback<T>(held(context), size, function, data);
                      }));
  });
}

int lafem_operator_sum(lafem_operator** c, const lafem_operator* a, const lafem_operator* b,
                       lafem_number alpha, lafem_number beta) {
  return create_from(c, a, [&]<class T>(const LinearOperator<T>& self, T) {
    const LinearOperator<T> first = number_for<T>(alpha) * self;
    return b != nullptr ? first + number_for<T>(beta) * operator_in<T>(b) : first;
  });
}

int lafem_operator_product(lafem_operator** c, const lafem_operator* a, const lafem_operator* b) {
  return create_from(c, a,
                     [&]<class T>(const LinearOperator<T>& self, T) { return self * operator_in<T>(b); });
}

int lafem_operator_adjoint(lafem_operator** c, const lafem_operator* a) {
  return create_from(c, a, []<class T>(const LinearOperator<T>& self, T) { return adjoint(self); });
}

int lafem_operator_blocks(lafem_operator** c, lafem_operator* const* blocks, int count) {
  return guarded([&] {
    const std::span grid = span_of(blocks, detail::entry_count("a grid of blocks", count, count));
    const auto first = std::ranges::find_if(grid, [](const lafem_operator* a) { return a != nullptr; });
    if (first == grid.end()) detail::fail("the grid has no block");
    return create_from(c, *first, [&]<class T>(auto& /*first*/, T) {
      std::vector<typename BlockOperator<T>::Block> listed;
      for (Index k = 0; k < std::ssize(grid); ++k) {
        if (grid[k] != nullptr) listed.push_back({int(k / count), int(k % count), operator_in<T>(grid[k])});
      }
      return BlockOperator<T>(listed);
    });
  });
}

void lafem_operator_destroy(lafem_operator* a) { delete a; }

int lafem_operator_apply(lafem_vector* y, const lafem_operator* a, const lafem_vector* x, int op,
                         lafem_number alpha, lafem_number beta) {
  return with_all_ranks(a, [&]<class T>(const LinearOperator<T>& self, T) {
    self.apply(as<T>(y), as<T>(x), number_for<T>(alpha), number_for<T>(beta),
               choice("op", op, Op::conjugate));
  });
}

int lafem_preconditioner_create(lafem_operator** m, const lafem_operator* a, const lafem_options* options) {
  return create_from(m, a, [&]<class T>(const LinearOperator<T>& self, T) {
    return precond::by_options(self, options_for(options));
  });
}

int lafem_preconditioner_refresh(lafem_operator* m, const lafem_operator* a) {
  return with_all_ranks(m, [&]<class Kind, class T>(Kind& self, T) {
    if constexpr (std::is_same_v<Kind, precond::Part<T>>) self.refresh(operator_in<T>(a));
    else detail::fail("refresh: the operator is not from lafem_preconditioner_create");
  });
}

int lafem_preconditioner_in_turn(lafem_operator** m, const lafem_operator* a, lafem_operator* const* steps,
                                 int count) {
  return create_from(m, a, [&]<class T>(const LinearOperator<T>& self, T) {
    return precond::in_turn(self, operators_in<T>(steps, count));
  });
}

int lafem_preconditioner_block_triangular(lafem_operator** m, const lafem_operator* a, int uplo,
                                          lafem_operator* const* inverses, int count) {
  return create_from(m, a, [&]<class Kind, class T>(const Kind& self, T) -> LinearOperator<T> {
    if constexpr (std::is_same_v<Kind, BlockOperator<T>>)
      return precond::block_triangular(self, choice("uplo", uplo, Uplo::upper),
                                       operators_in<T>(inverses, count));
    else detail::fail("block_triangular: the operator is not from lafem_operator_blocks");
  });
}

int lafem_direct_cost(double* flops, int64_t* factor_entries, int64_t* bytes, const lafem_operator* a,
                      const lafem_options* options) {
  return with(a, [&]<class T>(const LinearOperator<T>& self, T) {
    auto places = std::tie(need(flops), need(factor_entries), need(bytes));
    const DirectCost cost = precond::direct_analysis(self, options_for(options)).cost();
    places = std::tie(cost.flops, cost.factor_entries, cost.bytes);
  });
}
