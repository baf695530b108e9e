// Butterfly and multibutterfly: n + 1 stages of d^n routers, with one-way links from each stage to the next.
//
// Router id = stage * d^n + row. Terminals send into stage 0 and receive from stage n. The links out of stage
// s settle digit s of the row, counted from the most significant. In a butterfly they keep the other digits.
// In a multibutterfly each value of the digit has several links, to random rows that agree in the digits so
// far.
//
// For a second pass, the router in row x of the last stage has copies of the links out of row x of the first.
// Only a second leg takes one, and only as its first hop, so one lane is enough.
#pragma once

#include <optional>

#include "flitwave/models/topology/wired.hpp"

namespace flitwave {

struct SplitterParams {
  unsigned multiplicity = 2;
  std::uint64_t seed = 1;
};

struct ButterflyParams {
  unsigned degree = 2;
  std::vector<Delay> stage_delays;  // one for each dimension
  TerminalParams terminals;
  std::optional<SplitterParams> splitters;  // if given, it is a multibutterfly
  bool second_pass = false;

  unsigned multiplicity() const { return splitters ? splitters->multiplicity : 1; }
};

class Butterfly final : public WiredTopology {
 public:
  explicit Butterfly(const ButterflyParams& params);

  std::string description() const override;
  unsigned diameter() const override { return dimensions_; }
  PathTraits path_traits() const override {
    return {.one_pass = !params_.second_pass, .by_room = params_.splitters.has_value()};
  }
  bool reaches(RouterId from, RouterId to) const override;
  std::span<const RouterId> intermediates(RouterId /*source*/) const override { return last_stage_; }

 private:
  void list_exits(const HopQuery& query, Exits& exits) const override;

  ButterflyParams params_;
  unsigned dimensions_;
  std::vector<RouterId> block_rows_;  // per stage: the rows that agree in the digits settled before it
  std::vector<RouterId> last_stage_;
};

}  // namespace flitwave
