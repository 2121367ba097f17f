#include <lafem/arch/amg/modes.hpp>
#include <lafem/multigrid/modes.hpp>
#include <lafem/solver/option_traits.hpp>

namespace lafem::detail {
namespace {

void upload(const Context& context, const VectorView& to, std::span<const double> entries,
            const Array<Column>& order) {
  const Array<double> resident(context, entries);
  UsersOrder::gather(context, to, {resident.data(), to.size, to.format}, order);
}

Modes interleaved(const Context& context, const Nodes& nodes, Format format, int first, int constants,
                  const ColumnsView& vectors, const void* constant = nullptr) {
  const int count = constants + vectors.count;
  const WorkVector entries(context, vectors.size * count, format);
  with_type(WideTypes{}, format, [&]<class W>(W) {
    for_each(context, vectors.size,
             arch::InterleaveModes<W>{static_cast<W*>(entries.data), count, nodes.size, nodes.components,
                                      first, constants, static_cast<const double*>(constant),
                                      static_cast<const double*>(vectors.data), vectors.stride()});
  });
  return {nodes, count, entries};
}

}  // namespace

Modes Modes::constant(const Context& context, Index rows, const Nodes& nodes, Format format,
                      std::optional<int> component) {
  if (nodes.size == 1) return {nodes, 1};
  return interleaved(context, nodes, format, component.value_or(0), component ? 1 : nodes.size,
                     {{nullptr, rows, Format::float64}, 0});
}

Modes Modes::translations_and(const Context& context, const ColumnsView& vectors, const Nodes& nodes,
                              Format format, const void* constant) {
  return interleaved(context, nodes, format, 0, nodes.size, vectors, constant);
}

std::optional<Modes> Modes::given(const SplitBlocks& a, const Nodes& nodes, const SolveOptions& options,
                                  const UsersOrder& order) {
  const auto& listed = options.multigrid.near_null_space;
  const std::vector<double>& coordinates = options.coordinates.values;
  const int dimensions = solid_dimensions(options);
  if (listed.empty() && dimensions == 0) return std::nullopt;
  const Nodes points = dimensions == 0 || dimensions == nodes.size ? nodes : Nodes{dimensions};
  const int turns = dimensions * (dimensions - 1) / 2;
  const WorkColumns vectors(a.context, a.own.rows, Format::float64, turns + static_cast<int>(listed.size()));
  if (turns > 0) {
    const Rotations rotations(a.context, a.own.rows, points);
    rotations.turn(vectors, rotations.positions(coordinates, order));
  }
  for (int j = turns; const std::vector<double>& vector : listed)
    upload(a.context, vectors[j++], vector, order.rows);
  const Modes modes = interleaved(a.context, points, a.own.format, 0, dimensions, vectors);
  return Modes{nodes, modes.count, modes.entries};
}

std::array<double, 3> centre_of_rotation(const Context& context, std::span<const double> coordinates,
                                         int dimensions) {
  std::array<double, 3> centre{};
  std::copy_n(coordinates.begin(), coordinates.empty() ? 0 : dimensions, centre.begin());
  const Ranges nodes(context, std::ssize(coordinates));
  return nodes.total() > 0 ? broadcast(context, centre, nodes.owner(0)) : centre;
}

WorkVector Rotations::positions(std::span<const double> coordinates, const UsersOrder& order) const {
  const auto [x, y, z] = centre_of_rotation(context_, coordinates, members_.size);
  WorkVector u(context_, std::ssize(coordinates), Format::float64);
  const WorkVector resident(context_, u.size, u.format);
  upload(context_, resident, coordinates, order.coordinates);
  for_each(context_, u.size,
           arch::PlaceUnknown{{members_.slots(), components_},
                              static_cast<const double*>(resident.data),
                              {x, y, z},
                              static_cast<double*>(u.data)});
  return u;
}

void Rotations::run(const ColumnsView& fields, const VectorView& u, bool transposed) const {
  for_each(context_, u.size,
           arch::TurnAboutAxes{{members_.slots(), components_},
                               static_cast<double*>(u.data),
                               static_cast<double*>(fields.data),
                               fields.stride(),
                               transposed});
}

}  // namespace lafem::detail
