// The readers of a scenario's sections. Each takes its section from `root`, and records it there with its
// defaults filled in. A `peek_` function looks ahead into a section on which an earlier one depends.
#pragma once

#include <limits>
#include <memory>

#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/tb/plugin/registry.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/scenario/sections/key_table.hpp"

namespace flitwave {

inline constexpr FlitCount kUsualFlits = 4;  // per packet
inline constexpr std::int64_t kMaxSeed = std::numeric_limits<std::int64_t>::max();

using ListKeys = Keys();
ListKeys topology_keys, fault_keys, router_keys, pipeline_keys, routing_keys, receiver_keys, run_keys,
    wave_keys, rate_keys, class_keys;
ListKeys traffic_keys, flow_keys, pattern_keys, collective_keys, job_keys, schedule_keys, step_keys,
    valiant_step_keys;

/// Sets `root.units()`. Every other section depends on it.
void read_clock_and_units(Section& root);

/// Fails if any link is slower than a flit a cycle, saying that this does not apply to `what`.
void refuse_slow_links(Section& root, const LinkRates& rates, std::string_view what);

/// One value for each tier of links, from a value for all or a list.
std::vector<Value> one_or_each_tier(const Value& value, unsigned tiers);

/// Returns the topology as it is before any faults.
std::shared_ptr<const Topology> read_topology(Section& root, Scenario& scenario);

/// Reads `run`. It holds the seed, so it comes before the traffic and the faults.
void read_run(Section& root, Scenario& scenario);
void read_waves(Section& root, Scenario& scenario);

/// Sets `scenario.faults`, and returns the topology that they leave.
std::shared_ptr<const Topology> read_faults(Section& root, const std::shared_ptr<const Topology>& healthy,
                                            Scenario& scenario);

/// The name of a flow or a class, which must suit a dotted key, and differ from those that are `taken`.
std::string read_name(Section& section, std::string_view what, std::span<const std::string> taken);

/// Reads `router.classes`. The first sets them in `scenario.fabric`, for the traffic to name.
void peek_classes(Section& root, Scenario& scenario);
std::vector<TrafficClass> read_classes(Section& router, std::string_view key);

/// Reads the key that names a traffic class. It is recorded only if the router has classes.
struct ClassReader {
  static constexpr const char* kKey = "class";

  ClassReader(Section& root, const RouterParams& params);
  TrafficClassId operator()(Section& section, std::optional<TrafficClassId> usual = {}) const;

  const RouterParams& router;
  int turned_off_in;  // the layer that left the router without classes, and so drops those of lower layers
};

/// Reads `traffic`, and any trace that it names.
void read_traffic(Section& root, const Topology& topology, Scenario& scenario);
Flow read_flow(Section& section, const Topology& topology, std::uint64_t seed);

/// Reads `packet_flits` or `packet_bytes`, where there is one length.
FlitCount read_packet_length(Section& section);
std::shared_ptr<const Pattern> read_pattern(Section& section, const Topology& topology, std::uint64_t seed);
TerminalId read_terminal(const Value& value, const Topology& topology);
std::vector<Flow> read_background(Section& traffic, const Topology& topology, std::uint64_t seed,
                                  const ClassReader& read_class);

/// The path of the file that a value names, which joins the scenario's files. `what` describes that path.
std::filesystem::path add_input_file(const Value& name, std::string_view what, Scenario& scenario);

/// Has `load` read the file that `key` names and return its hash, which `<key>_hash` records and may pin.
void read_hashed_file(Section& traffic, const std::string& key, std::string_view expected, Scenario& scenario,
                      const std::function<std::string(const std::filesystem::path&)>& load);

using ReadWorkload = void(Section& root, Section& traffic, const Topology& topology, Scenario& scenario);
ReadWorkload read_collective, read_goal_job, read_exchange;
void read_reduction(bool scatters, bool gathers, Section& root, Section& traffic, const Topology& topology,
                    Scenario& scenario);

/// Whether an all-to-all's nodes are routers, rather than terminals.
bool exchanges_between_routers(Section& traffic);

void require_two_nodes(const Section& traffic, std::uint64_t nodes);

/// A node is a router's terminals, so all must have the same number.
void require_equal_nodes(const Section& traffic, const Topology& topology);

struct CollectiveTraits {
  bool tolerates_loss = false;     // so by default it takes Valiant's routes, and faults drop its packets
  bool terminal_per_link = false;  // so by default a router has a terminal for each link out
};

/// All false if the traffic is not a collective.
CollectiveTraits peek_collective(Section& root);

struct RoutingChoice;

/// What `routing.algorithm` can name. A table and a plug-in's routing have none of an algorithm's traits.
struct RoutingRow : RoutingKind {
  /// Sets `scenario.fabric.routing`.
  void (*build)(Section& root, Section& routing, const std::shared_ptr<const Topology>& topology,
                const RoutingChoice& choice, Scenario& scenario) = nullptr;
};

struct RoutingChoice {
  RoutingRow algorithm;
  RoutingParams params;
  bool allow_deadlock = false;
  const PluginRow<MakePluginRouting>* plugin = nullptr;  // if the algorithm is a plug-in's
};

/// The built-in choices of `routing.algorithm`.
Keys routing_names();

RoutingChoice peek_routing(Section& root);

/// Needs the VC sets that the traffic asks for.
void read_routing(Section& root, const std::shared_ptr<const Topology>& topology, Scenario& scenario);

/// Returns `params` with one key of `router` read into it.
RouterParams peek_router(Section& root, std::string_view key, RouterParams params = {});

inline unsigned flit_bytes_of(Section& root) { return peek_router(root, "flit_bytes").flit_bytes; }

/// Needs the routing, and the VC sets and the longest packet that the traffic asks for.
void read_router(Section& root, Scenario& scenario);

/// A buffer's depth, or none for `auto`.
std::optional<FlitCount> read_buffer_flits(Section& section, std::string_view key);

/// Reads `routing`, `router` and `receivers` into `scenario.fabric`, fitting them to `scenario.traffic`.
void read_fabric(Section& root, const std::shared_ptr<const Topology>& topology, Scenario& scenario);

/// Fails if the scenario lists any receivers, saying that they do not apply to `what`.
void refuse_receivers(const Section& root, std::string_view what);

/// The bytes that may still be allocated.
double spare_memory();

/// Refuses a topology that would not fit even with the smallest routers, before its ports are allocated.
/// Counts that are past a limit of their own are left for the topology to refuse.
void refuse_oversized_wiring(const Section& root, Model model, double routers, double ports_per_router);

/// Refuses a collective that needs this much memory, before its packets are listed.
void refuse_oversized_traffic(const Section& root, double bytes);

/// The final check of memory, once the fabric and the traffic are read.
void refuse_oversized(const Section& root, const Scenario& scenario);

/// Adds to `scenario.warnings`. The fabric must be read already.
void warn_of_shallow_buffers(Scenario& scenario);

/// `read_schedule` only checks and records the section; `plan_all_to_all` also plans the schedule.
void read_schedule(Section& root);
std::shared_ptr<const AllToAll> plan_all_to_all(Section& root, const Topology& topology);

/// Reads `steps` and the step model's routing keys, and fits the traffic to that model. Needs the fabric.
void read_steps(Section& root, Scenario& scenario);

/// The model that the scenario is written for.
Model own_model(const Section& root);

/// Expectations about another model than `scenario.model` are checked, and then dropped with a warning.
void read_expect(Section& root, std::optional<Model> asked, Scenario& scenario);

}  // namespace flitwave
