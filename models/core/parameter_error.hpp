#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace flitwave {

/// A parameter that cannot be honoured. It is named so that a caller can point at the place that set it.
class ParameterError : public std::invalid_argument {
 public:
  ParameterError(std::string parameter, const std::string& cause)
      : std::invalid_argument(cause), parameter_(std::move(parameter)) {}

  const std::string& parameter() const { return parameter_; }

 private:
  std::string parameter_;
};

}  // namespace flitwave
