#include <lafem/arch/engine/run.hpp>
#include <lafem/arch/engine/work_vector.hpp>
#include <lafem/util/fail.hpp>
#include <lafem/util/parallel.hpp>

#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

namespace lafem::detail {
namespace {

constexpr Index longest_trial = Index{1} << 25;  // beyond the caches; longer vectors behave alike
constexpr int rounds = 5;
constexpr double worthwhile = 0.98;  // of the default's time; less of a gain is noise

/// The default first.
std::vector<LaunchShape> candidates(const Device& device, bool reduces) {
  std::vector<LaunchShape> shapes(1);
  if (device.is_host()) {
    for (int threads = thread_count(); threads > 0; threads /= 2) shapes.push_back({.threads = threads});
    return shapes;
  }
  for (const int blocks : {2, 3, 4, 6}) shapes.push_back({.blocks_per_processor = blocks});
  for (const int tiles : {2, 4, 8}) {
    if (!reduces) shapes.push_back({.tiles_per_block = tiles});
  }
  return shapes;
}

LaunchShape search(Device& device, const TunedCall& call, Index size) {
  const Buffer results(device, std::ssize(call.arguments), sizeof(Cell));
  std::vector<Argument> arguments(call.arguments.begin(), call.arguments.end());
  std::vector<WorkVector> copies;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if ((call.result_arguments >> i & 1U) != 0) arguments[i].result = results.as<Cell>() + i;
    if ((call.vector_arguments >> i & 1U) == 0) continue;
    const VectorView& original = call.vectors[copies.size()];
    arguments[i] = argument_for(copies.emplace_back(device, size, original.format));
    copy_bits(device, copies.back(), original.range(0, size));
  }

  const std::vector<LaunchShape> shapes = candidates(device, call.result_arguments != 0);
  std::vector<double> seconds(shapes.size(), std::numeric_limits<double>::infinity());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      const Stamp begin = device.stamp();
      call.launch(arguments.data(), size, shapes[i]);
      const Stamp end = device.stamp();
      device.wait(end);
      seconds[i] = smaller(seconds[i], device.seconds_between(begin, end) * (i == 0 ? worthwhile : 1));
    }
  }
  return shapes[std::ranges::min_element(seconds) - seconds.begin()];
}

}  // namespace

LaunchShape tuned_shape(const Queue& queue, const TunedCall& call) {
  const Index size = smaller(call.vectors[0].size, longest_trial);
  if (size <= generic::chunk_grain) return {};

  std::string kernel = fmt::format("{} on {}, size class {}:", call.name, queue.device.description(),
                                   std::bit_width<std::size_t>(size) / 2);
  for (const VectorView& vector : call.vectors) kernel.append(" ").append(name_of(vector.format));
  return queue.device.tuner.shape(call.name, call.vectors.back().format, kernel,
                                  [&]() -> std::optional<LaunchShape> {
                                    if (queue.halt != nullptr || !queue.device.stamp())
                                      return std::nullopt;  // inside an iteration or a recording
                                    try {
                                      return search(queue.device, call, size);
                                    } catch (const ResourceError&) {
                                      return std::nullopt;  // no room for the copies
                                    }
                                  });
}

}  // namespace lafem::detail
