#include "flitwave/tb/compare/verdict.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"

namespace flitwave::compare {
namespace {

constexpr std::array<Named<const char*>, 3> kFailures{
    {{"deadlock", "deadlocked"}, {"check_failed", "failed a hardware check"}, {"crashed", "crashed"}}};

std::string on_seeds(std::size_t count, const Trial& trial) {
  return count == trial.seeds.size() ? "on every seed"
                                     : fmt::format("on {} of {} seeds", count, trial.seeds.size());
}

bool apart(double a, double b, double share) { return std::abs(a - b) > share * std::max(a, b); }

/// A design can look quick by being offered less.
void check_offered_loads(const Trial& trial, Verdict& verdict) {
  const auto& [a, b] = trial.sides;
  const auto load_of = [&](const Side& side) {
    return side.mean("throughput.demanded").value_or(0) * (trial.real_units() ? side.scale.line_gbps : 1);
  };
  if (!apart(load_of(a), load_of(b), 0.01)) return;
  verdict.like_for_like = false;
  verdict.notes.push_back(
      a.mean("makespan") || b.mean("makespan")
          ? "One has a finite workload and the other steady traffic, so neither is called better."
          : fmt::format(
                "They are offered different loads, so neither is called better: {} {} for {}, and {} for {}.",
                figure_text(load_of(a)), trial.real_units() ? "Gb/s per terminal" : "flits/terminal/cycle",
                a.name, figure_text(load_of(b)), b.name));
}

/// A job can look quick by being smaller. A collective's size is what its bus bandwidth counts, which is the
/// same for every algorithm.
void check_job_sizes(const Trial& trial, Verdict& verdict) {
  const auto bytes_of = [](const Side& side) {
    const Json& run = side.runs.front();
    const std::optional<double> gbps = number_at(run, "job.bus_gbps");
    return gbps ? std::optional(*gbps * number_at(run, "makespan").value_or(0) * side.scale.clock_ns() / 8)
                : number_at(run, "job.bytes");
  };
  const auto& [a, b] = trial.sides;
  if (!a.mean("makespan") || !b.mean("makespan") || !bytes_of(a) || !bytes_of(b) ||
      !apart(*bytes_of(a), *bytes_of(b), 0.01))
    return;
  verdict.like_for_like = false;
  verdict.notes.emplace_back("Their jobs move different amounts of data, so neither is called better.");
}

/// It can also look quick by dropping the packets that are hard to deliver.
void check_dropped_packets(const Trial& trial, Verdict& verdict) {
  const auto share_of = [](const Side& side) {
    return (side.mean("packets.unroutable").value_or(0) + side.mean("packets.lost").value_or(0)) /
           std::max(side.mean("packets.created").value_or(0), 1.0);
  };
  for (const Side& side : trial.sides) {
    if (share_of(side) == 0) continue;
    verdict.notes.push_back(
        fmt::format("Faults kept {} from delivering {} of its packets, and its times cover only the rest.",
                    side.name, percent_text(share_of(side))));
  }
  if (apart(share_of(trial.sides[0]), share_of(trial.sides[1]), 0.05)) verdict.like_for_like = false;
}

void note_runs(const Trial& trial, std::vector<std::string>& notes) {
  for (const Side& side : trial.sides) {
    if (const std::size_t count = side.count("unsettled")) {
      notes.push_back(
          fmt::format("{} did not settle {}, and such seeds are left out. A longer run.measure or "
                      "run.max_cycles may settle it.",
                      side.name, on_seeds(count, trial)));
    }
  }
  if (trial.sides[0].count("saturated") + trial.sides[1].count("saturated") > 0) {
    notes.emplace_back(
        "The queues of a saturated design grow for as long as it runs, so the latency of the traffic in them "
        "is not compared. A lower load would show it.");
  }
  if (trial.identical()) {
    notes.emplace_back("On every seed, the two delivered the same packets in the same cycles.");
  } else if (trial.deterministic()) {
    notes.emplace_back("The seed changed nothing in either design, so the differences are exact.");
  }
}

std::string failure_sentences(const Trial& trial) {
  std::string text;
  for (const Side& side : trial.sides) {
    for (const auto& [status, verb] : kFailures) {
      if (const std::size_t count = side.count(status))
        text += fmt::format("{} {} {}. ", side.name, verb, on_seeds(count, trial));
    }
  }
  return text;
}

std::string saturation_sentences(const Trial& trial) {
  const auto always = [&](const Side& side) { return side.count("saturated") == trial.seeds.size(); };
  if (std::ranges::all_of(trial.sides, always)) return "Neither design can carry its load: both saturated. ";
  std::string text;
  for (const Side& side : trial.sides) {
    if (const std::size_t count = side.count("saturated")) {
      text += fmt::format(
          "{} {}: it saturated {}. ", side.name,
          always(side) ? "cannot carry its load" : "is at the limit of the load that it can carry",
          on_seeds(count, trial));
    }
  }
  return text;
}

/// Such as "mean latency is 14.7% higher (31.7 against 27.63 cycles)".
std::string change_clause(const Metric& metric) {
  const auto [a, b] = metric.means;
  return fmt::format("{} is {}{} ({} against {} {})", metric.title,
                     *a == 0 ? "" : percent_text(std::abs(metric.difference->mean / *a)) + ' ',
                     metric.difference->mean > 0 ? "higher" : "lower", figure_text(*b), figure_text(*a),
                     metric.unit);
}

/// Finding no difference does not prove that there is none, so this says how large one could still be.
void note_hidden_difference(const Metric& metric, std::vector<std::string>& notes) {
  const auto [mean, half_width] = *metric.difference;
  if (half_width == 0 || *metric.means[0] == 0) return;
  notes.push_back(fmt::format("The {} could still differ by up to {}. More seeds would narrow that.",
                              metric.title, percent_text((std::abs(mean) + half_width) / *metric.means[0])));
}

/// A finite workload is judged by its time alone, and steady traffic by every metric that has a better side.
/// `compared` has the most telling metric first.
void judge(const Trial& trial, const std::vector<const Metric*>& compared, Verdict& verdict) {
  const std::string& a = trial.sides[0].name;
  const std::string& b = trial.sides[1].name;
  const Metric& first = *compared.front();
  std::vector<const Metric*> deciding;
  std::ranges::copy_if(compared, std::back_inserter(deciding), [&](const Metric* metric) {
    return metric->differs() && metric->gain() != 0 && (metric == &first || !first.ends_workload);
  });
  const auto conclude = [&](const char* outcome, const std::string& sentence) {
    verdict.outcome = outcome;
    verdict.headline += sentence;
  };
  verdict.metric = deciding.empty() ? first.key : deciding.front()->key;
  if (deciding.empty()) {
    note_hidden_difference(first, verdict.notes);
    const auto other = std::ranges::find_if(compared, &Metric::differs);
    if (other != compared.end()) {
      return conclude("different", fmt::format("{} shows no difference from {} in {}, but {}.", b, a,
                                               first.title, change_clause(**other)));
    }
    const std::string where = verdict.headline.empty() ? "" : " in " + first.title;
    return conclude("no_difference",
                    fmt::format("No difference{} was found between {} and {}.", where, a, b));
  }
  const Metric& lead = *deciding.front();
  if (!verdict.like_for_like)
    return conclude("different", fmt::format("{} differs from {}: {}.", b, a, change_clause(lead)));
  if (const auto against = std::ranges::find(deciding, -lead.gain(), &Metric::gain);
      against != deciding.end()) {
    return conclude("mixed", fmt::format("{} is better than {} in some ways and worse in others: {}, but {}.",
                                         b, a, change_clause(lead), change_clause(**against)));
  }
  const char* const word = lead.gain() > 0 ? "better" : "worse";
  conclude(word, fmt::format("{} is {} than {}: {}.", b, word, a, change_clause(lead)));
}

}  // namespace

Verdict verdict_on(const Trial& trial, std::span<const Metric> metrics) {
  Verdict verdict{.outcome = "undecided"};
  if (trial.seeds.size() < trial.seeds_wanted) {
    verdict.notes.push_back(fmt::format("The comparison was interrupted after {} of its {} seeds.",
                                        trial.seeds.size(), trial.seeds_wanted));
  }
  if (trial.failed() || trial.seeds.size() < 2) {
    verdict.headline = failure_sentences(trial) + (trial.failed() ? "The two cannot be compared."
                                                                  : "Too few seeds ran to compare the two.");
    return verdict;
  }
  check_offered_loads(trial, verdict);
  check_job_sizes(trial, verdict);
  check_dropped_packets(trial, verdict);
  note_runs(trial, verdict.notes);
  verdict.headline = saturation_sentences(trial);
  std::vector<const Metric*> compared;
  for (const Metric& metric : metrics) {
    if (metric.shown && metric.difference) compared.push_back(&metric);
  }
  if (compared.empty()) {
    verdict.headline += "Too few runs settled to compare the two.";
  } else {
    judge(trial, compared, verdict);
  }
  return verdict;
}

std::string finding_on(const Metric& metric, const Verdict& verdict) {
  if (!metric.difference) return "not compared: " + metric.obstacle;
  if (!metric.differs()) return "no difference found";
  if (metric.gain() != 0 && verdict.like_for_like) return metric.gain() > 0 ? "better" : "worse";
  return metric.difference->mean > 0 ? "higher" : "lower";
}

std::string figure_text(double value) {
  if (std::abs(value) < 1000) return fmt::format("{:.4g}", value);
  return (value < 0 ? "-" : "") + grouped(std::llround(std::abs(value)));
}

std::string percent_text(double share) {
  const double percent = 100 * std::abs(share);
  const int decimals =
      percent == 0 ? 0 : std::clamp(1 - static_cast<int>(std::floor(std::log10(percent))), 1, 6);
  return fmt::format("{:.{}f}%", 100 * share, decimals);
}

}  // namespace flitwave::compare
