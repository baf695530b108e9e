#pragma once

namespace flitwave {

enum ExitCode : int {
  kExitOk = 0,
  kExitExpectationFailed = 1,
  kExitBadInput = 2,
  kExitHardwareFailed = 3,  // deadlock or a violated check
  kExitInternalError = 70,
  kExitInterrupted = 130,
};

}  // namespace flitwave
