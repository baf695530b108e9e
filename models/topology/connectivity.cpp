#include "flitwave/models/topology/connectivity.hpp"

#include <map>

namespace flitwave {

CutOff find_cut_off(const Topology& topology, std::size_t listed) {
  CutOff cut_off;
  if (!topology.path_traits().severed) return cut_off;
  std::map<RouterId, std::uint64_t> receivers;
  for (TerminalId to = 0; to < topology.terminals(); ++to) ++receivers[topology.ejection(to).router];
  const std::vector<std::pair<RouterId, std::uint64_t>> destinations(receivers.begin(), receivers.end());

  const Connectivity connected(topology);
  RouterId source = kNoRouter;
  std::uint64_t lost = 0;  // the destinations that each terminal of `source` cannot reach
  for (TerminalId from = 0; from < topology.terminals(); ++from) {
    if (std::exchange(source, topology.injection(from).router) != topology.injection(from).router) {
      lost = 0;
      for (const auto& [router, terminals] : destinations)
        lost += topology.reaches(source, router) ? 0 : terminals;
    }
    cut_off.pairs += lost;
    for (TerminalId to = 0; lost > 0 && to < topology.terminals() && cut_off.first.size() < listed; ++to) {
      if (!connected(from, to)) cut_off.first.emplace_back(from, to);
    }
  }
  return cut_off;
}

}  // namespace flitwave
