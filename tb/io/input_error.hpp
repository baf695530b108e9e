#pragma once

#include <new>
#include <stdexcept>
#include <string_view>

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

/// Goes by the text, since of an exception in one of its processes SystemC passes on nothing else.
inline bool is_out_of_memory(const std::exception& error) {
  return dynamic_cast<const InputError*>(&error) == nullptr &&
         std::string_view(error.what()).find(std::bad_alloc().what()) != std::string_view::npos;
}

}  // namespace flitwave
