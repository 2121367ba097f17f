#include <lafem/io/formats/formats.hpp>
#include <lafem/io/matrix_market/containers.hpp>
#include <lafem/io/words.hpp>
#include <lafem/util/host_memory.hpp>

#include <array>

namespace lafem {

using namespace detail;

namespace {

constexpr Index signature_bytes = 1 << 12;

struct ForeignFormat {
  std::string_view signature;
  std::string_view name;
  std::string_view remedy;
};

constexpr ForeignFormat foreign_formats[] = {
    {"PK\x03\x04", "a ZIP archive, such as SciPy's .npz or a workbook",
     R"text(save a workbook as .csv, or convert an .npz with: python -c "import scipy.io as i, scipy.sparse as s; i.mmwrite('A.mtx', s.load_npz('A.npz'))")text"},
    {"\x93NUMPY", "NumPy's .npy",
     R"text(convert it with: python -c "import numpy as n; n.savetxt('b.txt', n.load('b.npy'))")text"},
    {"MATLAB 7.3", "MATLAB's .mat of version 7.3",
     "convert it in MATLAB with: [i, j, v] = find(A); writematrix([i, j, v], 'A.dat')"},
    {"MATLAB", "MATLAB's .mat",
     R"text(convert it with: python -c "import scipy.io as i; i.mmwrite('A.mtx', i.loadmat('A.mat')['A'])")text"},
    {"\x89HDF", "HDF5", "write Matrix Market from the program that made it"},
    {"\x89LAFEM", "a checkpoint", "a CheckpointReader opens it, from a regular file"},
    {"Mat Object:", "the text of PETSc's viewer", "write it with -ksp_view_mat binary:A.petsc"},
    {"Vec Object:", "the text of PETSc's viewer", "write it with -ksp_view_rhs binary:b.petsc"},
    {"%%NVAMGBinary", "AmgX's binary format", "write it with matrix_writer=matrixmarket"},
};

/// The banner may be in any of the first lines, so that the reader of Matrix Market can name what precedes
/// it.
bool has_market_banner(std::string_view start) {
  if (start.starts_with(byte_order_mark)) start.remove_prefix(byte_order_mark.size());
  const std::string text = std::string(start) + '\n';
  for (Words words(text); !words.at_end(); words.next_line()) {
    if (is_market_banner(words.word())) return true;
  }
  return false;
}

}  // namespace

std::string_view to_string(FileFormat format) {
  constexpr std::array names{"Matrix Market", "PETSc binary", "Rutherford-Boeing", "hypre IJ", "triplets",
                             "Abaqus",        "table"};
  return names.at(static_cast<std::size_t>(format));
}

struct MatrixReader::State {
  State(const std::filesystem::path& path, FileContent wanted) : name(path.string()) {
    if (const auto prefix = hypre_prefix(path)) parsed = read_hypre_parts(*prefix);
    else open(InputFile(path), wanted);
    if (!parsed.right_hand_sides || wanted != FileContent::vectors) return;
    parsed.first = std::move(*parsed.right_hand_sides);
    parsed.right_hand_sides.reset();
  }
  State(std::string file, FileEntries entries) : name(std::move(file)), parsed(std::move(entries)) {}

  void open(InputFile file, FileContent wanted) {
    name = file.name();
    const std::string start(InputFiles::peek(file, signature_bytes));
    if (has_market_banner(start)) {
      market = std::make_unique<MarketFile>(std::move(file));
      return;
    }
    for (const auto& [signature, format, remedy] : foreign_formats) {
      if (start.starts_with(signature))
        fail<FileError>("{}: this is {}, which is not read here; {}", name, format, remedy);
    }
    if (is_petsc_binary(start)) parsed = read_petsc_binary(std::move(file));
    else if (is_rutherford_boeing(start)) parsed = read_rutherford_boeing(std::move(file));
    else parsed = read_bare_numbers(std::move(file), wanted);
  }

  /// Gives out the entries, once. Throws FileError unless the host has `bytes` free for the container.
  template <class T>
  MarketEntries<Number<T>> take_entries(double bytes) {
    if (std::exchange(was_read, true)) fail("{}: a MatrixReader reads only once", name);
    const MatrixMarketHeader header = parsed.first.header;
    if (bytes > double(available_host_memory()))
      fail<FileError>("{}: a {} x {} matrix needs {} of memory to read, and {}", name, header.rows,
                      header.columns, byte_text(bytes), available_host_memory_text());
    return std::exchange(parsed.first, {header}).as<Number<T>>(name, format_of<T>);
  }

  template <class T>
  DenseVector<T> all_entries(const Context& context) {
    const MatrixMarketHeader& header = parsed.first.header;
    const double bytes = double(header.rows) * double(header.columns) * (sizeof(Number<T>) + sizeof(T));
    return dense_from<T>(take_entries<T>(bytes), context);
  }

  std::string name;
  std::unique_ptr<MarketFile> market;
  FileEntries parsed{FileFormat::matrix_market, {}};
  bool was_read = false;
};

MatrixReader::MatrixReader(const std::filesystem::path& path, FileContent wanted)
    : state_(std::make_unique<State>(path, wanted)) {}
MatrixReader::MatrixReader(std::unique_ptr<State> state) : state_(std::move(state)) {}
MatrixReader::MatrixReader(MatrixReader&& other) noexcept = default;
MatrixReader& MatrixReader::operator=(MatrixReader&& other) noexcept = default;
MatrixReader::~MatrixReader() = default;

MatrixReader::State& MatrixReader::state() const {
  if (!state_) fail("a MatrixReader is used after it was moved from");
  return *state_;
}

FileFormat MatrixReader::format() const { return state().parsed.format; }

const MatrixMarketHeader& MatrixReader::header() const {
  return state().market ? state().market->header : state().parsed.first.header;
}

std::optional<MatrixReader> MatrixReader::take_right_hand_sides() {
  std::optional<EntryList> vectors = std::exchange(state().parsed.right_hand_sides, {});
  if (!vectors) return std::nullopt;
  return MatrixReader(std::make_unique<State>(state().name, FileEntries{format(), std::move(*vectors)}));
}

template <ArithmeticEntry T>
SparseMatrixCSR<T> MatrixReader::sparse_matrix(const Context& context) {
  if (state().market) return read_market(*state().market, context, std::type_identity<SparseMatrixCSR<T>>{});
  return sparse_from<T>(state().take_entries<T>(bytes_per_sparse_row * double(header().rows)), context);
}

template <ArithmeticEntry T>
DenseMatrix<T> MatrixReader::dense_matrix(const Context& context) {
  if (state().market) return read_market(*state().market, context, std::type_identity<DenseMatrix<T>>{});
  return Containers::matrix<T>(context, Containers::buffer(state().all_entries<T>(context)), header().rows,
                               header().columns);
}

template <ArithmeticEntry T>
DenseVector<T> MatrixReader::vector(const Context& context) {
  if (state().market) return read_market(*state().market, context, std::type_identity<DenseVector<T>>{});
  if (header().rows != 1 && header().columns != 1)
    fail<FileError>("{}: the file holds a {} x {} matrix, not a vector", state().name, header().rows,
                    header().columns);
  return state().all_entries<T>(context);
}

#define LAFEM_INSTANTIATE_READER(T)                                        \
  template SparseMatrixCSR<T> MatrixReader::sparse_matrix(const Context&); \
  template DenseMatrix<T> MatrixReader::dense_matrix(const Context&);      \
  template DenseVector<T> MatrixReader::vector(const Context&);
LAFEM_INSTANTIATE_READER(float)
LAFEM_INSTANTIATE_READER(double)
LAFEM_INSTANTIATE_READER(std::complex<float>)
LAFEM_INSTANTIATE_READER(std::complex<double>)

}  // namespace lafem
