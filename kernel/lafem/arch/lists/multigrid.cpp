#include <lafem/arch/amg/aggregates.hpp>
#include <lafem/arch/amg/block_prolongation.hpp>
#include <lafem/arch/amg/prolongation.hpp>
#include <lafem/arch/amg/strength.hpp>
#include <lafem/arch/lists/backend.hpp>

namespace lafem::detail {

template struct backend::BuiltTasks<arch::FindLargestCoupling>;
template struct backend::BuiltTasks<arch::ListStrong>;
template struct backend::BuiltTasks<arch::MeasureBlocks>;
template struct backend::BuiltTasks<arch::SetLongRow>;

template struct backend::BuiltTask<arch::Nominate>;
template struct backend::BuiltTask<arch::LookAround>;
template struct backend::BuiltTask<arch::Decide>;
template struct backend::BuiltTask<arch::JoinRoot>;
template struct backend::BuiltTask<arch::JoinNeighbours>;
template struct backend::BuiltTask<arch::NumberAggregate>;
template struct backend::BuiltTask<arch::LookUpAggregate>;

template struct backend::BuiltTasks<arch::ConstantModes>;
template struct backend::BuiltTask<arch::RenumberAggregate>;
template struct backend::BuiltTask<arch::ListTentative>;
template struct backend::BuiltTasks<arch::OrthonormaliseModes>;
template struct backend::BuiltTasks<arch::SmoothProlongation>;
template struct backend::BuiltTasks<arch::DropNullRow>;
template struct backend::BuiltTask<arch::ListModeColumns>;
template struct backend::BuiltTasks<arch::FilterImage>;
template struct backend::BuiltTasks<arch::SubtractImage>;

template struct backend::BuiltTask<arch::ListCoupledNodes>;
template struct backend::BuiltTasks<arch::GatherBlocks>;
template struct backend::BuiltTasks<arch::InvertNode>;
template struct backend::BuiltTasks<arch::SampleBalance>;
template struct backend::BuiltTask<arch::SumBlockProducts<2, 2, 2>>;
template struct backend::BuiltTask<arch::SumBlockProducts<2, 2, 3>>;
template struct backend::BuiltTask<arch::SumBlockProducts<3, 2, 3>>;
template struct backend::BuiltTask<arch::SumBlockProducts<3, 3, 3>>;
template struct backend::BuiltTask<arch::SumBlockProducts<3, 3, 6>>;
template struct backend::BuiltTask<arch::SumBlockProducts<6, 3, 6>>;
template struct backend::BuiltTask<arch::SumBlockProducts<6, 6, 6>>;

}  // namespace lafem::detail
