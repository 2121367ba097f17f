// From the command line's GROUP=VALUE to the labels that it means.
#pragma once

#include "mesh.hpp"

namespace lafem::fem {

/// What an option applies to.
enum class Target {
  cells,
  sides,
  nodes,  ///< of any elements; of cells only if the group has nothing else
};

/// A flag for each Label.
using Selection = std::vector<char>;

/// By name, or else by number. Throws ArgumentError, listing the groups, if it has no such elements.
Selection select_group(const Mesh& mesh, std::string_view option, std::string_view name, Target target);

struct Setting {
  Selection selection;
  std::string value;
};

/// Of [GROUP=]VALUE. Without a group it is for all cells, or the outer boundary's nodes; sides need one.
Setting parse_setting(const Mesh& mesh, std::string_view option, std::string_view text, Target target);

/// Between `least` and `most` finite numbers with commas between them.
std::vector<double> parse_numbers(std::string_view option, std::string_view text, std::size_t least,
                                  std::size_t most);

}  // namespace lafem::fem
