// What the pin adapters of one fabric share: which terminals they have, and the data of their flits, which
// the switches have no use for and do not carry. It hangs on the fabric as a SystemC attribute.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_set>
#include <vector>

#include <systemc>

#include "flitwave/hw/fabric/fabric.hpp"

namespace flitwave {

class SharedPinState : public sc_core::sc_attr_base, public std::enable_shared_from_this<SharedPinState> {
 public:
  static std::shared_ptr<SharedPinState> of(Fabric& fabric) {
    auto* const existing = dynamic_cast<SharedPinState*>(fabric.get_attribute(kName));
    return existing != nullptr ? existing->shared_from_this() : std::make_shared<SharedPinState>(fabric);
  }

  explicit SharedPinState(Fabric& fabric) : sc_attr_base(kName), fabric_(fabric) {
    fabric.add_attribute(*this);
  }
  ~SharedPinState() override { fabric_.remove_attribute(kName); }

  /// False if the terminal is taken.
  bool claim(TerminalId terminal) { return terminals_.insert(terminal).second; }

  void store(Flit flit, std::uint64_t data) {
    if (flit.packet >= data_.size()) data_.resize(flit.packet + 1);
    if (flit.head()) data_[flit.packet].clear();
    data_[flit.packet].push_back(data);
  }

  /// A packet that no adapter sent has its context as the data of every flit.
  std::uint64_t data(Flit flit, const Message& message) const {
    const bool stored = terminals_.contains(message.source) && flit.packet < data_.size() &&
                        flit.index < data_[flit.packet].size();
    return stored ? data_[flit.packet][flit.index] : message.context;
  }

 private:
  static constexpr const char* kName = "flitwave_pins";

  Fabric& fabric_;
  std::unordered_set<TerminalId> terminals_;
  std::vector<std::vector<std::uint64_t>> data_;  // by packet slot, then by flit
};

}  // namespace flitwave
