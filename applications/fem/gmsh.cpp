#include "gmsh.hpp"
#include "gmsh_scanner.hpp"
#include "mesh_builder.hpp"
#include "simplices.hpp"

#include <unordered_map>

namespace lafem::fem {
namespace {

struct ElementType {
  int number;
  int dimension;
  int corners;
  int nodes;
};

constexpr ElementType element_types[] = {{15, 0, 1, 1},  {1, 1, 2, 2},   {8, 1, 2, 3},   {2, 2, 3, 3},
                                         {9, 2, 3, 6},   {3, 2, 4, 4},   {16, 2, 4, 8},  {10, 2, 4, 9},
                                         {4, 3, 4, 4},   {11, 3, 4, 10}, {5, 3, 8, 8},   {17, 3, 8, 20},
                                         {12, 3, 8, 27}, {6, 3, 6, 6},   {18, 3, 6, 15}, {13, 3, 6, 18},
                                         {7, 3, 5, 5},   {19, 3, 5, 13}, {14, 3, 5, 14}};

class GmshReader {
 public:
  GmshReader(const std::string& name, std::string_view bytes) : in_(name, bytes), builder_(name) {}

  Mesh read() && {
    bool has_elements = false;
    for (std::string_view section; !(section = in_.open_section()).empty();) {
      if (version_ == 0 && (section == "Nodes" || section == "Elements" || section == "NOD"))
        in_.refuse("there is no $MeshFormat before it; formats 2.2 and 4.1 can be read");
      has_elements = has_elements || section == "Elements";
      if (read_section(section)) in_.close_section();
      else in_.skip_section();
    }
    if (!has_elements)
      in_.refuse(version_ == 0 ? "there is no $MeshFormat, so this is no Gmsh mesh"
                               : "the file ends with no $Elements");
    return std::move(builder_).finish([&](Index place) { return in_.place_text(place); });
  }

 private:
  bool read_section(std::string_view section) {
    if (section == "MeshFormat") read_format();
    else if (section == "PhysicalNames") read_names();
    else if (version_ == 4 && section == "Entities") read_entities(false);
    else if (version_ == 4 && section == "PartitionedEntities") read_entities(true);
    else if (section == "Nodes") version_ == 2 ? read_nodes_2() : read_nodes_4();
    else if (version_ == 2 && section == "ParametricNodes") read_parametric_nodes();
    else if (section == "Elements") version_ == 2 ? read_elements_2() : read_elements_4();
    else return false;
    return true;
  }

  void read_format() {
    const auto version = in_.text<double>("a version");
    if (!(version >= 2 && version <= 2.2) && version != 4.1)
      in_.refuse(fmt::format("the format is {}; 2.2 and 4.1 can be read", version));
    version_ = static_cast<int>(version);
    const int kind = in_.text<int>("0 or 1");
    if (kind != 0 && kind != 1)
      in_.refuse(fmt::format("the file type is {}, and neither 0 for text nor 1 for binary", kind));
    const int bytes = in_.text<int>("a size");
    if (kind == 0) return;
    if (bytes != 8 && (bytes != 4 || version_ == 2))
      in_.refuse(fmt::format("binary numbers of {} bytes cannot be read", bytes));
    in_.rest_of_line();
    in_.is_binary = true;
    in_.size_bytes = version_ == 2 ? 4 : bytes;
    if (in_.number<int>("1") != 1)
      in_.refuse("the byte order is not this machine's, or the file is damaged; save it as text");
  }

  int checked_dimension(int dimension) const {
    if (dimension < 0 || dimension > 3) in_.refuse(fmt::format("there is no dimension {}", dimension));
    return dimension;
  }

  void read_names() {
    for (Index left = in_.count(in_.text<Index>("a count")); left > 0; --left) {
      const int dimension = checked_dimension(in_.text<int>("a dimension"));
      const int number = in_.text<int>("a group's number");
      const std::string_view line = in_.rest_of_line();
      const std::size_t open = line.find('"');
      if (open == line.rfind('"'))
        in_.refuse(fmt::format("the name of group {} is not within quotes", number));
      builder_.name_group(dimension, number, std::string(line.substr(open + 1, line.rfind('"') - open - 1)));
    }
  }

  std::vector<int> read_tags(Index count) {
    std::vector<int> tags(count);
    for (int& tag : tags)
      tag = std::abs(std::max(in_.number<int>("a tag"), -INT32_MAX));  // a sign is an orientation
    return tags;
  }

  void read_entities(bool are_partitioned) {
    if (are_partitioned) {
      in_.size("the number of partitions");
      read_tags(2 * in_.count());
    }
    const std::array counts{in_.count(), in_.count(), in_.count(), in_.count()};
    for (int dimension = 0; dimension < 4; ++dimension) {
      for (Index left = counts[dimension]; left > 0; --left) {
        const int tag = in_.number<int>("an entity's tag");
        const int parent_dimension = are_partitioned ? read_tags(2)[0] : dimension;
        if (are_partitioned) read_tags(in_.count());
        for (int k = 0; k < (dimension == 0 ? 3 : 6); ++k) in_.number<double>("a coordinate");
        const std::vector<int> groups = read_tags(in_.count());
        entities_[{dimension, tag}] =
            parent_dimension == dimension ? builder_.label(dimension, groups) : no_groups;
        if (dimension > 0) read_tags(in_.count());
      }
    }
  }

  void read_node(Index tag) {
    Point point{};
    for (double& x : point) {
      x = in_.number<double>("a coordinate");
      if (!std::isfinite(x)) in_.refuse(fmt::format("node {} has the coordinate {}", tag, x));
    }
    if (!nodes_.try_emplace(tag, builder_.add_node(point, tag)).second)
      in_.refuse(fmt::format("there is a second node {}", tag));
  }

  Index count_2() {
    const Index count = in_.count(in_.text<Index>("a count"));
    if (in_.is_binary) in_.rest_of_line();
    return count;
  }

  void read_nodes_2() {
    for (Index left = count_2(); left > 0; --left) read_node(in_.size("a node's tag"));
  }

  /// Each node goes on with its entity, and with its place there if that is a curve or a surface.
  void read_parametric_nodes() {
    for (Index left = count_2(); left > 0; --left) {
      read_node(in_.size("a node's tag"));
      const int dimension = checked_dimension(in_.number<int>("a dimension"));
      in_.number<int>("an entity's tag");
      for (int k = 0; k < dimension % 3; ++k) in_.number<double>("a parameter");
    }
  }

  /// The blocks of a section of format 4.1. Each call returns the number of its items.
  template <class ReadBlock>
  void read_blocks(const ReadBlock& read_block) {
    const Index blocks = in_.count();
    const Index promised = in_.count();
    in_.size("the least tag");
    in_.size("the greatest tag");
    Index found = 0;
    for (Index k = 0; k < blocks; ++k) {
      const int dimension = checked_dimension(in_.number<int>("a dimension"));
      found += read_block(dimension, in_.number<int>("an entity's tag"));
    }
    if (found != promised)
      in_.refuse(fmt::format("the section has {} items, and its first line promises {}", found, promised));
  }

  void read_nodes_4() {
    read_blocks([&](int dimension, int /*entity*/) {
      const int parameters = in_.number<int>("0 or 1") != 0 ? dimension : 0;
      std::vector<Index> tags(in_.count());
      for (Index& tag : tags) tag = in_.size("a node's tag");
      for (const Index tag : tags) {
        read_node(tag);
        for (int k = 0; k < parameters; ++k) in_.number<double>("a parameter");
      }
      return std::ssize(tags);
    });
  }

  const ElementType& read_type() {
    const int number = in_.number<int>("an element type");
    const auto* const type = std::ranges::find(element_types, number, &ElementType::number);
    if (type != std::end(element_types)) return *type;
    in_.refuse(
        fmt::format("the element type {} is not supported; triangles, quadrilaterals, tetrahedra, hexahedra, "
                    "prisms and pyramids of order 1 and 2 are",
                    number));
  }

  void read_element(const ElementType& type, Label label, Index tag) {
    const Index place = in_.place();
    std::array<Node, 27> own{};
    for (int a = 0; a < type.nodes; ++a) {
      const Index node = in_.size("a node's tag");
      const auto found = nodes_.find(node);
      if (found == nodes_.end())
        in_.refuse(fmt::format("element {} has the node {}, which is not in $Nodes", tag, node));
      own[a] = found->second;
    }
    const std::span<const Node> nodes = std::span(own).first(type.nodes);
    if (type.corners == 5 || type.corners == 6)
      builder_.add_element(type.corners == 6 ? prism() : pyramid(), nodes, label, tag, place);
    else builder_.add_element(shape_index(type.dimension, type.corners), nodes, label, tag, place);
  }

  /// An element's first tag is its group, or 0. A binary file has one header for a run of elements.
  void read_elements_2() {
    const auto rest = [&](const ElementType& type, Index tag, Index tag_count) {
      const std::vector<int> tags = read_tags(in_.count(tag_count));
      read_element(
          type, builder_.label(type.dimension, std::span(tags).first(tags.empty() || tags[0] == 0 ? 0 : 1)),
          tag);
    };
    for (Index left = count_2(); left > 0;) {
      const Index first_tag = in_.is_binary ? 0 : in_.size("an element's tag");
      const ElementType& type = read_type();
      const Index run = in_.is_binary ? in_.count() : 1;
      const Index tag_count = in_.count();
      if (run > left)
        in_.refuse(fmt::format("a run of {} elements follows, but only {} more are promised", run, left));
      for (Index k = 0; k < run; ++k, --left)
        rest(type, in_.is_binary ? in_.size("an element's tag") : first_tag, tag_count);
    }
  }

  void read_elements_4() {
    read_blocks([&](int dimension, int entity) {
      const ElementType& type = read_type();
      if (type.dimension != dimension)
        in_.refuse(fmt::format("elements of type {} do not have the dimension {}", type.number, dimension));
      const Index count = in_.count();
      const Label label = entities_[{dimension, entity}];
      for (Index k = 0; k < count; ++k) read_element(type, label, in_.size("an element's tag"));
      return count;
    });
  }

  GmshScanner in_;
  MeshBuilder builder_;
  int version_ = 0;
  std::unordered_map<Index, Node> nodes_;  // by their tags
  std::map<std::pair<int, int>, Label> entities_;
};

}  // namespace

Mesh parse_gmsh(const std::string& name, std::string_view bytes) {
  return GmshReader(name, bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0)).read();
}

}  // namespace lafem::fem
