#pragma once

#include <fmt/core.h>

#include "flitwave/tb/io/status_line.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/stats/watcher.hpp"

namespace flitwave {

/// Shows a run's progress on a terminal.
class Progress final : public Watcher {
 public:
  explicit Progress(const Scenario& scenario) : scenario_(scenario) {}

 private:
  void packet_delivered(const Packet& /*packet*/, bool /*measured*/, Cycle /*now*/) override { ++delivered_; }

  bool wants_to_stop(Cycle next) override {
    if (next % 16 == 0 && line_.due()) {
      line_.show(fmt::format("{}: cycle {}, {} delivered", phase(next), grouped(next),
                             counted(delivered_, "packet")));
    }
    return false;
  }

  std::string phase(Cycle now) const {
    const Cycle end = scenario_.run.warmup + scenario_.run.measure;
    if (scenario_.traffic.finite()) return "running";
    if (now >= end) return "draining";
    return fmt::format("{:2}% {}", now * 100 / end, now < scenario_.run.warmup ? "warming up" : "measuring");
  }

  const Scenario& scenario_;
  StatusLine line_;
  std::uint64_t delivered_ = 0;
};

}  // namespace flitwave
