#include <lafem/arch/amg/aggregates.hpp>
#include <lafem/arch/amg/block_products.hpp>
#include <lafem/arch/amg/block_prolongation.hpp>
#include <lafem/arch/amg/modes.hpp>
#include <lafem/arch/amg/node_strength.hpp>
#include <lafem/arch/amg/prolongation.hpp>
#include <lafem/arch/amg/reduction.hpp>
#include <lafem/arch/amg/thinning.hpp>
#include <lafem/arch/lists/backend.hpp>

namespace lafem::detail {

template struct backend::BuiltTasks<arch::FindLargestCoupling>;
template struct backend::BuiltTasks<arch::MarkStrong>;
template struct backend::BuiltTasks<arch::ListStrong>;
template struct backend::BuiltTasks<arch::MeasureBlock>;
template struct backend::BuiltTasks<arch::FindLargestAtBorder>;
template struct backend::BuiltTasks<arch::ListStrongAtBorder>;
template struct backend::BuiltTasks<arch::SetLongRow>;

template struct backend::BuiltTask<arch::Nominate>;
template struct backend::BuiltTask<arch::LookAround>;
template struct backend::BuiltTask<arch::Decide>;
template struct backend::BuiltTask<arch::MarkNeighbours>;
template struct backend::BuiltTask<arch::RuleOut>;
template struct backend::BuiltTask<arch::JoinRoot>;
template struct backend::BuiltTask<arch::JoinNeighbours>;
template struct backend::BuiltTask<arch::NumberAggregate>;
template struct backend::BuiltTask<arch::LookUpAggregate>;

template struct backend::BuiltTasks<arch::InterleaveModes>;
template struct backend::BuiltTask<arch::PlaceUnknown>;
template struct backend::BuiltTask<arch::TurnAboutAxes>;
template struct backend::BuiltTask<arch::DiagonalFromInverse>;

template struct backend::BuiltTask<arch::RenumberAggregate>;
template struct backend::BuiltTask<arch::ListTentative>;
template struct backend::BuiltTasks<arch::OrthonormaliseModes>;
template struct backend::BuiltTasks<arch::SmoothProlongation>;
template struct backend::BuiltTasks<arch::DropNullRow>;
template struct backend::BuiltTasks<arch::FilterImage>;
template struct backend::BuiltTasks<arch::SubtractImage>;

template struct backend::BuiltTask<arch::NumberSlot>;
template struct backend::BuiltTasks<arch::GatherBlocks>;
template struct backend::BuiltTasks<arch::InvertNode>;
template struct backend::BuiltTask<arch::SumBlockProducts<2, 2, 2>>;
template struct backend::BuiltTask<arch::SumBlockProducts<2, 2, 3>>;
template struct backend::BuiltTask<arch::SumBlockProducts<3, 2, 3>>;
template struct backend::BuiltTask<arch::SumBlockProducts<3, 3, 3>>;
template struct backend::BuiltTask<arch::SumBlockProducts<3, 3, 6>>;
template struct backend::BuiltTask<arch::SumBlockProducts<6, 3, 6>>;
template struct backend::BuiltTask<arch::SumBlockProducts<6, 6, 6>>;

template struct backend::BuiltTask<arch::FindThreshold>;
template struct backend::BuiltTask<arch::ListAboveThreshold>;
template struct backend::BuiltTask<arch::RestoreRowSum>;
template struct backend::BuiltTask<arch::RankPoint>;
template struct backend::BuiltTask<arch::SplitPoint>;
template struct backend::BuiltTask<arch::ListCoarsePoint>;
template struct backend::BuiltTask<arch::AverageSources>;
template struct backend::BuiltTask<arch::RelaxFinePoint>;
template struct backend::BuiltTask<arch::FitDiagonalInverse>;

}  // namespace lafem::detail
