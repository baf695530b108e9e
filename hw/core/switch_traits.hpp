// The ways in which a switch can move packets, and what the rest of the model must know about each.
#pragma once

#include <array>
#include <cstdint>

#include "flitwave/models/core/named.hpp"

namespace flitwave {

enum class Switching : std::uint8_t { wormhole, virtual_cut_through, store_and_forward, deflection };

struct SwitchTraits {
  /// Links between routers have VCs, buffers and credits. Otherwise only a terminal's link into its router
  /// has them, so nothing can push back and nothing can deadlock.
  bool uses_credits = true;

  /// A packet's flits all take one path, in order. Otherwise the terminal must reassemble them.
  bool keeps_flit_order = true;

  /// A flit gets an output as it arrives, which may be one that the routing did not ask for.
  bool deflects = false;

  /// A packet advances only into a buffer that has room for all of it.
  bool moves_whole_packets = false;
};

struct SwitchingRow {
  std::string_view name;
  Switching value;
  SwitchTraits traits;
};

/// In the order of the enumeration. hw/fabric/switch_kinds.cpp says which module builds each.
inline constexpr auto kSwitchings = std::to_array<SwitchingRow>({
    {"wormhole", Switching::wormhole, {}},
    {"virtual_cut_through", Switching::virtual_cut_through, {.moves_whole_packets = true}},
    {"store_and_forward", Switching::store_and_forward, {.moves_whole_packets = true}},
    {"deflection",
     Switching::deflection,
     {.uses_credits = false, .keeps_flit_order = false, .deflects = true}},
});

constexpr const SwitchTraits& traits_of(Switching switching) {
  return kSwitchings[static_cast<std::size_t>(switching)].traits;
}

/// Where a switch that uses credits holds its flits.
enum class Queueing : std::uint8_t {
  input,           // a FIFO for each input VC
  virtual_output,  // each input VC's buffer holds a queue for each output
  combined,        // input FIFOs, a faster core, and a queue for each output VC
  output,          // the same with a core so fast that no flit waits for it
};

inline constexpr auto kQueueings =
    std::to_array<Named<Queueing>>({{"input", Queueing::input},
                                    {"virtual_output", Queueing::virtual_output},
                                    {"combined", Queueing::combined},
                                    {"output", Queueing::output}});

/// How a terminal's queues, one for each traffic class and each class's replies, share its link.
enum class Injection : std::uint8_t {
  interleaved,  // flit by flit
  by_packet,    // one packet at a time, replies first
};

inline constexpr auto kInjections = std::to_array<Named<Injection>>(
    {{"interleaved", Injection::interleaved}, {"by_packet", Injection::by_packet}});

}  // namespace flitwave
