#include "expression.hpp"
#include "groups.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace lafem::fem {
namespace {

constexpr std::size_t most_listed = 12;

/// Levenshtein's: the fewest characters to insert, delete or replace.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j)
      diagonal = std::exchange(row[j + 1],
                               std::min({row[j] + 1, row[j + 1] + 1, diagonal + (letter == b[j] ? 0 : 1)}));
  }
  return row.back();
}

/// Lists the mesh's groups for a message. If there are many, it lists those that are spelt most like the
/// name.
std::string list_of_groups(const Mesh& mesh, std::string_view name) {
  if (mesh.groups.empty()) return "it has no physical groups";
  const bool is_cut = mesh.groups.size() > most_listed;
  std::vector<std::pair<std::size_t, const Group*>> ranked;
  ranked.reserve(mesh.groups.size());
  for (const Group& group : mesh.groups) {
    ranked.emplace_back(
        is_cut ? std::min(edit_distance(name, group.name), edit_distance(name, std::to_string(group.number)))
               : 0,
        &group);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), most_listed));

  constexpr std::array kinds{"points", "lines", "surfaces", "volumes"};
  std::vector<std::string> items;
  items.reserve(ranked.size());
  for (const auto& [distance, group] : ranked)
    items.push_back(fmt::format("{} ({})", group->text(), kinds[group->dimension]));
  return fmt::format("{} are {}",
                     is_cut ? fmt::format("the nearest of its {} groups", mesh.groups.size()) : "its groups",
                     fmt::join(items, ", "));
}

/// The labels of those elements of one dimension that are in a group that matches.
template <class Matches>
void select_in(const Mesh& mesh, int dimension, const Matches& matches, Selection& selection) {
  for (const Block& block : mesh.of_dimension(dimension)) {
    for (const Label label : block.labels) {
      if (std::ranges::any_of(mesh.groups_of_label[label],
                              [&](int group) { return matches(mesh.groups[group]); }))
        selection[label] = 1;
    }
  }
}

}  // namespace

Selection select_group(const Mesh& mesh, std::string_view option, std::string_view name, Target target) {
  const bool is_name = !name.empty() && std::ranges::count(mesh.groups, name, &Group::name) > 0;
  const auto matches = [&](const Group& group) {
    return is_name ? group.name == name : std::to_string(group.number) == name;
  };
  if (std::ranges::none_of(mesh.groups, matches))
    throw ArgumentError(
        fmt::format("{}: {} has no group '{}'; {}", option, mesh.name, name, list_of_groups(mesh, name)));

  Selection selection(mesh.groups_of_label.size());
  const auto is_empty = [&] { return std::ranges::count(selection, 1) == 0; };
  for (int d = target == Target::nodes ? 0 : mesh.dimension - 1;
       target != Target::cells && d < mesh.dimension; ++d)
    select_in(mesh, d, matches, selection);
  if (target != Target::sides && is_empty()) select_in(mesh, mesh.dimension, matches, selection);
  if (is_empty())
    throw ArgumentError(fmt::format(
        "{}: the group '{}' of {} has no {}; {}", option, name, mesh.name,
        target == Target::cells ? "cells" : (target == Target::sides ? "sides of cells" : "nodes of cells"),
        list_of_groups(mesh, name)));
  return selection;
}

Setting parse_setting(const Mesh& mesh, std::string_view option, std::string_view text, Target target) {
  std::size_t end = find_lone_equals(text);
  for (const Group& group : mesh.groups) {  // a name may itself hold = or end in <
    const std::size_t size = group.name.size();
    if (size > 0 && text.starts_with(group.name) && text.substr(size).starts_with('=') &&
        !text.substr(size).starts_with("==") && (end == std::string_view::npos || size > end))
      end = size;
  }
  if (end != std::string_view::npos)
    return {select_group(mesh, option, text.substr(0, end), target), std::string(text.substr(end + 1))};
  if (target == Target::sides)
    throw ArgumentError(
        fmt::format("{} '{}': it must start with GROUP=; {}", option, text, list_of_groups(mesh, text)));
  Selection selection(mesh.groups_of_label.size(), target == Target::cells ? 1 : 0);
  selection[outer_boundary] = 1;
  return {selection, std::string(text)};
}

std::vector<double> parse_numbers(std::string_view option, std::string_view text, std::size_t least,
                                  std::size_t most) {
  std::vector<double> numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const std::optional<double> number =
        Expression(std::string(option), std::string(text.substr(start, end - start))).constant();
    if (!number)
      throw ArgumentError(
          fmt::format("{} '{}': it takes numbers, which cannot depend on x, y or z", option, text));
    numbers.push_back(*number);
    start = end + 1;
  }
  if (numbers.size() < least || numbers.size() > most)
    throw ArgumentError(
        fmt::format("{} '{}': it takes {} numbers, with commas between them", option, text,
                    least == most ? std::to_string(least) : fmt::format("{} or {}", least, most)));
  return numbers;
}

}  // namespace lafem::fem
