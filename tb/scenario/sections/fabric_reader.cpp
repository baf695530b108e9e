// The `receivers` section, and how the fabric is fitted to the traffic.
#include <fmt/format.h>

#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {
namespace {

bool lists_receivers(const Section& root) {
  const std::optional<Value> given = root.peek("receivers");
  return given && !given->is_word("none") && !(given->is_list() && given->node().items.empty());
}

std::vector<TerminalId> read_receiver_terminals(Section& section, TerminalId count) {
  const Value given = section.require("terminals", "[15]");
  if (given.is_word("all")) {
    section.record("terminals", "all");
    return id_range(0, count);
  }
  const std::vector<TerminalId> terminals =
      given.integers("a list of terminals, such as [15], or all", 0, count - 1);
  if (terminals.empty()) given.expected("at least one terminal, or all");
  return section.record("terminals", terminals);
}

KeyTable receiver_table(ReceiverParams& receiver) {
  return {rate_key("rate", receiver.rate, ReceiverParams::kLeastRate),
          {"buffer_flits", receiver.buffer_flits, read_buffer_flits}};
}

void read_receivers(Section& root, FabricParams& fabric) {
  if (!lists_receivers(root)) return;
  if (!fabric.router.traits().uses_credits) {
    refuse_receivers(root, fmt::format("{} switches, which have no credits to withhold",
                                       name_of(kSwitchings, fabric.router.switching)));
  }
  Json resolved = Json::array();
  for (const Value& item :
       root.take("receivers")->list("a list such as [{terminals: [15], rate: 0.25}], or none")) {
    Section section = root.nested(item, receiver_keys());
    const std::vector<TerminalId> terminals =
        read_receiver_terminals(section, fabric.routing->topology().terminals());
    ReceiverParams receiver;
    read_keys(section, receiver_table(receiver));
    section.blaming_keys([&] { fabric.validate(receiver); });
    for (const TerminalId terminal : terminals) {
      if (!fabric.receivers.emplace(terminal, receiver).second)
        section.fail("terminals", fmt::format("terminal {} is listed twice among the receivers", terminal));
    }
    resolved.push_back(section.resolved());
  }
  root.record("receivers", resolved);
}

}  // namespace

Keys receiver_keys() { return Keys{"terminals"} + names_of(receiver_table); }

void refuse_receivers(const Section& root, std::string_view what) {
  if (lists_receivers(root))
    root.fail("receivers",
              fmt::format("this key does not apply to {}; 'receivers: none' turns it off", what));
}

void read_fabric(Section& root, const std::shared_ptr<const Topology>& topology, Scenario& scenario) {
  FabricParams& fabric = scenario.fabric;
  fabric.router.vc_sets = scenario.traffic.has_replies() ? 2 : 1;
  fabric.router.longest_packet = scenario.traffic.longest_packet();
  read_routing(root, topology, scenario);
  read_router(root, scenario);
  if (scenario.model == Model::steps) {  // that model has no VCs or buffers, so too few are no fault
    refuse_slow_links(root, fabric.rates, "the step model, in which every link takes a packet in a step");
    return refuse_receivers(root, "the step model, in which a packet leaves as soon as it arrives");
  }
  root.section("router").blaming_keys([&] { fabric.router.validate(*fabric.routing); });
  read_receivers(root, fabric);
}

}  // namespace flitwave
