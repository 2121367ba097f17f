// The readers of the formats other than Matrix Market. Each parses a whole file on one thread.
#pragma once

#include <lafem/io/matrix_file.hpp>
#include <lafem/io/matrix_market/body.hpp>

#include <vector>

namespace lafem::detail {

/// Entries as they are read. Those of an array come column by column, and have no indices.
struct EntryList {
  /// A list of single entries, whose indices count from 0.
  static EntryList sparse(Index rows, Index columns, bool is_complex);

  /// All entries of a matrix, given row by row or column by column; complex ones as two numbers.
  static EntryList dense(Index rows, Index columns, bool is_complex, const std::vector<double>& numbers,
                         bool by_rows);

  void add(Index row, Index column, std::complex<double> value);

  /// Returns the entries with values of type V, which is double or std::complex<double>. Throws FileError if
  /// a value is too large for the target format, or is complex while that format is real.
  template <class V>
  MarketEntries<V> as(const std::string& name, Format target) const;

  MatrixMarketHeader header;
  std::vector<Column> rows{};
  std::vector<Column> columns{};
  std::vector<double> numbers{};
};

/// Whether it has entries on both sides of the diagonal.
bool has_both_triangles(const EntryList& list);

struct FileEntries {
  FileFormat format;
  EntryList first;
  std::optional<EntryList> right_hand_sides{};
};

/// These recognise their format by the first bytes of a file.
bool is_petsc_binary(std::string_view start);
bool is_rutherford_boeing(std::string_view start);

FileEntries read_petsc_binary(InputFile file);
FileEntries read_rutherford_boeing(InputFile file);

/// The prefix that hypre's parts share, if the path is that or the first part's name.
std::optional<std::filesystem::path> hypre_prefix(const std::filesystem::path& path);
FileEntries read_hypre_parts(const std::filesystem::path& prefix);

/// Numbers with no signature: a table, triplets, or Abaqus's entries.
FileEntries read_bare_numbers(InputFile file, FileContent wanted);

}  // namespace lafem::detail
