#include "system_files.hpp"

#include <numeric>

namespace lafem::fem {
namespace {

/// The filter's blocks, from what it makes of one unknown of every node at a time.
SparseMatrixCSR<double> projection_of(const Filter& filter, const Partition& rows, int side) {
  std::vector<Triplet<double>> entries;
  Index size = 0;
  for (int component = 0; component < side; ++component) {
    std::vector<double> ones(rows.size());
    for (Index i = component; i < rows.size(); i += side) ones[i] = 1;
    DenseVector<double> probe(rows.context(), ones);
    filter.cor(probe);
    const std::vector<double> image = rows.gather(probe).to_vector();
    size = std::ssize(image);
    for (Index i = 0; i < size; ++i) {
      if (image[i] != 0) entries.push_back({i, i - i % side + component, image[i]});
    }
  }
  return SparseMatrixCSR<double>::from_triplets(Context(Backend::generic), size, size, entries);
}

DenseVector<double> values_of(const Filter& filter, const Partition& rows) {
  DenseVector<double> values(rows.context(), rows.size());
  filter.sol(values);
  return rows.gather(values);
}

DenseVector<double> node_means(DenseVector<double> diagonal, int side) {
  for (Index first = 0; first < diagonal.size(); first += side) {
    const std::span<double> node = diagonal.span().subspan(first, side);
    std::ranges::fill(node, std::accumulate(node.begin(), node.end(), 0.0) / side);
  }
  return diagonal;
}

}  // namespace

SystemFiles::SystemFiles(std::filesystem::path folder, const Space& space, const GlobalMatrix<double>& a,
                         const Filter& filter)
    : folder_(std::move(folder)),
      comm_(space.comm),
      rows_(a.row_partition()),
      a_(a.gather()),
      free_(projection_of(filter, rows_, space.side)),
      prescribed_(values_of(filter, rows_)),
      sizes_(node_means(a_.diagonal(), space.side)) {
  comm_.on_first([&] {
    const SparseMatrixCSR<double> sizes = diagonal_matrix(sizes_);
    write_matrix_market(folder_ / "A.mtx",
                        sum(product(free_, product(a_, free_)), sum(sizes, product(sizes, free_), 1, -1)));
  });
  write_nodes(space);
}

void SystemFiles::add_right_hand_side(const DenseVector<double>& b) const {
  DenseVector<double> load = rows_.gather(b);
  comm_.on_first([&] {
    a_.residual(load, prescribed_, load);
    DenseVector<double> constrained = load.clone();
    constrained.component_product(sizes_, prescribed_);
    free_.apply(constrained, load, 1.0, 1.0);
    write_matrix_market(folder_ / "b.mtx", constrained);
  });
}

void SystemFiles::add_mass(const GlobalMatrix<double>& m) const {
  const SparseMatrixCSR<double> whole = m.gather();
  comm_.on_first([&] { write_matrix_market(folder_ / "M.mtx", product(free_, product(whole, free_))); });
}

void SystemFiles::write_nodes(const Space& space) const {
  const Context host(Backend::generic);
  const Mesh& mesh = space.mesh;
  const int dimensions = space.side > 1 ? space.side : 3;  // a surface may be curved
  std::vector<double> coordinates;
  std::vector<double> tags;
  for (const Node node : space.nodes().own) {
    coordinates.insert(coordinates.end(), mesh.points[node].begin(), mesh.points[node].begin() + dimensions);
    if (mesh.has_tags) tags.push_back(double(mesh.tags[node]));
  }
  coordinates = comm_.gather(std::move(coordinates));
  tags = comm_.gather(std::move(tags));
  comm_.on_first([&] {
    write_matrix_market(
        folder_ / "coordinates.mtx",
        DenseMatrix<double>(host, dimensions, std::ssize(coordinates) / dimensions, coordinates)
            .transposed());
    if (mesh.has_tags)
      write_matrix_market(folder_ / "node_tags.mtx", DenseVector<double>(host, tags),
                          {.field = MatrixMarketHeader::Field::integer});
  });
}

}  // namespace lafem::fem
