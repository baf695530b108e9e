// The settings of a router that are refused.
#include "flitwave/hw/core/router_params.hpp"

#include <gmock/gmock.h>

#include "flitwave/models/routing/algorithms.hpp"
#include "models/helpers.hpp"

namespace flitwave::router_params_test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string verdict(const RouterParams& params, MakeRouting* make = make_minimal_routing) {
  return refusal_of([&] { params.validate(*make(grid_of<Torus>({{4}}), {})); });
}

TEST(RouterParams, RefusesOneVcTooFewAndSaysHowManyAreNeeded) {
  EXPECT_THAT(verdict({.vcs = 1}), HasSubstr("at least 2 VCs"));
  EXPECT_EQ(verdict({.vcs = 2}), "accepted");
  for (MakeRouting* make : {make_valiant_routing, make_ugal_routing}) {
    EXPECT_THAT(verdict({.vcs = 3}, make), HasSubstr("at least 4 VCs"));
    EXPECT_THAT(verdict({.vcs = 7, .vc_sets = 2}, make), HasSubstr("at least 8 VCs (4 for each"));
    EXPECT_EQ(verdict({.vcs = 8, .vc_sets = 2}, make), "accepted");
  }
  EXPECT_EQ(verdict({.vcs = 1, .allow_deadlock = true}), "accepted");
  EXPECT_THAT(verdict({.vcs = 0, .allow_deadlock = true}), StartsWith("vcs:"));
  EXPECT_THAT(verdict({.vcs = 1, .vc_sets = 2, .allow_deadlock = true}), StartsWith("vcs:"));
}

TEST(RouterParams, RefusesSizesOutOfRange) {
  EXPECT_EQ(verdict({.vcs = kMaxVcs, .buffer_flits = kMaxFlits}), "accepted");
  EXPECT_THAT(verdict({.vcs = kMaxVcs + 1}), StartsWith("vcs:"));
  EXPECT_THAT(verdict({.vc_sets = 0}), StartsWith("vc_sets:"));
  EXPECT_THAT(verdict({.buffer_flits = 0}), StartsWith("buffer_flits:"));
  EXPECT_THAT(verdict({.buffer_flits = kMaxFlits + 1}), StartsWith("buffer_flits:"));
  EXPECT_THAT(verdict({.shared_flits = kMaxFlits + 1}), StartsWith("shared_flits:"));
  EXPECT_THAT(verdict({.pipeline = {.switch_alloc = 0}}), StartsWith("pipeline:"));
  EXPECT_THAT(verdict({.input_speedup = 0}), StartsWith("input_speedup:"));
  EXPECT_THAT(verdict({.allocator_iterations = 0}), StartsWith("allocator_iterations:"));
}

TEST(RouterParams, WholePacketSwitchingNeedsBuffersThatHoldAPacket) {
  for (const Switching switching : {Switching::virtual_cut_through, Switching::store_and_forward}) {
    EXPECT_THAT(verdict({.switching = switching, .buffer_flits = 19, .longest_packet = 20}),
                HasSubstr("at least 20 flits"));
    EXPECT_EQ(verdict({.switching = switching, .longest_packet = 20}), "accepted");
  }
  EXPECT_EQ(verdict({.buffer_flits = 1, .longest_packet = 20}), "accepted");
}

}  // namespace
}  // namespace flitwave::router_params_test
