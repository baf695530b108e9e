// Turns SIGINT, SIGTERM and SIGHUP into a request to stop, so that a command can finish its files.
#pragma once

namespace flitwave {

/// Until `handle_signals` there is nothing to finish, so these signals end the process at once, with code
/// 130. Also makes a closed pipe or a file size limit an error of the write, rather than the end of the
/// process.
void exit_on_signals();

void handle_signals();

bool stop_requested();

}  // namespace flitwave
