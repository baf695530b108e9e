// Turns SIGINT, SIGTERM and SIGHUP into a request to stop, so that a command can finish its files.
#pragma once

namespace flitwave {

/// Makes these signals end the process at once, with code 130, for use while there is no file to finish.
/// Also makes a closed pipe or a file size limit an error of the write, rather than the end of the process.
void exit_on_signals();

/// From now on, each of these signals only counts as a request to stop.
void handle_signals();

int stop_requests();
inline bool stop_requested() { return stop_requests() > 0; }

}  // namespace flitwave
