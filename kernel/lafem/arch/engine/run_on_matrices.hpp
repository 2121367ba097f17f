#pragma once

#include <lafem/arch/engine/matrix_view.hpp>
#include <lafem/arch/engine/run.hpp>

#include <tuple>

namespace lafem::detail {

/// Throws unless the output has the input's shape, and is the very same or lies apart.
void check_entrywise(const char* operation, const MatrixView& output, const MatrixView& input);

inline Argument argument_for(const MatrixView& matrix) {
  return {.at = {matrix.data, matrix.ld - matrix.rows, nullptr}};
}

/// The same as run(), with a MatrixView for each vector. The last is the output, and there are no results.
template <class Functor, class... Value>
void run_on_matrices(const Queue& queue, const Value&... value) {
  static_assert(Functor::on_matrices);
  using Shape = ShapeOf<Functor>;
  constexpr About about = Functor::about;
  const MatrixView output = std::get<sizeof...(Value) - 1>(std::tie(value...));

  FormatKey key = 0;
  bool has_gaps = false;
  const auto inspect = [&](const auto& operand) -> Index {
    if constexpr (requires { operand.ld; }) {
      check_entrywise(about.name, output, operand);
      key = append(key, operand.format);
      has_gaps = has_gaps || operand.has_gaps();
      return bytes_of(operand.format);
    } else {
      return 0;
    }
  };
  const Index entry_bytes[] = {inspect(value)...};
  if (!has_gaps) {
    const auto flatten = [](const auto& operand) {
      if constexpr (requires { operand.ld; }) return operand.entries();
      else return operand;
    };
    run<Functor>(queue, flatten(value)...);
    return;
  }
  if (queue.has_halted()) return;

  const Activity activity(queue.device, about.name);
  const Argument arguments[] = {argument_for(value)...};
  if (queue.device.is_host()) {
    generic::run_on_columns(built<generic::Built<Functor>>(about.name, key), arguments, entry_bytes,
                            output.rows, output.columns);
  } else if constexpr (has_cuda) {
    cuda::run(built<cuda::Built<Functor>>(about.name, key), about.name, queue, arguments, output.size(), {},
              output.rows);
  }
  const Index traffic = [&]<class... Kind>(List<Kind...>) {
    const Index* bytes = entry_bytes;
    Index sum = 0;
    ((sum += *bytes++ * (int{Kind::reads} + int{Kind::writes})), ...);
    return sum;
  }(typename Shape::Kinds{});
  const int flops = is_complex_format(output.format) ? about.complex_flops : about.real_flops;
  queue.device.count({1, output.size() * flops, output.size() * traffic});
}

}  // namespace lafem::detail
