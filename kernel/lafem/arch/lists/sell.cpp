#include <lafem/arch/lists/backend.hpp>
#include <lafem/arch/sparse/sell_tasks.hpp>

namespace lafem::detail {

template struct backend::BuiltTask<arch::MeasureSlice>;
template struct backend::BuiltTask<arch::CheckDiagonals>;
template struct backend::BuiltTask<arch::DescribeColumns>;
template struct backend::BuiltTask<arch::SizeSlice>;
template struct backend::BuiltTask<arch::PlaceSlice>;
template struct backend::BuiltTask<arch::PlaceRow>;
template struct backend::BuiltTask<arch::MeasureLongRow>;
template struct backend::BuiltTask<arch::CopyLongIndex>;
template struct backend::BuiltTask<arch::CompareRow>;
template struct backend::BuiltTask<arch::RootOfExponent>;
template struct backend::BuiltTask<arch::CountSellRow>;
template struct backend::BuiltTasks<arch::SurveyExponents>;
template struct backend::BuiltTasks<arch::FillSellRow>;
template struct backend::BuiltTasks<arch::UnpackSellRow>;

}  // namespace lafem::detail
