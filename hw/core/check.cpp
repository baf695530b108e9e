#include "flitwave/hw/core/check.hpp"

#include <array>

namespace flitwave {
namespace {

struct CheckText {
  std::string_view name;
  std::string_view meaning;
};

// In the order of the enumeration.
constexpr auto kTexts = std::to_array<CheckText>({
    {"one_flit_per_cycle", "a link was given two flits in one cycle"},
    {"buffer_overflow", "a flit arrived with no buffer to hold it"},
    {"packet_framing", "a packet in a VC did not run from one head to one tail"},
    {"route_exists", "routing chose a port or VC that does not exist"},
    {"credit_underflow", "a flit was sent without a credit"},
    {"credit_overflow", "a credit came back that was never spent"},
    {"crossbar_conflict", "two flits were granted one crossbar output"},
    {"flit_once", "a flit arrived twice, or was never sent"},
    {"flit_order", "a flit arrived before an earlier flit of its packet"},
    {"flit_destination", "a flit arrived at the wrong terminal"},
    {"payload", "a node received data that was not what it was sent"},
    {"twin", "the RTL differed from the model"},
});

}  // namespace

std::string_view check_name(Check check) { return kTexts.at(static_cast<std::size_t>(check)).name; }
std::string_view check_meaning(Check check) { return kTexts.at(static_cast<std::size_t>(check)).meaning; }

void fail(Check check, Port port) { throw CheckError(check, port); }

}  // namespace flitwave
