#include "flitwave/tb/stats/job_results.hpp"

#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave {
namespace {

Json timeline_json(const JobTimeline& timeline, const CriticalPath& path) {
  Json json{{"cycles_per_column", timeline.cycles_per_column},
            {"ranks_per_row", timeline.ranks_per_row},
            {"computing", timeline.percent[JobTimeline::computing]},
            {"sending", timeline.percent[JobTimeline::sending]},
            {"waiting", timeline.percent[JobTimeline::waiting]},
            {"critical_cycles", Json::array()},
            {"critical_ranks", Json::array()},
            {"longest_steps", Json::array()}};
  for (const auto& [cycle, rank] : path.course) {
    json["critical_cycles"].push_back(cycle);
    json["critical_ranks"].push_back(rank);
  }
  for (const CriticalPath::Step& step : path.longest) {
    json["longest_steps"].push_back({{"rank", step.rank},
                                     {"line", or_null(step.line)},
                                     {"operation", step.operation},
                                     {"from", step.from},
                                     {"to", step.to},
                                     {"queueing", step.queueing},
                                     {"last_packet", or_null(step.last_packet)}});
  }
  return json;
}

}  // namespace

void add_job_json(const JobResults& job, std::optional<Cycle> makespan, const Scale& scale, Json& json) {
  Json figures{{"ranks", job.ranks},
               {"operations", job.operations},
               {"messages", job.messages},
               {"bytes", job.bytes},
               {"missed", job.missed}};
  const auto gbps = [&](double bytes) {
    if (makespan.value_or(0) == 0) return Json();
    return scaled(8 * bytes / static_cast<double>(*makespan), 1 / scale.clock_ns());
  };
  if (job.volume) {
    figures["algorithm_gbps"] = gbps(job.volume->vector_bytes);
    figures["bus_gbps"] = gbps(job.volume->bus_bytes);
  }
  const CriticalPath path = job.critical_path.value_or(CriticalPath{});
  for (const auto& [key, cycles] :
       {std::pair{"computing", path.computing}, {"queueing", path.queueing}, {"transfer", path.transfer}})
    figures["critical_path"][key] = job.critical_path ? Json(cycles) : Json();
  json["job"] = std::move(figures);
  json["timeline"] = timeline_json(job.timeline, path);
}

}  // namespace flitwave
