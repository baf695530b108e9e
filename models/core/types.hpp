// The vocabulary that models, hardware and testbench share.
#pragma once

#include <cstdint>
#include <limits>

namespace flitwave {

using Cycle = std::int64_t;
using Delay = std::uint32_t;  // a short span of cycles
using RouterId = std::uint32_t;
using TerminalId = std::uint32_t;
using PacketId = std::uint64_t;
using FlitCount = std::uint32_t;
using Port = std::uint16_t;
using Vc = std::uint16_t;  // not a byte, whose stores may alias anything and slow the hot path
using VcMask = std::uint64_t;

/// Routing avoids deadlock by moving packets between classes; each class owns some of a link's VCs.
using VcClass = std::uint8_t;
using ClassMask = std::uint64_t;

/// Messages that must never block each other, such as requests and replies, get their own sets of VCs.
using VcSet = std::uint8_t;

/// A traffic class has a priority and a weight, and VC sets of its own. This is its place in a list of them.
using TrafficClassId = std::uint8_t;

/// Links that are built alike: those of one dimension, stage or level, or a dragonfly's local or global ones.
using Tier = std::uint8_t;

inline constexpr Cycle kNever = std::numeric_limits<Cycle>::max();
inline constexpr RouterId kNoRouter = std::numeric_limits<RouterId>::max();
inline constexpr VcClass kNoClass = std::numeric_limits<VcClass>::max();

inline constexpr RouterId kMaxRouters = 262'144;
inline constexpr unsigned kMaxPorts = 256;
inline constexpr unsigned kMaxVcs = 64;
inline constexpr FlitCount kMaxFlits = 65'535;
inline constexpr Delay kMaxLinkDelay = 100'000;

/// One port of one router.
struct Address {
  RouterId router = 0;
  Port port = 0;
  bool operator==(const Address&) const = default;
};

}  // namespace flitwave
