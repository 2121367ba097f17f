#include <lafem/arch/analysis/balance_tasks.hpp>
#include <lafem/arch/analysis/constraint_tasks.hpp>
#include <lafem/arch/analysis/locality_tasks.hpp>
#include <lafem/arch/analysis/node_tasks.hpp>
#include <lafem/arch/analysis/residual_tasks.hpp>
#include <lafem/arch/lists/backend.hpp>

namespace lafem::detail {

template struct backend::BuiltTasks<arch::SampleBalance>;

template struct backend::BuiltTasks<arch::ClassifyRow>;
template struct backend::BuiltTasks<arch::ListConstraint>;
template struct backend::BuiltTasks<arch::DecoupleConstraint>;
template struct backend::BuiltTasks<arch::SolveConstraint>;
template struct backend::BuiltTasks<arch::SetConstrained>;
template struct backend::BuiltTasks<arch::CheckEmptyRow>;

template struct backend::BuiltTask<arch::CountLabels>;
template struct backend::BuiltTasks<arch::LabelDiagonal>;
template struct backend::BuiltTask<arch::LabelLongRow>;
template struct backend::BuiltTasks<arch::SumRow>;
template struct backend::BuiltTasks<arch::MarkColumns>;
template struct backend::BuiltTasks<arch::MeasureSkew>;

template struct backend::BuiltTasks<arch::PlantRow>;
template struct backend::BuiltTask<arch::GatherBits>;
template struct backend::BuiltTask<arch::FindFreeRoot>;
template struct backend::BuiltTasks<arch::LinkRow>;
template struct backend::BuiltTask<arch::DescribePart>;
template struct backend::BuiltTasks<arch::LinkGhosts>;
template struct backend::BuiltTasks<arch::WriteTranslation>;

template struct backend::BuiltTasks<arch::SampleNodes>;
template struct backend::BuiltTask<arch::SpellOutLayout>;
template struct backend::BuiltTask<arch::GroupTwins>;
template struct backend::BuiltTasks<arch::AdoptComponent>;

template struct backend::BuiltTasks<arch::SizeOfResidual>;
template struct backend::BuiltTasks<arch::LargestTerm>;

template struct backend::BuiltTask<arch::SampleNearness>;
template struct backend::BuiltTask<arch::SowCluster>;
template struct backend::BuiltTask<arch::GrowCluster>;
template struct backend::BuiltTask<arch::SampleClusterEdges>;
template struct backend::BuiltTask<arch::CountClusterEdges>;
template struct backend::BuiltTask<arch::InvertOrder>;
template struct backend::BuiltTask<arch::OrderUnknown>;
template struct backend::BuiltTask<arch::MeasureOrderedRow>;
template struct backend::BuiltTasks<arch::PermuteRow>;

}  // namespace lafem::detail
