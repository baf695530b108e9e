#include "support/simulate.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <stdexcept>

#include <sys/wait.h>
#include <unistd.h>

#include "flitwave/tb/sim/outcome.hpp"
#include "flitwave/tb/sim/simulation.hpp"
#include "flitwave/tb/stats/packet_log.hpp"
#include "flitwave/tb/stats/results_json.hpp"
#include "support/program.hpp"

namespace flitwave {

Json stored_results(const Scenario& scenario, const Results& results) {
  return Json::parse(results_text(judged_results(scenario, results), results));
}

Json in_child(const std::function<Json()>& work) {
  const Folder folder;
  std::cout.flush();
  const pid_t child = fork();
  if (child == 0) {
    try {
      folder.write("answer", json_line(work()));
      std::_Exit(EXIT_SUCCESS);
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
      std::_Exit(EXIT_FAILURE);
    }
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
    throw std::runtime_error("the child process failed, with wait status " + std::to_string(status));
  return folder.json("answer");
}

Json simulate(const std::string& scenario, const Settings& settings) {
  const Scenario read = parse_scenario(scenario, "scenario.yaml", settings);
  return in_child([&] { return stored_results(read, Simulation::elaborate(read).run()); });
}

std::vector<PacketRow> parse_packets(const std::string& csv) {
  std::vector<PacketRow> rows;
  std::istringstream lines(csv.substr(csv.find('\n') + 1));
  for (std::string line; std::getline(lines, line);) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream fields(line);
    PacketRow& row = rows.emplace_back();
    fields >> row.id >> row.from >> row.to >> row.flits >> row.at >> row.injected >> row.delivered >>
        row.hops;
    for (RouterId router = 0; fields >> router;) row.path.push_back(router);
    if (row.path.empty()) throw std::runtime_error("not a packet's row: " + line);
  }
  return rows;
}

LoggedRun simulate_logged(const std::string& scenario, const Settings& settings) {
  const Scenario read = parse_scenario(scenario, "scenario.yaml", settings);
  const Folder folder;
  Json results = in_child([&] {
    Simulation& simulation = Simulation::elaborate(read);
    OutputFile file(folder.path() / "packets.csv");
    PacketLog log(simulation.fabric(), read.traffic, file);
    Json judged = stored_results(read, simulation.run(std::array<Watcher*, 1>{&log}));
    file.commit();
    return judged;
  });
  return {std::move(results), parse_packets(folder.read("packets.csv"))};
}

double figure(const Json& results, std::string key) {
  std::ranges::replace(key, '.', '/');
  return results.at(Json::json_pointer("/" + key)).get<double>();
}

}  // namespace flitwave
