#pragma once

#include <fmt/format.h>

#include "flitwave/tb/io/status_line.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/stats/watcher.hpp"

namespace flitwave {

/// Shows how many of a number of like jobs have ended, and the time that the rest should take.
inline void show_count(StatusLine& line, std::size_t ended, std::size_t count) {
  if (!line.due()) return;
  if (ended == 0) return line.show(fmt::format("0 of {} done", count));
  const double seconds =
      line.elapsed_seconds() * static_cast<double>(count - ended) / static_cast<double>(ended);
  line.show(fmt::format("{} of {} done, about {:.0f} {} left", ended, count,
                        seconds < 100 ? seconds : seconds / 60, seconds < 100 ? "s" : "min"));
}

/// Shows a run's progress on a terminal.
class Progress final : public Watcher {
 private:
  void run_started(Window window, bool /*fixed*/) override { window_ = window; }

  void window_changed(const Results& given_up, Window next) override {
    const LatencyStats& latency = given_up.all.latency;
    if (const std::optional<double> ci95 = latency.ci95())
      estimate_ = fmt::format(", latency {:.1f} +/- {:.1f}", latency.mean(), *ci95);
    window_ = next;
  }

  void packet_delivered(const Packet& /*packet*/, Cycle /*now*/) override { ++delivered_; }

  bool wants_to_stop(Cycle next) override {
    if (next % 16 == 0 && line_.due()) {
      line_.show(
          fmt::format("{}: cycle {}{}", phase(next), grouped(next),
                      estimate_.value_or(fmt::format(", {} delivered", counted(delivered_, "packet")))));
    }
    return false;
  }

  std::string phase(Cycle now) const {
    if (window_.until == kNever) return "running";
    if (now >= window_.until) return "draining";
    return fmt::format("{:2}% {}{}", now * 100 / window_.until,
                       now < window_.from ? "warming up" : "measuring", estimate_ ? " for longer" : "");
  }

  Window window_;
  std::optional<std::string> estimate_;  // from the latest window that was given up
  StatusLine line_;
  std::uint64_t delivered_ = 0;
};

}  // namespace flitwave
