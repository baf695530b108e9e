#include "flitwave/tb/job/background.hpp"

#include <algorithm>

namespace flitwave {
namespace {

class JobWithBackground final : public Workload {
 public:
  JobWithBackground(JobWorkload& job, const Traffic& traffic, const FabricParams& fabric)
      : job_(job),
        steady_{.flows = traffic.background, .classes = traffic.classes},
        lead_(fabric.routing->topology().terminals()),
        flows_(make_flow_workload(steady_, fabric.routing->topology().terminals(), fabric.seed, kNever)) {}

  Cycle due(TerminalId terminal, VcSet set) const override {
    const Cycle steady = flows_->due(terminal, set);
    return std::min(job_.due(terminal, set), job_.finished() && steady > job_.now() ? kNever : steady);
  }

  Message take(TerminalId terminal, VcSet set) override {
    const bool job_waits = job_.due(terminal, set) != kNever;
    const bool both_wait = job_waits && flows_->due(terminal, set) <= job_.now();
    const bool for_job = both_wait ? lead_[terminal] <= 0 : job_waits;
    Message message = for_job ? job_.take(terminal, set) : flows_->take(terminal, set);
    if (!for_job && !is_reply(message)) message.id += job_.first_free_id();  // a reply's follows from this
    if (both_wait) lead_[terminal] += for_job ? message.flits : -std::int64_t{message.flits};
    return message;
  }

  std::span<const TerminalId> delivered(const Message& message, Cycle now) override {
    return owner_of(message).delivered(message, now);
  }

  std::span<const TerminalId> dropped(const Message& message, Cycle now) override {
    return owner_of(message).dropped(message, now);
  }

  void count_unsent(std::span<Tally> flows) const override { job_.count_unsent(flows); }

  void for_each_waiting(Window window, const std::function<void(const Message&)>& visit) const override {
    flows_->for_each_waiting(window, visit);
  }

 private:
  Workload& owner_of(const Message& message) { return job_.owns(message) ? job_ : *flows_; }

  JobWorkload& job_;
  Traffic steady_;
  std::vector<std::int64_t> lead_;  // per terminal, the flits by which the job is ahead of the flows
  std::unique_ptr<Workload> flows_;
};

}  // namespace

std::unique_ptr<Workload> with_background(JobWorkload& job, const Traffic& traffic,
                                          const FabricParams& fabric) {
  return std::make_unique<JobWithBackground>(job, traffic, fabric);
}

}  // namespace flitwave
