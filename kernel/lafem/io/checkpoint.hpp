// Checkpoints: any named containers in one binary file, which every later release reads into any backend. The
// format is in docs/files.md.
#pragma once

#include <lafem/io/checkpoint/codecs.hpp>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace lafem {

namespace detail::checkpoint {
struct Insides;
}

/// Writes containers as they are added. The file appears on commit(); until then, and after any failure, one
/// that was there stays as it was.
class CheckpointWriter {
 public:
  /// Starts a checkpoint. Throws FileError if the path cannot be written.
  explicit CheckpointWriter(const std::filesystem::path& path);
  CheckpointWriter(const CheckpointWriter&) = delete;
  CheckpointWriter& operator=(const CheckpointWriter&) = delete;
  ~CheckpointWriter();

  /// Writes any vector, matrix or batch, an IndexMap or a double, under a new name of 1 to 255 bytes. Waits.
  template <class Container>
  void add(std::string_view name, const Container& container) {
    write(name, detail::checkpoint::parts_of(container));
  }

  /// Finishes the file, and puts it in the place of any that was there.
  void commit();

 private:
  friend detail::checkpoint::Insides;

  void write(std::string_view name, const detail::checkpoint::Parts& parts);

  struct State;
  std::unique_ptr<State> state_;
};

/// What a checkpoint says of one container. Grows only at the end.
struct CheckpointItem {
  std::string name;  ///< The container was added under this name.
  std::string kind;  ///< The kind of container is "vector", "csr", ...
  Format format;     ///< The format in which the entries are stored.
  Index rows;        ///< The number of rows, or a vector's size.
  Index columns;     ///< The number of columns, which is 1 for a vector.
  Index bytes;       ///< The size of the container's arrays in the file.
};

/// Opens a checkpoint and checks its table of contents. Whatever is wrong with the file throws FileError.
class CheckpointReader {
 public:
  /// Opens the file, and reads its table of contents but no container. A reader cannot be copied.
  explicit CheckpointReader(const std::filesystem::path& path);
  CheckpointReader(const CheckpointReader&) = delete;
  CheckpointReader& operator=(const CheckpointReader&) = delete;
  ~CheckpointReader();

  /// Whether the path is a regular file that starts as a checkpoint does.
  static bool recognizes(const std::filesystem::path& path);

  /// The version of the checkpoint format in which the file was written.
  int version() const;

  /// The table of contents, in the order in which the containers were added.
  const std::vector<CheckpointItem>& items() const { return items_; }

  /// The entry of the table of contents with this name. Throws, listing the names, if there is none.
  const CheckpointItem& item(std::string_view name) const;

  /// The container as it was written, or with wider entries. Any sparse matrix can also be read as a
  /// SparseMatrixCSR, any vector as a DenseVector, and a MultiVector as a DenseMatrix.
  template <class Container>
  Container read(const Context& context, std::string_view name) const {
    const detail::checkpoint::Source source(*archive_, &item(name) - items_.data(), context);
    try {
      return detail::checkpoint::restore(source, std::type_identity<Container>{});
    } catch (const ArgumentError& error) {
      source.refuse(error.what());
    }
  }

  /// Checks the checksums of all items.
  void verify() const;

 private:
  friend detail::checkpoint::Insides;

  std::unique_ptr<detail::checkpoint::Archive> archive_;
  std::vector<CheckpointItem> items_;
};

}  // namespace lafem
