#pragma once

#include <stdexcept>

namespace flitwave {

/// Bad input or usage, or an output that cannot be written. The message names the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A signal ended the wait for an output.
class Interrupted : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace flitwave
