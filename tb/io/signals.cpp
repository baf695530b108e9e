#include "flitwave/tb/io/signals.hpp"

#include <csignal>
#include <cstdlib>

#include "flitwave/tb/io/exit_code.hpp"

namespace flitwave {
namespace {

volatile std::sig_atomic_t stop_signals = 0;  // a handler can reach nothing but a global

void note_stop(int /*signal*/) { stop_signals = stop_signals + 1; }

void exit_at_once(int /*signal*/) { std::_Exit(kExitInterrupted); }

void set_handler(void (*handler)(int)) {
  std::signal(SIGINT, handler);
  std::signal(SIGTERM, handler);
  if (std::signal(SIGHUP, handler) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // as under nohup
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // if our parent left it ignored, waitpid would give no status
}

}  // namespace

void exit_on_signals() { set_handler(exit_at_once); }

void handle_signals() { set_handler(note_stop); }

int stop_requests() { return stop_signals; }

}  // namespace flitwave
