// Turns whatever goes wrong in a plug-in's code into an error that names the plug-in.
#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {

struct PluginError : InputError {
  /// Every message opens with this, as only an error's text passes through the SystemC kernel.
  static constexpr std::string_view kOpening = "the plug-in ";

  explicit PluginError(std::string_view rest, std::string blamed_key = {})
      : InputError(printable(fmt::format("{}{}", kOpening, rest))), key(std::move(blamed_key)) {}

  std::string key;  // the scenario key that the plug-in refused, if any
};

struct Culprit {
  [[noreturn]] void fail(std::string_view deed) const { throw PluginError(fmt::format("{} {}", name, deed)); }

  /// Runs some of the plug-in's code.
  template <class Work>
  auto guard(Work work) const {
    try {
      return work();
    } catch (const ParameterError& error) {
      throw PluginError(fmt::format("{} refuses this: {}", name, error.what()), error.parameter());
    } catch (const std::exception& error) {
      fail(fmt::format("threw an exception: {}", error.what()));
    } catch (...) {
      fail("threw something that is not a std::exception");
    }
  }

  /// Runs one of its factories.
  template <class Make>
  auto build(Make make) const {
    auto built = guard(make);
    if (built == nullptr) fail("has a factory that returned null");
    return built;
  }

  std::string name;  // such as "my.so", or "my.so: routing 'west_first'"
};

}  // namespace flitwave
