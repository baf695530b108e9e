// Matches a cycle's requests for the crossbar, under any options. It has the allocator, the turns among the
// VCs of one input, the traffic classes' shares, and a pacer for each slow link.
//
// With an input speed-up of S, VC v of a port uses that port's crossbar input v mod S.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "flitwave/hw/alloc/class_allocator.hpp"
#include "flitwave/hw/core/crossing.hpp"
#include "flitwave/hw/core/packet.hpp"
#include "flitwave/hw/core/router_params.hpp"

namespace flitwave {

/// Tells whether the FIFO behind one of the crossbar's outputs is full. Empty if none can be.
using OutputGate = std::function<bool(Port)>;

class CrossbarScheduler {
 public:
  /// `rates` has an entry for each output, or none if no link is slow. With `favours_holders`, the packet
  /// that last used both its input and its output wins them again, unless another class is due.
  CrossbarScheduler(Port ports, std::span<const double> rates, bool favours_holders,
                    const RouterParams& params, const PacketPool& packets, AllocatorScratch& scratch,
                    OutputGate is_full = {});

  /// Whether `flit_sent` has anything to do.
  bool tracks_flits() const { return tracks_flits_; }

  /// Whether a slow link is still sending a flit of an earlier cycle.
  bool link_busy(Port output, Cycle now) const { return !pacers_.empty() && pacers_[output].occupied(now); }

  /// Whether that, or a full FIFO, keeps every flit from this output.
  bool closed(Port output, Cycle now) const {
    return link_busy(output, now) || (is_full_ && is_full_(output));
  }

  /// The request's label is the index of the input VC.
  Request request_for(const Crossing& crossing, const Flit& flit, Cycle now) const {
    const std::uint16_t input = input_of(crossing);
    const auto turn = static_cast<std::uint8_t>(
        (crossing.vc - unsigned{first_vc(input, crossing.output, crossing.vc)}) % kMaxVcs);
    Request request{turn, input, crossing.output, crossing.index};
    if (has_priorities_) add_priority(request, crossing, flit, now);
    return request;
  }

  /// Moves the granted requests to the front, and returns their number. Call `pass_turn` for each.
  std::size_t allocate(std::span<Request> requests) {
    return requests.empty() ? 0 : allocator_->allocate(requests);
  }

  /// Null unless the arbiters of requests without rivals may be moved directly.
  RoundRobinPointers pointers() { return pointers_of(*allocator_); }
  void pass_turn(std::size_t input, std::size_t output, Vc vc) {
    first_vc(input, output, vc) = static_cast<std::uint8_t>(vc + 1);
  }

  /// A flit has really used its grant.
  void flit_sent(const Crossing& crossing, bool tail, Cycle now);

  void reset();

 private:
  static constexpr std::uint32_t kNoHolder = ~std::uint32_t{0};

  void add_priority(Request& request, const Crossing& crossing, const Flit& flit, Cycle now) const;
  std::size_t pairs() const { return outputs_ * speedup_ * outputs_; }

  std::uint16_t input_of(const Crossing& crossing) const {
    return static_cast<std::uint16_t>(speedup_ == 1 ? crossing.input
                                                    : crossing.input * speedup_ + crossing.vc % speedup_);
  }

  /// The VC that goes first when several of one crossbar input and one traffic class want one output.
  std::uint8_t& first_vc(std::size_t input, std::size_t output, Vc of_class) const {
    return first_vc_[class_offsets_[of_class] + input * outputs_ + output];
  }

  static std::uint32_t holder_id(const Crossing& crossing) {
    return std::uint32_t{crossing.index} << 16U | crossing.output;
  }

  bool holds(const Crossing& crossing) const {
    return holders_[crossing.output] == holder_id(crossing) &&
           holders_[outputs_ + input_of(crossing)] == holder_id(crossing);
  }

  const RouterParams& params_;
  const PacketPool& packets_;
  unsigned speedup_;
  std::size_t outputs_;
  bool ranks_packets_;
  bool has_priorities_;  // of classes, of age or of holders
  bool tracks_flits_;
  std::unique_ptr<Allocator> allocator_;
  ClassAllocator* classes_ = nullptr;         // the same allocator, if there are traffic classes
  std::vector<std::uint32_t> class_offsets_;  // per VC, where its class starts in `first_vc_`
  FixedArray<std::uint8_t> first_vc_;
  std::vector<Pacer> pacers_;
  std::vector<std::uint32_t> holders_;  // of each output, then of each crossbar input
  OutputGate is_full_;
};

}  // namespace flitwave
