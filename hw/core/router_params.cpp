#include "flitwave/hw/core/router_params.hpp"

#include <fmt/format.h>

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

void validate_vcs(const RouterParams& params, const Routing& routing) {
  const unsigned needed = params.allow_deadlock ? params.vc_sets : params.vcs_needed(routing);
  if (params.vcs >= needed) return;
  std::string cause = fmt::format("this routing on the {} needs at least {} VC{}",
                                  routing.topology().description(), needed, needed == 1 ? "" : "s");
  if (params.vc_sets > 1)
    cause += fmt::format(" ({} for each of requests and replies)", needed / params.vc_sets);
  cause += fmt::format(", found {}", params.vcs);
  if (params.vcs >= params.vc_sets)
    cause += "; with fewer it can deadlock (routing.allow_deadlock runs it anyway)";
  throw ParameterError("vcs", cause);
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
  if (routing.traits().adaptive() || routing.traits().intermediates != Intermediates::never)
    throw ParameterError("switching",
                         "a deflection switch makes its own detours, so it needs minimal routing");
}

}  // namespace

void RouterParams::validate(const Routing& routing) const {
  if (traits().deflects) validate_deflection(routing);
  require_range("vc_sets", vc_sets, 1, kMaxVcs);
  validate_vcs(*this, routing);
  require_range("vcs", vcs, 1, kMaxVcs);
  for (const auto& [name, member, least, most] : kRouterCounts)
    require_range(name, this->*member, least, most);
  require_range("buffer_flits", buffer_flits.value_or(1), 1, kMaxFlits);
  if (pipeline.switch_alloc == 0) throw ParameterError("pipeline", "switch_alloc takes at least 1 cycle");
  if (moves_whole_packets() && buffer_depth(1) < longest_packet) {
    throw ParameterError("buffer_flits",
                         fmt::format("{} needs buffers of at least {} flits, to hold the longest "
                                     "packet; found {}",
                                     name_of(kSwitchings, switching), longest_packet, buffer_depth(1)));
  }
}

}  // namespace flitwave
