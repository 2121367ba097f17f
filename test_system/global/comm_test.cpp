#include "ranks_fixture.hpp"

namespace lafem::test {
namespace {

using CommContexts = OnRanks;

TEST_F(CommContexts, MayBeTheCallersOwn) {
  const Context named = Context::named("the caller's", backend);
  const Context own = backend == Backend::cuda ? Context::on_stream(named.stream()) : named;
  const Comm chosen = comm.on(own);
  EXPECT_EQ(chosen.context().local(), own);
  context = chosen.context();
  expect_solved(make_global_problem(context, "q1:12"), make_problem(host, "q1:12"), {});
  context = comm.context();  // before the stream goes
  if (backend == Backend::cuda && comm.size() > 1) {
    EXPECT_THAT([&] { comm.on(is_last() ? host : own); }, fails_with("all must have one backend"));
  }
}

}  // namespace
}  // namespace lafem::test
