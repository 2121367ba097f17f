#include <lafem/arch/lists/backend.hpp>
#include <lafem/arch/sparse/csr_check.hpp>
#include <lafem/arch/sparse/filter_tasks.hpp>
#include <lafem/arch/sparse/grouping_tasks.hpp>
#include <lafem/arch/sparse/index_lists.hpp>
#include <lafem/arch/sparse/pattern_tasks.hpp>
#include <lafem/arch/sparse/value_tasks.hpp>

namespace lafem::detail {

template struct backend::BuiltTask<arch::CheckCsrRow>;
template struct backend::BuiltTask<arch::CopyIndex>;
template struct backend::BuiltTask<arch::ListFilledRow>;

template struct backend::BuiltTask<arch::CountInSteps>;
template struct backend::BuiltTask<arch::DivideIndex>;
template struct backend::BuiltTask<arch::LookUpIndex>;
template struct backend::BuiltTask<arch::NoteLength>;
template struct backend::BuiltTask<arch::SpreadRowNumber>;
template struct backend::BuiltTask<arch::SortElement>;
template struct backend::BuiltTask<arch::ExpandRow>;
template struct backend::BuiltTask<arch::ExpandBands>;
template struct backend::BuiltTask<arch::UniteRows>;
template struct backend::BuiltTask<arch::MarkBands>;
template struct backend::BuiltTask<arch::SpreadOffsets>;
template struct backend::BuiltTask<arch::AddLength>;

template struct backend::BuiltTask<arch::CountFullBlocks>;
template struct backend::BuiltTasks<arch::CopyFullBlock>;
template struct backend::BuiltTask<arch::ListBlocks>;
template struct backend::BuiltTasks<arch::FillBlockRow>;
template struct backend::BuiltTasks<arch::TransposeBlock>;

template struct backend::BuiltTasks<arch::GatherValue>;
template struct backend::BuiltTasks<arch::ConjugateValue>;
template struct backend::BuiltTasks<arch::AddRow>;
template struct backend::BuiltTasks<arch::AppendRow>;
template struct backend::BuiltTasks<arch::FillBands>;
template struct backend::BuiltTasks<arch::TakeDiagonal>;
template struct backend::BuiltTasks<arch::ScaleRow>;

template struct backend::BuiltTasks<arch::SetEntry>;
template struct backend::BuiltTasks<arch::RemoveNormals>;
template struct backend::BuiltTask<arch::CheckDiagonalEntry>;
template struct backend::BuiltTasks<arch::ReplaceRow>;
template struct backend::BuiltTask<arch::NumberEntry>;
template struct backend::BuiltTasks<arch::EliminateColumns>;
template struct backend::BuiltTasks<arch::AddElementEntries>;

}  // namespace lafem::detail
