// The crossbar's check on its outputs.
#include "flitwave/hw/blocks/crossbar.hpp"

#include <gmock/gmock.h>

#include "hw/block_rig.hpp"

namespace flitwave::crossbar_test {
namespace {

using block_rig::fails;

TEST(Checks, CrossbarConflictFiresOnTwoGrantsOfOneOutputInACycle) {
  testing::MockFunction<void(Vc)> sent;
  const struct {
    void send(const Flit& /*flit*/, Vc vc) const { on_send(vc); }
    std::function<void(Vc)> on_send;
  } port{sent.AsStdFunction()};
  EXPECT_CALL(sent, Call(3)).Times(2);
  Crossbar<Width::one_word> crossbar;
  crossbar.traverse({}, 1, 3, port);
  crossbar.traverse({}, 2, 3, port);
  EXPECT_THAT([&] { crossbar.traverse({}, 1, 0, port); }, fails(Check::crossbar_conflict, 1));
}

}  // namespace
}  // namespace flitwave::crossbar_test
