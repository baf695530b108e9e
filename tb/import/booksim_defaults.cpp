#include <sstream>

#include "flitwave/tb/import/booksim_config.hpp"

namespace flitwave {
namespace {

constexpr const char* kSettingsThatMatter = R"(
  topology=torus k=8 n=2 c=1 x=8 y=8 xr=1 yr=1 use_noc_latency=1 subnets=1 link_failures=0 routing_function=none
  network_file

  router=iq num_vcs=16 vc_buf_size=8 buf_size=-1 buffer_policy=private private_bufs=-1 private_buf_size=1
  private_buf_start_vc=-1 private_buf_end_vc=-1 wait_for_tail_credit=0 hold_switch_for_packet=0 noq=0
  input_speedup=1 output_speedup=1 internal_speedup=1.0 output_buffer_size=-1
  vc_busy_when_full=0 vc_prioritize_empty=0 vc_priority_donation=0 vc_shuffle_requests=0
  routing_delay=1 vc_alloc_delay=1 sw_alloc_delay=1 st_prepare_delay=0 st_final_delay=1 credit_delay=0
  speculative=0 spec_check_elig=1 spec_check_cred=1 spec_sw_allocator=prio
  vc_allocator=islip sw_allocator=islip priority=none

  classes=1 use_read_write=0 traffic=uniform packet_size=1 packet_size_rate=1
  injection_rate=0.1 injection_rate_uses_flits=0 injection_process=bernoulli burst_alpha=0.5 burst_beta=0.5 burst_r1=-1.0
  class_priority=0 write_fraction=0.5 read_request_size=1 write_request_size=1 read_reply_size=1 write_reply_size=1
  read_request_begin_vc=0 read_request_end_vc=5 write_request_begin_vc=2 write_request_end_vc=7
  read_reply_begin_vc=8 read_reply_end_vc=13 write_reply_begin_vc=10 write_reply_end_vc=15
  read_request_subnet=0 read_reply_subnet=0 write_request_subnet=0 write_reply_subnet=0

  sim_type=latency warmup_periods=3 sample_period=1000 max_samples=10 include_queuing=1 seed=0
)";

// Three groups: settings that BookSim never reads for an input-queued router; those that act only with
// another that is refused; and those of its stopping rules, its output and its power model.
constexpr const char* kSettingsWithNoEffect = R"(
  alloc_iters arb_type output_delay in_ports out_ports vct

  channel_file fail_seed perm_seed spec_mask_by_reqs max_held_slots
  feedback_aging_scale feedback_offset batch_size batch_count max_outstanding_requests

  latency_thres warmup_thres acc_warmup_thres stopping_thres acc_stopping_thres sim_count measure_stats pair_stats
  deadlock_warn_timeout print_activity print_csv_results viewer_trace watch_file watch_flits watch_packets
  watch_transactions watch_out stats_out injected_flits_out received_flits_out stored_flits_out sent_flits_out
  outstanding_credits_out ejected_flits_out active_packets_out used_credits_out free_credits_out max_credits_out
  sent_packets_out sim_power power_output_file tech_file channel_width channel_sweep
)";

}  // namespace

const std::map<std::string, std::string>& booksim_defaults() {
  static const auto kDefaults = [] {
    std::map<std::string, std::string> table;
    std::istringstream words(std::string(kSettingsThatMatter) + kSettingsWithNoEffect);
    for (std::string word; words >> word;) {
      const std::size_t equals = word.find('=');
      table[word.substr(0, equals)] = equals == std::string::npos ? "" : word.substr(equals + 1);
    }
    return table;
  }();
  return kDefaults;
}

}  // namespace flitwave
