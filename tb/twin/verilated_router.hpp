// The RTL router under Verilator. Its position is a pin, so one build serves every router of a fabric.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "flitwave/tb/rtl/pin_follower.hpp"

namespace flitwave {

/// A loaded build. It stays loaded to the end of the process.
struct RouterLibrary {
  /// Builds the sources in `folder`, or our own if that is empty, unless the cache has them. Throws
  /// InputError.
  RouterLibrary(const RtlDesign& design, const std::filesystem::path& folder);

  void* (*create)(void** pins, std::size_t* sizes, int seed);
  void (*clock)(void* router, bool reset);
  void (*destroy)(void* router);
};

class VerilatedRouter {
 public:
  /// Throws InputError if the pins are not those of the design.
  VerilatedRouter(const RouterLibrary& library, const RtlDesign& design, RouterId router);

  /// Sets the inputs, gives a rising edge, and reads the outputs. Throws std::runtime_error if the RTL stops.
  void edge(const Pins& inputs, Pins& outputs, bool reset);

 private:
  const RouterLibrary* library_;
  std::array<void*, kPinNames.size()> pins_{};
  std::array<std::size_t, kPinNames.size()> sizes_{};
  std::unique_ptr<void, void (*)(void*)> router_;
};

}  // namespace flitwave
