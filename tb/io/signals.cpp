#include "flitwave/tb/io/signals.hpp"

#include <csignal>

namespace flitwave {
namespace {

volatile std::sig_atomic_t stop_signal = 0;  // a handler can reach nothing but a global

void note_stop(int /*signal*/) { stop_signal = 1; }

}  // namespace

void handle_signals() {
  std::signal(SIGINT, note_stop);
  std::signal(SIGTERM, note_stop);
  if (std::signal(SIGHUP, note_stop) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // as under nohup
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool stop_requested() { return stop_signal != 0; }

}  // namespace flitwave
