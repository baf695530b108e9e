#include "flitwave/tb/twin/lock_step.hpp"

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"

namespace flitwave {

LockStep::LockStep(Fabric& fabric, const RtlDesign& design, const RouterLibrary& library,
                   std::vector<RouterId> routers)
    : PinFollower(fabric, design, std::move(routers)), rtl_(blank_pins(design)) {
  const unsigned vcs = design.fabric.router.vcs;
  const unsigned flit = design.flit_bits();
  fields_ = {{"credit", kCreditOut, vcs, 0, vcs},
             {"valid", kValidOut, 1, 0, 1},
             {"vc", kFlitOut, flit, design.data_bits + 2, design.vc_bits},
             {"head", kFlitOut, flit, design.data_bits + 1, 1},
             {"tail", kFlitOut, flit, design.data_bits, 1},
             {"data", kFlitOut, flit, 0, design.data_bits}};
  twins_.reserve(routers_.size());
  for (const RouterId router : routers_) twins_.emplace_back(library, design, router);
}

void LockStep::edge(std::size_t index, const Pins& before, const Pins& after, Cycle now) {
  try {
    // As in a waveform, the edge that begins cycle 0 ends the reset.
    twins_[index].edge(before, rtl_, /*reset=*/now == 0);
  } catch (const std::runtime_error& stop) {
    return fail({routers_[index], 0}, now, {"the simulation", "running", printable(stop.what())});
  }
  compare(routers_[index], after, now);
  for (Shown& each : shown_) {
    const Pins& side = each.of_rtl ? rtl_ : after;
    const Field& field = each.field;
    const bool carried = field.pin != kFlitOut || side[kValidOut].get(each.port, 1) != 0;
    each.value = carried ? side[field.pin].get(each.port * field.stride + field.at, field.width) : kNoValue;
  }
}

void LockStep::compare(RouterId router, const Pins& model, Cycle now) {
  for (unsigned port = 0; port < design_.ports(); ++port) {
    const bool valid = model[kValidOut].get(port, 1) != 0;
    for (const Field& field : fields_) {
      if (field.pin == kFlitOut && !valid) break;
      const unsigned at = port * field.stride + field.at;
      if (model[field.pin].same(rtl_[field.pin], at, field.width)) continue;
      const auto value = [&](const Pins& side) {
        return fmt::format("{}'h{}", field.width, side[field.pin].hex(at, field.width));
      };
      return fail({router, static_cast<Port>(port)}, now, {field.name, value(model), value(rtl_)});
    }
    results_.flits_compared += valid ? 1 : 0;
  }
}

void LockStep::fail(Address at, Cycle now, TwinDifference difference) {
  if (results_.difference) return;
  results_.difference = std::move(difference);
  differs_ = 1;
  fabric_.workspace().on_failed_check({Check::twin, at, now});
}

std::vector<Signal> LockStep::signals(Port port) {
  constexpr unsigned kWordBits = 32;
  std::vector<Signal> signals{{"twin.differs", 1, &differs_}};
  for (const Field& whole : fields_) {
    for (unsigned low = 0; low < whole.width; low += kWordBits) {
      Field word = whole;
      word.at += low;
      word.width = std::min(whole.width - low, kWordBits);
      if (whole.width > kWordBits) word.name += fmt::format("_{}", low / kWordBits);
      for (const bool of_rtl : {false, true}) {
        signals.push_back({fmt::format("twin.{}_{}", of_rtl ? "rtl" : "model", word.name), word.width,
                           &shown_.emplace_back(Shown{word, port, of_rtl}).value});
      }
    }
  }
  return signals;
}

}  // namespace flitwave
