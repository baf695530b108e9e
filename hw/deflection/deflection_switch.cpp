#include "flitwave/hw/deflection/deflection_switch.hpp"

#include <algorithm>
#include <tuple>

#include "flitwave/hw/link/process.hpp"

namespace flitwave {

DeflectionSwitch::DeflectionSwitch(const sc_core::sc_module_name& name, RouterId id,
                                   const std::vector<bool>& from_terminal, FabricContext& context)
    : sc_module(name), context_(context), id_(id), assigner_(id, *context.routing, context.seed) {
  for (const bool terminal : from_terminal) ports_.push_back({.from_terminal = terminal});
  FLITWAVE_HAS_PROCESS(DeflectionSwitch);
  SC_METHOD(cycle);
  gate_.take_latest_process();
  sensitive << clk_i.pos();
  dont_initialize();
}

void DeflectionSwitch::cycle() {
  if (rst_i.read()) return reset();
  context_.guard(id_, [this] {
    assigner_.begin_cycle();
    rank_by_age();
    for (const Passage& passage : moving_)
      require(try_to_send(passage, false), Check::buffer_overflow, passage.input);
    inject();
  });
  moving_.clear();
  if (waiting_ == 0) gate_.close();
}

/// A terminal starts one packet a cycle at most, so the order is total, and the same in every switch.
void DeflectionSwitch::rank_by_age() {
  std::ranges::sort(moving_, {}, [this](const Passage& passage) {
    const Packet& packet = context_.packets[passage.flit.packet];
    return std::tuple(packet.injected, packet.message.source, passage.flit.index);
  });
}

bool DeflectionSwitch::try_to_send(Passage passage, bool may_wait) {
  Packet& packet = context_.packets[passage.flit.packet];
  const std::optional<Assignment> assignment = assigner_.assign(packet.header.destination, may_wait);
  if (!assignment) return false;
  passage.output = assignment->output;
  if (assignment->wanted) {
    passage.deflected_by = ports_[*assignment->wanted].latest_sent;
    ++deflections_;
  }
  links_o[passage.output]->send(passage.flit);
  ++ports_[passage.output].flits_sent;
  ports_[passage.output].latest_sent = packet.message.id;
  if (passage.flit.head()) {
    const Wire wire = context_.routing->topology().output({id_, passage.output});
    if (wire.to_router()) packet.travelled = packet.travelled + PathCost{1, wire.delay};
  }
  for (SwitchObserver* observer : observers_) observer->passed(*this, passage);
  return true;
}

void DeflectionSwitch::inject() {
  moving_.clear();
  for (const PortState& port : ports_) {
    if (!port.waiting.empty()) moving_.push_back(port.waiting.front());
  }
  rank_by_age();
  for (const Passage& passage : moving_) {
    if (!try_to_send(passage, true)) continue;
    links_i[passage.input]->return_credit(ports_[passage.input].waiting.pop().flit.vc);
    --waiting_;
  }
}

void DeflectionSwitch::receive_flit(Port port, Flit flit) {
  if (!context_.packets.holds(flit.packet)) return context_.on_fault({Check::flit_once, {id_, port}, now()});
  const Passage passage{.flit = flit, .input = port, .arrived = now()};
  if (ports_[port].from_terminal) {
    ports_[port].waiting.push(passage);
    ++waiting_;
  } else {
    moving_.push_back(passage);
  }
  wake();
}

void DeflectionSwitch::reset() {
  for (PortState& port : ports_) port = {.from_terminal = port.from_terminal};
  moving_.clear();
  waiting_ = 0;
  deflections_ = 0;
  assigner_.reset();
  gate_.close();
}

void DeflectionSwitch::end_of_elaboration() {
  for (Port port = 0; port < ports(); ++port) {
    links_i[port]->attach_receiver(*this, port);
    links_o[port]->attach_sender(*this, port);
  }
}

}  // namespace flitwave
