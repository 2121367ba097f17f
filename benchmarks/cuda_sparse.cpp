#include "cuda_sparse_peers.hpp"

namespace lafem::bench {
namespace {

using Vector = DenseVector<double>;

enum class Peer { csr, sell };

/// Our sliced ELL with these values and vectors of T, or with no format our CSR, against cuSPARSE in double.
template <class T>
void product(const Contest& c, const std::string& name, std::optional<Format> values, Peer format,
             double target) {
  const SparseMatrixCSR<double>& a = problem(c.context, name);
  auto x = random_vector<double>(c.context, a.rows(), 1);
  Vector y(c.context, a.rows());
  const auto peer =
      format == Peer::csr
          ? std::make_unique<PeerProduct>(a, y, x)
          : std::make_unique<PeerProduct>(PeerProduct::Sliced{}, a.clone(Context(Backend::generic)), y, x);
  const auto csr = a.convert<T>();
  const LinearOperator<T> ours =
      values ? LinearOperator<T>(SparseMatrixSELL<T>(csr, *values)) : LinearOperator<T>(csr);
  const auto our_x = x.convert<T>();
  auto our_y = y.convert<T>();
  const auto run = [&] { ours.apply(our_y, our_x); };
  const double bytes = bytes_moved(c.context, run);
  c.compare({run, bytes}, format == Peer::csr ? "cuSPARSE CSR" : "cuSPARSE SELL", {[&] { (*peer)(); }, bytes},
            target);
  if (const double norm = y.norm2(); y.axpy_norm2(our_y.template convert<double>(), -1) > 1e-2 * norm)
    throw Error("the products differ");
}

/// The hexahedra of a cube with n^3 nodes.
Elements hexahedra(const Context& context, int n) {
  std::vector<int> nodes;
  for (int node = 0; node < n * n * (n - 1); ++node) {
    for (int corner = 0; corner < 8 && node % n < n - 1 && node / n % n < n - 1; ++corner)
      nodes.push_back(node + (corner & 1) + (corner >> 1 & 1) * n + (corner >> 2) * n * n);
  }
  return {context, Index{n} * n * n, 8, nodes};
}

void blocks(const Contest& c, bool against_copy) {
  auto a = SparseMatrixBCSR<double>::from_elements({hexahedra(c.context, 100)}, 3);
  a.values().fill_random(2);
  auto x = random_vector<double>(c.context, a.rows(), 1);
  Vector y(c.context, a.rows());
  const auto run = [&] { a.apply(y, x); };
  const Runner ours{run, bytes_moved(c.context, run)};
  if (against_copy) return compare_with_copy(c, ours, 0.85);
  PeerProduct peer(a, y, x);
  c.compare(ours, "cuSPARSE BSR", {[&] { peer(); }, ours.work}, 1);
}

void against_products(const Contest& c, const SparseMatrixCSR<double>& a, const std::function<void()>& run,
                      double target = 1) {
  const SparseMatrixSELL<double> sell(a);
  const auto x = random_vector<double>(c.context, a.rows(), 1);
  Vector y(c.context, a.rows());
  c.compare({run}, "15 of our sliced-ELL products", {[&] { sell.apply(y, x); }, 1.0 / 15}, target);
}

void conversion(const Contest& c, const std::string& name, Format values) {
  const SparseMatrixCSR<double>& a = problem(c.context, name);
  against_products(c, a, [&] { const SparseMatrixSELL<double> converted(a, values); });
}

void assembly(const Contest& c) {
  const Elements elements = hexahedra(c.context, 160);
  auto a = SparseMatrixCSR<double>::from_elements({elements});
  const Assembler<double> assembler(a, elements);
  const auto matrices = random_vector<double>(c.context, 64 * elements.count(), 1);
  const auto assemble = [&] {
    a.values().fill(0);
    assembler.add(matrices);
  };
  assemble();
  against_products(c, a, assemble);
}

/// Against the same matrix without it.
void long_row(const Contest& c) {
  const SparseMatrixCSR<double>& a = problem(c.context, "rough:160");
  std::vector<Triplet<double>> row(a.rows());
  for (Index j = 0; j < a.rows(); ++j) row[j] = {77, j, 1};
  const SparseMatrixSELL<double> with(
      sum(a, SparseMatrixCSR<double>::from_triplets(c.context, a.rows(), a.rows(), row)));
  const SparseMatrixSELL<double> without(a);
  const auto x = random_vector<double>(c.context, a.rows(), 1);
  Vector y(c.context, a.rows());
  c.compare({[&] { with.apply(y, x); }}, "with no full row", {[&] { without.apply(y, x); }});
}

const bool cuda_sparse_entered = [] {
  const auto add = [](const std::string& name, const std::function<void(const Contest&)>& body) {
    enter(Backend::cuda, "sparse/" + name, body);
  };
  for (const auto& entry :
       {std::pair<std::string, double>{"laplace7:200", 0}, {"tets:200", 1.15}, {"rough:160", 1.4}}) {
    const std::string name = entry.first;
    const bool rough = name == "rough:160";
    add(name + "/csr", [=](const Contest& c) { product<double>(c, name, {}, Peer::csr, 0); });
    add(name + "/double",
        [=](const Contest& c) { product<double>(c, name, Format::float64, Peer::csr, entry.second); });
    add(name + "/double/sell",
        [=](const Contest& c) { product<double>(c, name, Format::float64, Peer::sell, 1); });
    add(name + "/float",
        [=](const Contest& c) { product<float>(c, name, Format::float32, Peer::csr, rough ? 2.2 : 0); });
    add(name + "/half",
        [=](const Contest& c) { product<float>(c, name, Format::half, Peer::csr, rough ? 3 : 0); });
    add(name + "/convert", [=](const Contest& c) { conversion(c, name, Format::float64); });
    add(name + "/convert/half", [=](const Contest& c) { conversion(c, name, Format::half); });
  }
  add("long_row", long_row);
  add("blocks/copy", [](const Contest& c) { blocks(c, true); });
  add("blocks/cusparse", [](const Contest& c) { blocks(c, false); });
  add("assembly", assembly);
  return true;
}();

}  // namespace
}  // namespace lafem::bench
