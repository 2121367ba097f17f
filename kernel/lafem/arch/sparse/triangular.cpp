#include <lafem/arch/sparse/index_lists.hpp>
#include <lafem/arch/sparse/triangular.hpp>

namespace lafem::detail {

/// Rows of one depth can run side by side, so a GPU takes them in that order.
TriangleSweep::TriangleSweep(const Context& context, const SparseTriangle& triangle) : t_(triangle) {
  if (context.backend() == Backend::generic) {
    fronts_ = Wavefronts(t_);
    return;
  }
  flags_ = {context, t_.a.rows + 1};
  const Array<Column> depths(context, t_.a.rows);
  run(context, FindDepth{depths});
  order_ = arch::group_by_key(context, depths, t_.a.rows, t_.a.rows).places.buffer;
}

}  // namespace lafem::detail
