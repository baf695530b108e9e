// A source's message n has the number n * terminals + source. A piece's id is number * pieces + piece.
#include "flitwave/tb/collective/dispersal.hpp"

#include <algorithm>
#include <unordered_map>

#include "flitwave/tb/collective/erasure_code.hpp"

namespace flitwave {
namespace {

/// Independent draws would often crowd half the pieces onto the first link or the last, where one fault could
/// lose them all. So each piece takes, of a few draws, the one that shares the fewest links so far.
std::vector<RouterId> spread_intermediates(const Routing& routing, RouterId from, RouterId to,
                                           unsigned pieces, Random& random) {
  constexpr unsigned kDraws = 16;
  std::map<std::pair<RouterId, RouterId>, unsigned> pieces_on;
  const auto for_each_link = [&](RouterId via, auto visit) {
    RouterId previous = from;
    const auto step = [&](RouterId next) { visit(pieces_on[{std::exchange(previous, next), next}]); };
    routing.walk(from, via, step);
    routing.walk(via, to, step);
  };
  const auto most_then_all_shared = [&](RouterId via) {
    std::pair<unsigned, unsigned> shared;
    for_each_link(via, [&](unsigned count) {
      shared = {std::max(shared.first, count), shared.second + count};
    });
    return shared;
  };
  std::vector<RouterId> chosen;
  while (chosen.size() < pieces) {
    std::array<RouterId, kDraws> draws{};
    std::ranges::generate(draws, [&] { return routing.draw_intermediate(from, random); });
    chosen.push_back(std::ranges::min(draws, {}, most_then_all_shared));
    for_each_link(chosen.back(), [](unsigned& count) { ++count; });
  }
  return chosen;
}

class DispersalWorkload final : public Workload {
 public:
  DispersalWorkload(const Dispersal& plan, const FabricParams& fabric)
      : plan_(plan),
        fabric_(fabric),
        code_(plan.pieces, plan.needed()),
        piece_flits_(static_cast<FlitCount>(plan.piece_flits(fabric.router.flit_bytes))) {
    for (TerminalId source = 0; source < fabric.routing->topology().terminals(); ++source)
      sources_.push_back({Random(fabric.seed, Purpose::destinations, source)});
  }

  Cycle due(TerminalId terminal, VcSet /*set*/) const override {
    return left_at(sources_[terminal]) > 0 ? 0 : kNever;
  }

  Message take(TerminalId terminal, VcSet /*set*/) override {
    Source& source = sources_[terminal];
    const std::uint64_t number = source.sent / plan_.pieces * sources_.size() + terminal;
    const std::uint64_t piece = source.sent++ % plan_.pieces;
    if (piece == 0) begin_message(number, terminal);
    return {.id = number * plan_.pieces + piece,
            .source = terminal,
            .destination = under_way_.at(number).destination,
            .flits = piece_flits_};
  }

  RouterId intermediate_of(const Message& message) override {
    return under_way_.at(message.id / plan_.pieces).intermediates[message.id % plan_.pieces];
  }

  std::span<const TerminalId> delivered(const Message& message, Cycle now) override {
    const std::uint64_t number = message.id / plan_.pieces;
    const auto piece = static_cast<unsigned>(message.id % plan_.pieces);
    Coded& coded = under_way_.at(number);
    coded.arrived.emplace(piece, std::move(coded.pieces[piece]));
    if (coded.arrived.size() == plan_.needed()) {
      check_payload(code_.decode(coded.arrived, plan_.message_bytes), fabric_.seed, number,
                    plan_.message_bytes);
      ++rebuilt_;
      last_rebuilt_ = now;
    }
    return settle_piece(number);
  }

  std::span<const TerminalId> dropped(const Message& message, Cycle /*now*/) override {
    return settle_piece(message.id / plan_.pieces);
  }

  void count_unsent(std::span<Tally> flows) const override {
    for (const Source& source : sources_) {
      flows.front().packets += left_at(source);
      flows.front().flits += left_at(source) * piece_flits_;
    }
  }

  Figures figures() const override {
    const std::size_t flit_bytes = fabric_.router.flit_bytes;
    return {{"messages", plan_.messages * sources_.size()},
            {"rebuilt", rebuilt_},
            {"lost", lost_},
            {"last_rebuilt", last_rebuilt_},
            {"bytes_checked", rebuilt_ * plan_.message_bytes},
            {"flits_per_message", std::uint64_t{plan_.pieces} * piece_flits_},
            {"flits_uncoded", plan_.header_flits + (plan_.message_bytes + flit_bytes - 1) / flit_bytes}};
  }

 private:
  struct Source {
    Random destinations;
    std::uint64_t sent = 0;  // pieces
  };

  struct Coded {
    TerminalId destination = 0;
    std::vector<Bytes> pieces;
    std::vector<RouterId> intermediates;
    std::map<unsigned, Bytes> arrived;
    unsigned settled = 0;
  };

  std::uint64_t left_at(const Source& source) const { return plan_.messages * plan_.pieces - source.sent; }

  void begin_message(std::uint64_t number, TerminalId terminal) {
    Coded& coded = under_way_[number];
    coded.destination = plan_.pattern->destination(terminal, sources_[terminal].destinations);
    coded.pieces = code_.encode(payload_named(fabric_.seed, number, plan_.message_bytes));
    const Routing& routing = *fabric_.routing;
    const RouterId from = routing.topology().injection(terminal).router;
    const RouterId to = routing.topology().ejection(coded.destination).router;
    if (routing.traits().intermediates != Intermediates::always || !routing.topology().reaches(from, to))
      return;
    Random random(fabric_.seed, Purpose::dispersal, number);
    coded.intermediates = spread_intermediates(routing, from, to, plan_.pieces, random);
  }

  std::span<const TerminalId> settle_piece(std::uint64_t number) {
    Coded& coded = under_way_.at(number);
    if (++coded.settled < plan_.pieces) return {};
    lost_ += coded.arrived.size() < plan_.needed() ? 1 : 0;
    under_way_.erase(number);
    return {};
  }

  const Dispersal& plan_;
  const FabricParams& fabric_;
  ErasureCode code_;
  FlitCount piece_flits_;
  std::vector<Source> sources_;
  std::unordered_map<std::uint64_t, Coded> under_way_;
  std::uint64_t rebuilt_ = 0;
  std::uint64_t lost_ = 0;
  std::optional<Cycle> last_rebuilt_;
};

}  // namespace

std::unique_ptr<Workload> Dispersal::operator()(const FabricParams& fabric) const {
  return std::make_unique<DispersalWorkload>(*this, fabric);
}

}  // namespace flitwave
