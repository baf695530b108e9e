// One reader for each format of trace. Each reads its file to the end, or throws InputError.
#pragma once

#include <functional>
#include <span>

#include "flitwave/tb/io/byte_reader.hpp"
#include "flitwave/tb/trace/trace.hpp"

namespace flitwave {

/// Takes a packet, and the ids of those that await it. Packets that await others come in order of id.
using PacketSink = std::function<void(TracePacket, std::span<const PacketId>)>;

inline constexpr std::string_view kNetraceMagic = "UTJH";

void read_csv_trace(ByteReader& bytes, const TraceLimits& limits, const PacketSink& sink);
void read_netrace(ByteReader& bytes, const TraceLimits& limits, const PacketSink& sink);

}  // namespace flitwave
