#include "large_vector.hpp"
#include "vtu.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <numeric>

namespace lafem::fem {
namespace {

/// The length of the character of UTF-8 that the text starts with, if XML allows it; else 0.
std::size_t character_length(std::string_view text) {
  const auto byte = [&](std::size_t i) -> unsigned {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0;
  };
  const auto size = static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(byte(0))));
  if (size == 0) return byte(0) >= ' ' ? 1 : 0;
  if (size == 1 || size > 4) return 0;
  unsigned code = byte(0) & 0x7fU >> size;
  for (std::size_t i = 1; i < size; ++i) {
    if (byte(i) >> 6 != 2) return 0;
    code = code << 6 | (byte(i) & 0x3f);
  }
  constexpr unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
  return code >= least[size] && code <= 0x10ffff && code >> 11 != 0x1b && code >> 1 != 0x7fff ? size : 0;
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const std::size_t size = character_length(text);
    if (size == 0) escaped += "\uFFFD";
    else if (std::string_view("<>&\"'").find(text[0]) != std::string_view::npos)
      escaped += fmt::format("&#{};", int{text[0]});
    else escaped += text.substr(0, size);
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return escaped;
}

/// Base64 of whole groups of three bytes.
void encode(char* to, const std::byte* from, Index groups) {
  static constexpr char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (const std::byte* const end = from + 3 * groups; from < end; from += 3) {
    const unsigned bits = unsigned(from[0]) << 16 | unsigned(from[1]) << 8 | unsigned(from[2]);
    for (int d = 0; d < 4; ++d) *to++ = digits[bits >> (18 - 6 * d) & 63];
  }
}

/// Returns a few bytes in base64, padded if their number is no multiple of three.
std::string encoded(std::vector<std::byte> bytes) {
  const std::size_t padding = (3 - bytes.size() % 3) % 3;
  bytes.resize(bytes.size() + padding);
  std::string text(bytes.size() / 3 * 4, ' ');
  encode(text.data(), bytes.data(), std::ssize(bytes) / 3);
  return text.replace(text.size() - padding, padding, padding, '=');
}

/// Base64 of the length and then the bytes, as one stream. One piece is written while the next is encoded.
void write_encoded(OutputFile& file, std::span<const std::byte> bytes) {
  constexpr Index most_groups = Index{1} << 21;
  const std::uint64_t length = bytes.size();
  std::vector<std::byte> head(sizeof length);
  std::memcpy(head.data(), &length, sizeof length);
  if (!bytes.empty()) head.push_back(bytes[0]);  // which completes three groups
  bytes = bytes.subspan(head.size() - sizeof length);
  file.write(encoded(head));

  std::string text;
  std::string in_writing;
  std::future<void> written = std::async(std::launch::deferred, [] {});
  while (const Index groups = std::min(most_groups, std::ssize(bytes) / 3)) {
    text.resize(4 * groups);
    in_pieces(groups,
              [&](Index first, Index end) { encode(&text[4 * first], &bytes[3 * first], end - first); });
    bytes = bytes.subspan(3 * groups);
    written.get();
    text.swap(in_writing);
    written = std::async([&] { file.write(in_writing); });
  }
  written.get();
  file.write(encoded({bytes.begin(), bytes.end()}));
}

/// Only the first rank has the file.
class VtuWriter {
 public:
  VtuWriter(const std::string& path, const Space& space) : space_(space) {
    space.comm.on_first([&] { file_ = std::make_unique<OutputFile>(path); });
  }

  void text(std::string_view words) const {
    if (file_) file_->write(words);
  }

  template <class Number>
  void array(std::string_view name, int components, std::vector<Number> own) const {
    const std::vector<Number> all = space_.comm.gather(std::move(own));
    const char* const kind =
        std::is_floating_point_v<Number> ? "Float" : (std::is_signed_v<Number> ? "Int" : "UInt");
    text(fmt::format(R"(<DataArray type="{}{}" Name="{}"{} format="binary">)", kind, 8 * sizeof(Number), name,
                     components > 1 ? fmt::format(R"( NumberOfComponents="{}")", components) : ""));
    if (file_) write_encoded(*file_, std::as_bytes(std::span(all)));
    text("</DataArray>\n");
  }

  template <class Number>
  void at_nodes(std::string_view name, int components, const Number* values) const {
    const std::vector<Node>& nodes = space_.nodes().own;
    std::vector<Number> own = large_vector<Number>(std::ssize(nodes) * components);
    in_pieces(std::ssize(nodes), [&](Index first, Index end) {
      for (Index k = first; k < end; ++k)
        std::copy_n(values + Index{nodes[k]} * components, components, &own[k * components]);
    });
    array(name, components, std::move(own));
  }

  /// of(block, cell) for each cell.
  template <class Of>
  auto for_cells(const Of& of) const {
    auto values = large_vector<decltype(of(Block{}, 0))>(space_.mesh.cell_count());
    for (auto* to = values.data(); const Block& block : space_.mesh.cells()) {
      in_pieces(block.size(), [&](Index first, Index end) {
        for (Index cell = first; cell < end; ++cell) to[cell] = of(block, cell);
      });
      to += block.size();
    }
    return values;
  }

  void cells() const {
    const std::span<const Block> blocks = space_.mesh.cells();
    std::vector<Node> nodes = large_vector<Node>(std::ssize(blocks[0].nodes) + std::ssize(blocks[1].nodes));
    for (Node* to = nodes.data(); const Block& block : blocks) {
      std::vector<Index> order(block.width());
      for (int a = 0; a < block.width(); ++a)
        order[a] =
            std::ranges::find(block.shape->nodes, block.shape->vtk_nodes[a]) - block.shape->nodes.begin();
      in_pieces(block.size(), [&](Index first, Index end) {
        for (Index cell = first; cell < end; ++cell)
          std::ranges::transform(order, to + cell * block.width(), [&](Index a) {
            return static_cast<Node>(space_.nodes().global[block[cell][a]]);
          });
      });
      to += block.nodes.size();
    }
    const Index start = Partition(space_.comm.context(), std::ssize(nodes)).first();
    array("connectivity", 1, std::move(nodes));
    array("offsets", 1, for_cells([&](const Block& block, Index cell) -> Index {
            const Index earlier = &block == blocks.data() ? 0 : std::ssize(blocks[0].nodes);
            return start + earlier + (cell + 1) * block.width();
          }));
    array("types", 1, for_cells([](const Block& block, Index /*cell*/) {
            return static_cast<std::uint8_t>(block.shape->vtk_types[block.order - 1]);
          }));
  }

  void commit() const {
    space_.comm.on_first([&] { file_->commit(); });
  }

 private:
  const Space& space_;
  std::unique_ptr<OutputFile> file_;
};

}  // namespace

void write_vtu(const std::string& path, const Space& space, const std::vector<Field>& fields,
               const std::vector<double>& frequencies) {
  const Mesh& mesh = space.mesh;
  const VtuWriter out(path, space);
  out.text(R"(<?xml version="1.0" encoding="UTF-8"?>
<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<UnstructuredGrid>
<FieldData>
)");
  for (const Group& group : mesh.groups) {
    if (group.dimension != mesh.dimension || group.name.empty()) continue;
    out.text(fmt::format(
        "<DataArray type=\"Int32\" Name=\"{}\" NumberOfTuples=\"1\" format=\"ascii\">{}</DataArray>\n",
        xml_text(group.name), group.number));
  }
  if (!frequencies.empty())
    out.text(
        fmt::format("<DataArray type=\"Float64\" Name=\"frequencies\" NumberOfTuples=\"{}\" "
                    "format=\"ascii\">{}</DataArray>\n",
                    frequencies.size(), fmt::join(frequencies, " ")));
  const double points = space.comm.sum(double(space.nodes().own.size()));
  out.text(fmt::format("</FieldData>\n<Piece NumberOfPoints=\"{:.0f}\" NumberOfCells=\"{:.0f}\">\n<Points>\n",
                       points, space.comm.sum(double(mesh.cell_count()))));
  out.at_nodes("Points", 3, reinterpret_cast<const double*>(mesh.points.data()));
  out.text("</Points>\n<Cells>\n");
  out.cells();
  const Field& shown = frequencies.empty() ? fields.back() : fields.front();
  out.text(fmt::format("</Cells>\n<PointData {}=\"{}\">\n", shown.components > 1 ? "Vectors" : "Scalars",
                       shown.name));
  for (const Field& field : fields) out.at_nodes(field.name, field.components, field.values.data());
  if (mesh.has_tags) out.at_nodes("node_tag", 1, mesh.tags.data());
  out.text("</PointData>\n<CellData>\n");
  out.array("group", 1, out.for_cells([&](const Block& block, Index cell) {
    const std::vector<int>& groups = mesh.groups_of_label[block.labels[cell]];
    return groups.empty() ? 0 : mesh.groups[groups[0]].number;
  }));
  out.text("</CellData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n");
  out.commit();
}

}  // namespace lafem::fem
