#include "flitwave/hw/core/router_params.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/topology/degrees.hpp"

namespace flitwave {
namespace {

void require_range(const char* parameter, unsigned value, unsigned least, unsigned most) {
  if (value < least || value > most) {
    throw ParameterError(parameter,
                         fmt::format("expected {} from {} to {}, found {}", parameter, least, most, value));
  }
}

void validate_listed_vcs(const RouterParams& params, const Routing& routing) {
  require_range("vcs", params.vcs, 1, kMaxVcs);
  const std::vector<VcMask> sets = params.vcs_of_sets();
  const unsigned needed = params.allow_deadlock ? 1 : params.vc_classes(routing);
  for (std::size_t set = 0; set < sets.size(); ++set) {
    const std::string& name = params.classes[set / params.vc_sets].name;
    if (highest_bit(sets[set]) >= params.vcs) {
      throw ParameterError("classes", fmt::format("class '{}' lists VC {}, but the router has only 0 to {}",
                                                  name, highest_bit(sets[set]), params.vcs - 1));
    }
    if (const unsigned found = std::popcount(sets[set]); found < needed) {
      throw ParameterError(
          "classes",
          fmt::format(
              "this routing on the {} needs at least {} VCs for {}class '{}', found {}; with fewer it "
              "can deadlock (routing.allow_deadlock runs it anyway)",
              routing.topology().description(), needed, set % params.vc_sets == 0 ? "" : "the replies of ",
              name, found));
    }
  }
  if (!params.allow_deadlock && params.vc_map(routing).mixes_classes()) {
    throw ParameterError(
        "classes",
        "this routing divides each list of VCs, so two lists must be the same or have no VC in "
        "common; otherwise it can deadlock (routing.allow_deadlock runs it anyway)");
  }
}

void validate_vcs(const RouterParams& params, const Routing& routing) {
  if (params.classes_list_vcs()) return validate_listed_vcs(params, routing);
  const unsigned sets = params.all_vc_sets();
  const unsigned needed = params.allow_deadlock ? sets : params.vcs_needed(routing);
  if (params.vcs >= needed) return;
  std::string cause = fmt::format("this routing on the {} needs at least {} VC{}",
                                  routing.topology().description(), needed, needed == 1 ? "" : "s");
  std::vector<std::string> owners;
  if (params.vc_sets > 1) owners.emplace_back("requests and replies");
  if (params.class_count() > 1) owners.push_back(fmt::format("the {} traffic classes", params.class_count()));
  if (sets > 1)
    cause += fmt::format(" ({} for each of {})", needed / sets, fmt::join(owners, " in each of "));
  cause += fmt::format(", found {}", params.vcs);
  if (params.vcs >= sets) cause += "; with fewer it can deadlock (routing.allow_deadlock runs it anyway)";
  throw ParameterError("vcs", cause);
}

void validate_classes(const RouterParams& params) {
  require_range("classes", params.classes.size(), 0, kMaxVcs);
  if (params.ranks_packets() && params.arbiter == ArbiterKind::age)
    throw ParameterError("arbiter", "classes that list their VCs are served by priority or by age, not both");
  for (const TrafficClass& each : params.classes) {
    if ((each.vcs != 0) != params.classes_list_vcs() || (each.vcs == 0 && each.reply_vcs != 0))
      throw ParameterError("classes", "if any class lists vcs or reply_vcs, every class must list its vcs");
    const bool in_range = each.weight >= kLeastWeight && each.weight <= 1 / kLeastWeight;
    if (in_range) continue;
    throw ParameterError("classes", fmt::format("expected a class's weight from {} to {}, found {}",
                                                kLeastWeight, 1 / kLeastWeight, each.weight));
  }
}

void validate_queueing(const RouterParams& params, const Topology& topology) {
  if (!params.traits().uses_credits && (params.queueing != Queueing::input || !params.classes.empty()))
    throw ParameterError("switching", "a deflection switch has no queues to arrange, or to give to classes");
  if (params.output_buffer_flits && !params.has_output_queues())
    throw ParameterError("output_buffer_flits", "output_buffer_flits needs queueing: combined or output");
  if (params.output_fifo_flits && (params.queueing != Queueing::combined || *params.output_fifo_flits == 0))
    throw ParameterError("output_fifo_flits", "an output FIFO needs queueing: combined, and room for a flit");
  if (params.output_fifo_flits && params.output_buffer_flits) {
    throw ParameterError("output_buffer_flits",
                         "output_fifo_flits replaces the queues whose depth this gives, so leave one out");
  }
  if (params.speedup == 1) return;
  if (params.queueing != Queueing::combined)
    throw ParameterError("speedup", "a speedup needs queueing: combined, whose output queues take it up");
  const bool in_range = params.speedup > 1 && params.speedup <= topology.radix();
  if (!in_range) {
    throw ParameterError("speedup",
                         fmt::format("expected a speedup from 1 to the radix, which is {}, found {}",
                                     topology.radix(), params.speedup));
  }
}

void for_each_given_buffer(const RouterParams& params, auto visit) {
  for (const std::optional<FlitCount>& flits : params.tier_buffer_flits) {
    if (flits) visit("buffer_flits", *flits);
  }
  if (params.buffer_flits) visit("buffer_flits", *params.buffer_flits);
  if (params.terminal_buffer_flits) visit("terminal_buffer_flits", *params.terminal_buffer_flits);
  if (params.output_buffer_flits) visit("output_buffer_flits", *params.output_buffer_flits);
}

void validate_buffers(const RouterParams& params, const Topology& topology) {
  if (const std::size_t given = params.tier_buffer_flits.size(); given != 0 && given != topology.tiers()) {
    throw ParameterError(
        "buffer_flits",
        fmt::format("expected a depth for each of the {} tiers of links, found {}", topology.tiers(), given));
  }
  require_range("shared_flits", params.shared_flits, 0, kMaxFlits);
  for_each_given_buffer(params, [&](const char* key, FlitCount flits) {
    require_range(key, flits, 1, kMaxFlits);
    if (!params.moves_whole_packets() || flits >= params.longest_packet) return;
    throw ParameterError(
        key, fmt::format("{} needs buffers of at least {} flits, to hold the longest packet; found {}",
                         name_of(kSwitchings, params.switching), params.longest_packet, flits));
  });
}

void validate_deflection(const Routing& routing) {
  const Topology& topology = routing.topology();
  if (const auto router = router_short_of_exits(topology)) {
    throw ParameterError(
        "switching",
        fmt::format("deflection needs a way out for every flit that can arrive, but router {} of the {} "
                    "has more links in than out",
                    *router, topology.description()));
  }
  if (routing.traits().adaptive() || routing.traits().intermediates != Intermediates::never ||
      routing.traits().by_arrival)
    throw ParameterError("switching",
                         "a deflection switch makes its own detours, so it needs minimal routing");
}

/// A head must always be able to reach the front of its queue, where it can escape.
void validate_escapes(const RouterParams& params) {
  if (params.queueing == Queueing::virtual_output) {
    throw ParameterError("queueing",
                         "a virtual output queue is tied to one output, so its packets cannot take this "
                         "routing's escape VC; use input, combined or output queueing");
  }
  if (params.has_output_queues() && !params.output_fifo_flits &&
      params.output_buffer_depth() < params.longest_packet) {
    throw ParameterError(
        "output_buffer_flits",
        fmt::format(
            "this routing needs output queues that hold the longest packet, of {} flits, or it can deadlock",
            params.longest_packet));
  }
}

}  // namespace

FlitCount RouterParams::buffer_depth(const Wire& wire, double rate) const {
  constexpr FlitCount kShallowest = 8;  // unless the credit loop or a whole packet needs more
  const std::optional<FlitCount> own = !wire.to_router()           ? terminal_buffer_flits
                                       : tier_buffer_flits.empty() ? std::nullopt
                                                                   : tier_buffer_flits[wire.tier];
  if (own || buffer_flits) return own ? *own : *buffer_flits;
  // A slow link sends fewer flits in a loop. It cannot make up for a pause, so it must not pause while a head
  // is routed either.
  const Delay loop = output_timing(wire.delay, rate).credit_loop();
  const FlitCount in_flight = rate == 1 ? loop : static_cast<FlitCount>((loop + head_delay()) * rate) + 1;
  return std::max({kShallowest, in_flight, moves_whole_packets() ? longest_packet : 1});
}

FlitCount RouterParams::output_buffer_depth() const {
  constexpr FlitCount kPerClass =
      256;  // so that full queues cost a saturated switch about 1% of its throughput
  const FlitCount share = kPerClass * owner_count() / vcs;
  return output_buffer_flits.value_or(std::max({share, 2 * longest_packet, crossing_delay() + 1}));
}

std::optional<FlitCount> RouterParams::shallowest_given_buffer() const {
  std::optional<FlitCount> shallowest;
  for_each_given_buffer(*this, [&](const char* /*key*/, FlitCount flits) {
    shallowest = std::min(flits, shallowest.value_or(flits));
  });
  return shallowest;
}

std::vector<VcMask> RouterParams::vcs_of_sets() const {
  if (!classes_list_vcs()) return divide_vcs(bit_range(0, vcs), all_vc_sets());
  const auto bounded = [this](VcMask listed) { return listed == kEveryVc ? bit_range(0, vcs) : listed; };
  std::vector<VcMask> sets;
  for (const TrafficClass& each : classes) {
    std::vector<VcMask> own = divide_vcs(bounded(each.vcs), vc_sets);
    if (each.reply_vcs != 0) {
      own.assign(vc_sets, bounded(each.reply_vcs));
      own.front() = bounded(each.vcs);
    }
    sets.insert(sets.end(), own.begin(), own.end());
  }
  return sets;
}

VcMap RouterParams::vc_map(const Routing& routing) const {
  return {vcs_of_sets(), traits().uses_credits ? routing.traits().vc_classes : 1U,
          routing.topology().path_traits().fixed_lanes,
          std::max(routing.traits().escape_classes, routing.traits().narrow_classes)};
}

unsigned RouterParams::vcs_needed(const Routing& routing) const {
  if (!classes_list_vcs()) return vc_classes(routing) * all_vc_sets();
  unsigned needed = 0;
  for (const TrafficClass& each : classes) {
    needed = std::max(needed, vc_classes(routing) * (each.reply_vcs == 0 ? vc_sets : 1));
    for (const VcMask listed : {each.vcs, vc_sets > 1 ? each.reply_vcs : 0}) {
      if (listed != kEveryVc) needed = std::max<unsigned>(needed, std::bit_width(listed));
    }
  }
  return needed;
}

TrafficClassId RouterParams::class_named(std::string_view name) const {
  std::vector<std::string_view> names(classes.size());
  std::ranges::transform(classes, names.begin(), &TrafficClass::name);
  if (const auto found = std::ranges::find(names, name); found != names.end())
    return static_cast<TrafficClassId>(found - names.begin());
  throw ParameterError("classes", fmt::format("there is no traffic class '{}'; the router has {}{}", name,
                                              names.empty() ? "none" : "", fmt::join(names, ", ")));
}

void RouterParams::validate(const Routing& routing) const {
  if (traits().deflects) validate_deflection(routing);
  require_range("vc_sets", vc_sets, 1, kMaxVcs);
  validate_classes(*this);
  validate_queueing(*this, routing.topology());
  validate_vcs(*this, routing);
  if (routing.traits().escape_classes > 0) validate_escapes(*this);
  require_range("vcs", vcs, 1, kMaxVcs);
  for (const auto& [name, member, least, most] : kRouterCounts)
    require_range(name, this->*member, least, most);
  if (pipeline.switch_alloc == 0) throw ParameterError("pipeline", "switch_alloc takes at least 1 cycle");
  validate_buffers(*this, routing.topology());
}

}  // namespace flitwave
