#include <lafem/arch/sparse/algebra.hpp>
#include <lafem/container/containers.hpp>
#include <lafem/container/sparse/csr_builder.hpp>
#include <lafem/global/split_csr.hpp>
#include <lafem/util/host_memory.hpp>

namespace lafem::detail {
namespace {

/// Calls visit(row, column, value) on the host.
template <class Visit>
void each_entry(const CsrStorage& a, const Visit& visit) {
  if (a.nonzeros == 0) return;
  const CsrStorage on_host = a.on_host();
  const CsrView view = on_host.view();
  with_type(ArithmeticTypes{}, a.format, [&]<class V>(V) {
    for (Index row = 0; row < a.rows; ++row) {
      for (Index k = view.offsets[row]; k < view.offsets[row + 1]; ++k)
        visit(row, Index{view.indices[k]}, cast<Cell>(view.value<V>(k)));
    }
  });
}

Numbering covering_columns(const Ranges& columns, const GlobalEntries& entries) {
  std::vector<Index> indices;
  for (const GlobalEntry& entry : entries) {
    if (!columns.owns(entry.column) && (indices.empty() || indices.back() != entry.column))
      indices.push_back(entry.column);
  }
  return Numbering::covering(columns, std::move(indices));
}

GlobalEntries send_to_owners(const Context& context, const Ranges& rows, GlobalEntries entries) {
  Parcels<GlobalEntry> outgoing(rank_count(context));
  std::erase_if(entries, [&](const GlobalEntry& entry) {
    if (!rows.owns(entry.row)) outgoing[rows.owner(entry.row)].push_back(entry);
    return !rows.owns(entry.row);
  });
  outgoing[own_rank(context)] = std::move(entries);
  return joined(exchange(context, std::move(outgoing)));
}

/// Adds entries from anywhere to a rank's own block.
SplitCsr complete(const Context& context, const Ranges& rows, const Ranges& columns, CsrStorage own,
                  GlobalEntries entries) {
  entries = send_to_owners(context, rows, std::move(entries));
  Numbering numbering = covering_columns(columns, entries);
  check_sparse_shape("a rank's part of a matrix", rows.own(), numbering.size());
  GlobalEntries outside;
  for (GlobalEntry& entry : entries) {
    entry.row -= rows.first();
    entry.column = numbering.local(entry.column);
    if (entry.column >= own.columns) outside.push_back({entry.row, entry.column - own.columns, entry.value});
  }
  std::erase_if(entries, [&](const GlobalEntry& entry) { return entry.column >= own.columns; });
  if (!entries.empty()) {
    const CsrStorage further =
        from_entries(own.context, own.format, own.rows, own.columns, std::exchange(entries, {}));
    release_temporaries(own);
    own = arch::matrix_sum(own, further);
  }

  const CsrStorage ghost =
      from_entries(own.context, own.format, own.rows, std::ssize(numbering.ghosts), outside);
  return {context, rows, own, ghost,
          ranks_of(context) != nullptr ? std::make_shared<Halo>(context, std::move(numbering)) : nullptr};
}

}  // namespace

SplitCsr SplitCsr::of(CsrStorage own) {
  const Context context = std::exchange(own.context, own.context.local());
  const Ranges rows(context, own.rows);
  if (ranks_of(context) == nullptr) return {context, rows, own, {context, own.format}, nullptr};
  return complete(context, rows, {context, own.columns}, own, {});
}

SplitCsr SplitCsr::assemble(const Context& context, CsrStorage local, const Numbering& rows,
                            const Numbering& columns, GlobalEntries further) {
  if (ranks_of(context) == nullptr && further.empty()) return of(local);
  const Index own_rows = rows.ranges.own();
  const Index own_columns = columns.ranges.own();
  const CsrStorage beside = arch::submatrix(local, {0, own_rows}, {own_columns, local.columns - own_columns});
  const CsrStorage below = arch::submatrix(local, {own_rows, local.rows - own_rows}, {0, local.columns});
  release_temporaries(local);
  local = arch::submatrix(local, {0, own_rows}, {0, own_columns});
  release_temporaries(local);
  further = joined<GlobalEntry>({std::move(further), entries_of(beside, rows, columns, 0, own_columns),
                                 entries_of(below, rows, columns, own_rows, 0)});
  return complete(context, rows.ranges, columns.ranges, std::move(local), std::move(further));
}

SplitCsr SplitCsr::assemble(const Context& context, Format format, const Ranges& rows, const Ranges& columns,
                            GlobalEntries entries) {
  check_sparse_shape("a rank's part of a matrix", rows.own(), columns.own());
  return complete(context, rows, columns,
                  from_entries(context.local(), format, rows.own(), columns.own(), {}), std::move(entries));
}

CsrStorage SplitCsr::extended() const {
  if (ghost.columns == 0) return own;
  const arch::Part parts[] = {{own, 0, 0, {1, 0}}, {ghost, 0, own.columns, {1, 0}}};
  return arch::join(own.context, own.format, own.rows, own.columns + ghost.columns, parts);
}

CsrStorage RankRows::ghost_after_own() const {
  if (!halo) return ghost;
  const arch::Part part{ghost, 0, halo->numbering.ranges.own(), {1, 0}};
  return arch::join(ghost.context, ghost.format, ghost.rows, halo->numbering.size(), {&part, 1});
}

/// The numbers travel as floats, whose bits stay as they are.
Array<Column> RankRows::with_ghosts(const Array<Column>& numbers) const {
  if (!halo) return numbers;
  const WorkVector all = halo->extend({numbers.data(), rows.own(), Format::float32});
  Array<Column> extended(context, all.size);
  device_of(context)->copy(extended.data(), all.data, all.bytes());
  return extended;
}

CsrStorage pattern_on_first(const SplitCsr& a) {
  const Context host(Backend::generic);
  if (!a.halo) return a.context.backend() == Backend::generic ? a.own : a.own.with_pattern(host);
  const CsrStorage part = a.extended().with_pattern(host);
  std::vector<Index> lengths(part.rows);
  std::vector<Column> columns(part.nonzeros);
  for (Index row = 0; row < part.rows; ++row) lengths[row] = part.view().length(row);
  std::transform(part.view().indices, part.view().indices + part.nonzeros, columns.begin(),
                 [&](Column column) { return static_cast<Column>(a.halo->numbering.global(column)); });
  lengths = gather_on_first(a.context, std::move(lengths));
  columns = gather_on_first(a.context, std::move(columns));
  lengths.push_back(0);
  const CsrStorage whole = CsrStorage::with_lengths(host, a.rows.total(), {host, lengths});
  std::ranges::copy(columns, whole.columns_to_fill());
  return whole;
}

GlobalEntries SplitCsr::entries() const { return entries_of(extended(), {rows}, columns()); }

GlobalEntries entries_of(const CsrStorage& local, const Numbering& rows, const Numbering& columns,
                         Index first_row, Index first_column) {
  GlobalEntries entries;
  entries.reserve(local.nonzeros);
  each_entry(local, [&](Index row, Index column, Cell value) {
    entries.push_back({rows.global(first_row + row), columns.global(first_column + column), value});
  });
  return entries;
}

void release_temporaries(const CsrStorage& worked_on) {
  constexpr Index least_entries = Index{1} << 20;
  if (worked_on.context.backend() == Backend::generic && worked_on.nonzeros > least_entries)
    return_free_host_memory();
}

CsrStorage from_entries(const Context& context, Format format, Index rows, Index columns,
                        const GlobalEntries& entries) {
  const auto build = [&]<class T>(T) {
    CsrBuilder<T> builder(rows, columns);
    builder.scatter(std::ssize(entries), [&](const auto& take) {
      for (const auto& [row, column, value] : entries) take(row, column, from_cell<T>(value));
    });
    return Containers::storage(std::move(builder).finish(context)).in_format(format);
  };
  return is_complex_format(format) ? build(std::complex<double>{}) : build(0.0);
}

std::pair<CsrStorage, Numbering> fetch_rows(const Halo& halo, const CsrStorage& a, const Numbering& columns) {
  const std::vector<Column> listed = joined(halo.wanted);
  const Array<Column> map(a.context, listed);
  std::vector<int> readers;
  for (int rank = 0; rank < std::ssize(halo.wanted); ++rank)
    readers.insert(readers.end(), halo.wanted[rank].size(), rank);

  Parcels<GlobalEntry> outgoing(halo.wanted.size());
  each_entry(arch::select_rows(a, {map.data(), false}, map.size()), [&](Index k, Index column, Cell value) {
    outgoing[readers[k]].push_back({halo.numbering.global(listed[k]), columns.global(column), value});
  });
  GlobalEntries entries = joined(exchange(halo.context, std::move(outgoing)));
  Numbering theirs = covering_columns(columns.ranges, entries);
  for (GlobalEntry& entry : entries)
    entry = {halo.numbering.ghost(entry.row), theirs.local(entry.column), entry.value};
  return {from_entries(a.context, a.format, halo.ghost_count(), theirs.size(), entries), std::move(theirs)};
}

}  // namespace lafem::detail
