#pragma once

#include <memory>

#include "flitwave/tb/explain/recorder.hpp"

namespace flitwave {

/// For deflection switches, where each flit goes its own way. The journey is that of the last to arrive.
std::unique_ptr<Recorder> make_flit_follower(Fabric& fabric, PacketId packet);

}  // namespace flitwave
