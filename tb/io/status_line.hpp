#pragma once

#include <chrono>
#include <cstdio>
#include <string_view>

#include <fmt/format.h>
#include <unistd.h>

namespace flitwave {

/// One line on standard error that rewrites itself, and vanishes at the end. It shows only on a terminal.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  /// Whether it is time for new text.
  bool due() const { return on_terminal_ && Clock::now() - shown_at_ > std::chrono::milliseconds(200); }

  double elapsed_seconds() const { return std::chrono::duration<double>(Clock::now() - started_).count(); }

  void show(std::string_view text) {
    std::fputs(fmt::format("\r{}\x1b[K", text).c_str(), stderr);
    shown_at_ = Clock::now();
    visible_ = true;
  }

  void clear() {
    if (visible_) std::fputs("\r\x1b[K", stderr);
    visible_ = false;
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool visible_ = false;
  Clock::time_point started_ = Clock::now();
  Clock::time_point shown_at_ = started_;
};

}  // namespace flitwave
