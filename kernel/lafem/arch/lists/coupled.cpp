#include <lafem/arch/coupled/edge_tasks.hpp>
#include <lafem/arch/coupled/field_tasks.hpp>
#include <lafem/arch/krylov/cocg.hpp>
#include <lafem/arch/lists/backend.hpp>

namespace lafem::detail {

template struct backend::BuiltTasks<arch::LabelMultiplier>;
template struct backend::BuiltTasks<arch::DrawProbe>;
template struct backend::BuiltTask<arch::FlagField>;
template struct backend::BuiltTask<arch::PlaceInField>;
template struct backend::BuiltTasks<arch::TakeFieldRow>;
template struct backend::BuiltTasks<arch::CutLoneMultiplier>;

template struct backend::BuiltTasks<arch::FindTangent>;
template struct backend::BuiltTasks<arch::AverageEnds>;
template struct backend::BuiltTasks<arch::WeighByTangents>;
template struct backend::BuiltTasks<arch::SizeOfTerms>;
template struct backend::BuiltTasks<arch::FindPhase>;
template struct backend::BuiltTasks<arch::MakeDefinite>;

template struct backend::Built<arch::BilinearDot>;
template struct backend::BuiltTask<arch::CocgAdvance>;

}  // namespace lafem::detail
