// The arbiters and allocators against dense twins, written from the textbook definitions.
#include <map>
#include <set>

#include <gtest/gtest.h>

#include "flitwave/hw/alloc/allocators.hpp"
#include "models/helpers.hpp"

namespace flitwave::alloc_test {
namespace {

struct Bid {
  std::uint64_t priority;
  unsigned tie_break;
  unsigned input;
  unsigned output;
  std::size_t label;
};
using Bids = std::vector<const Bid*>;  // one place per requester, null if it is not asking
using Labels = std::multiset<unsigned>;

class TwinArbiter {
 public:
  TwinArbiter(ArbiterKind kind, unsigned size) : size_(size) {
    for (unsigned row = 0; kind == ArbiterKind::matrix && row < size; ++row) {
      beats_.emplace_back(size, 0);
      std::fill_n(beats_.back().begin(), row, 1);
    }
  }

  /// Only the bids of the best priority reach the arbiter proper.
  const Bid* pick(const Bids& bids) const {
    std::vector<unsigned> asking;
    for (unsigned step = 0; step < size_; ++step) {
      const unsigned at = (pointer_ + step) % size_;
      if (bids[at] == nullptr) continue;
      if (!asking.empty() && bids[at]->priority < bids[asking[0]]->priority) asking.clear();
      if (asking.empty() || bids[at]->priority == bids[asking[0]]->priority) asking.push_back(at);
    }
    for (const unsigned at : asking) {
      const auto beats_it = [&](unsigned other) { return beats_[other][at] != 0; };
      if (beats_.empty() || std::ranges::none_of(asking, beats_it)) return bids[at];
    }
    return nullptr;
  }

  void grant(unsigned winner) {
    pointer_ = (winner + 1) % size_;
    for (unsigned other = 0; other < beats_.size(); ++other) {
      beats_[other][winner] = 1;
      beats_[winner][other] = 0;
    }
  }

 private:
  unsigned size_;
  unsigned pointer_ = 0;
  std::vector<std::vector<char>> beats_;
};

class TwinAllocator {
 public:
  TwinAllocator(MakeAllocator* make, const AllocatorParams& params)
      : make_(make),
        params_(params),
        inputs_(params.inputs, TwinArbiter(params.arbiter, params.outputs)),
        outputs_(params.outputs, TwinArbiter(params.arbiter, params.inputs)) {}

  Labels allocate(const std::vector<Bid>& bids) {
    granted_.clear();
    rows_.assign(params_.inputs, Bids(params_.outputs));
    for (const Bid& bid : bids) {
      const Bid*& cell = rows_[bid.input][bid.output];
      if (cell == nullptr ||
          std::tie(bid.priority, bid.tie_break) < std::tie(cell->priority, cell->tie_break)) {
        cell = &bid;
      }
    }
    if (make_ == make_wavefront_allocator) {
      sweep(bids);
    } else {
      for (unsigned iteration = 0; iteration < params_.iterations; ++iteration) iterate(iteration == 0);
    }
    return granted_;
  }

 private:
  void grant(const Bid& bid) {
    granted_.insert(bid.label);
    rows_[bid.input].assign(params_.outputs, nullptr);
    for (Bids& row : rows_) row[bid.output] = nullptr;
  }

  /// The winners among `bids`, with an arbiter for each row or for each column.
  std::vector<const Bid*> winners(const std::vector<const Bid*>& bids, bool by_row) const {
    std::map<unsigned, Bids> lines;
    for (const Bid* bid : bids) {
      Bids& line = lines[by_row ? bid->input : bid->output];
      line.resize(by_row ? params_.outputs : params_.inputs);
      line[by_row ? bid->output : bid->input] = bid;
    }
    std::vector<const Bid*> picked;
    picked.reserve(lines.size());
    for (const auto& [at, line] : lines) picked.push_back((by_row ? inputs_ : outputs_)[at].pick(line));
    return picked;
  }

  void iterate(bool first) {
    std::vector<const Bid*> open;
    for (const Bids& row : rows_) std::ranges::remove_copy(row, std::back_inserter(open), nullptr);
    const bool input_first = make_ == make_input_first_allocator;
    for (const Bid* bid : winners(winners(open, input_first), !input_first)) {
      grant(*bid);
      if (!first) continue;
      inputs_[bid->input].grant(bid->output);
      outputs_[bid->output].grant(bid->input);
    }
  }

  void sweep(const std::vector<Bid>& bids) {
    const unsigned side = std::max(params_.inputs, params_.outputs);
    unsigned next_diagonal = diagonal_;
    std::set<std::uint64_t> priorities;
    for (const Bid& bid : bids) priorities.insert(bid.priority);
    for (const std::uint64_t priority : priorities) {
      for (unsigned wave = 0; wave < side; ++wave) {
        for (unsigned input = 0; input < params_.inputs; ++input) {
          const unsigned output = (diagonal_ + wave + side - input) % side;
          const Bid* bid = output < params_.outputs ? rows_[input][output] : nullptr;
          if (bid == nullptr || bid->priority != priority) continue;
          if (granted_.empty()) next_diagonal = diagonal_ + wave + 1;
          grant(*bid);
        }
      }
    }
    diagonal_ = next_diagonal;
  }

  MakeAllocator* make_;
  AllocatorParams params_;
  std::vector<TwinArbiter> inputs_;
  std::vector<TwinArbiter> outputs_;
  unsigned diagonal_ = 0;
  std::vector<Bids> rows_;
  Labels granted_;
};

/// From none to several per input, in random order, with some cells asked for more than once.
std::vector<Bid> random_bids(const AllocatorParams& params, Random& random) {
  constexpr std::array<std::uint64_t, 3> kPriorities{0, 1, (std::uint64_t{1} << kPriorityBits) - 1};
  const unsigned levels = 1 + random.below(kPriorities.size());
  std::set<std::tuple<unsigned, unsigned, unsigned>> taken;
  std::vector<Bid> bids;
  for (unsigned left = random.below(4 * params.inputs); left > 0; --left) {
    const Bid bid{kPriorities[random.below(levels)], random.below(256), random.below(params.inputs),
                  random.below(params.outputs), bids.size()};
    if (taken.emplace(bid.input, bid.output, bid.tie_break).second) bids.push_back(bid);
  }
  return bids;
}

Labels allocate(Allocator& allocator, const std::vector<Bid>& bids) {
  std::vector<Request> requests(bids.size());
  std::ranges::transform(bids, requests.begin(), [](const Bid& bid) {
    return Request{precedence(bid.priority, bid.tie_break), static_cast<std::uint16_t>(bid.input),
                   static_cast<std::uint16_t>(bid.output), static_cast<std::uint16_t>(bid.label)};
  });
  requests.resize(allocator.allocate(requests));
  Labels granted;
  for (const Request& request : requests) granted.insert(request.label);
  return granted;
}

/// Has the twin allocate for one input alone, and does the same to each allocator through its pointers.
void expect_pointers_like_twin(std::array<Allocator*, 2> allocators, TwinAllocator& twin,
                               const AllocatorParams& params, Random& random) {
  const unsigned input = random.below(params.inputs);
  const unsigned first = random.below(params.outputs);
  const std::uint64_t outputs = (random.next() | 1U) & bit_range(0, std::min(params.outputs - first, 64U));
  std::vector<Bid> bids;
  for_each_bit(outputs, [&](unsigned index) { bids.push_back({0, 0, input, first + index, index}); });
  const Labels expected = twin.allocate(bids);
  for (Allocator* each : allocators) {
    const unsigned picked = pointers_of(*each).pick_output(input, first, outputs);
    ASSERT_EQ(Labels{picked}, expected);
    pointers_of(*each).grant(input, first + picked);
  }
}

/// Two allocators share their scratch space and get the same bids in opposite orders.
void expect_like_twin(MakeAllocator* make, const AllocatorParams& params, int cycles) {
  AllocatorScratch scratch;
  const auto forwards = make(params, scratch);
  const auto backwards = make(params, scratch);
  Random random = seeded(params.inputs);
  for (int resets = 0; resets < 2; ++resets) {
    TwinAllocator twin(make, params);
    for (int cycle = 0; cycle < cycles; ++cycle) {
      const std::vector<Bid> bids = random_bids(params, random);
      const Labels expected = twin.allocate(bids);
      ASSERT_EQ(allocate(*forwards, bids), expected) << params.inputs << 'x' << params.outputs;
      ASSERT_EQ(allocate(*backwards, {bids.rbegin(), bids.rend()}), expected);
      if (cycle % 4 == 0 && pointers_of(*forwards))
        expect_pointers_like_twin({forwards.get(), backwards.get()}, twin, params, random);
    }
    forwards->reset();
    backwards->reset();
  }
}

template <class Arbiters>
void expect_bank_like_twins(ArbiterKind kind, unsigned size) {
  Arbiters bank(3, size);
  std::vector<TwinArbiter> twins(3, TwinArbiter(kind, size));
  Random random = seeded(size);
  for (int cycle = 0; cycle < 1000; ++cycle) {
    const unsigned arbiter = random.below(3);
    std::vector<Bid> lines(size);
    Bids bids(size);
    std::map<Rank, unsigned> by_rank;
    for (unsigned left = 1 + random.below(size); left > 0; --left) {
      const unsigned at = random.below(size);
      bids[at] = &lines[at];
      ASSERT_EQ(by_rank.emplace(bank.rank(arbiter, at), at).first->second, at) << "ranks must differ";
    }
    const unsigned winner = by_rank.begin()->second;
    ASSERT_EQ(&lines[winner], twins[arbiter].pick(bids));
    bank.grant(arbiter, winner);
    twins[arbiter].grant(winner);
  }
}

TEST(Arbiters, RoundRobinMatchesAScanFromItsPointer) {
  for (const unsigned size : {1, 2, 7, 256})
    expect_bank_like_twins<RoundRobinArbiters>(ArbiterKind::round_robin, size);
}

TEST(Arbiters, MatrixMatchesAPriorityMatrix) {
  for (const unsigned size : {1, 2, 7, 256})
    expect_bank_like_twins<MatrixArbiters>(ArbiterKind::matrix, size);
}

class Allocators : public testing::TestWithParam<std::size_t> {
 protected:
  MakeAllocator* make = kAllocators[GetParam()].value.make;
};

TEST_P(Allocators, MatchTheirTwinsInAnyOrderOfRequests) {
  for (const auto& arbiter : kArbiters) {
    for (const unsigned iterations : {1, 2, 4}) {
      SCOPED_TRACE(testing::Message() << arbiter.name << ", iterations: " << iterations);
      for (const auto& [inputs, outputs] : {std::pair(1U, 1U), {2, 2}, {5, 5}, {12, 4}, {3, 8}}) {
        expect_like_twin(make, {inputs, outputs, arbiter.value, iterations}, 100);
      }
    }
  }
}

TEST_P(Allocators, MatchTheirTwinsAtRadix256) {
  expect_like_twin(make, {512, 256, ArbiterKind::round_robin, 2}, 5);
  expect_like_twin(make, {256, 256, ArbiterKind::matrix, 1}, 5);
}

// This is iSLIP's defining result: pointers that move only on a final grant fall out of step.
TEST_P(Allocators, SettleOnPerfectMatchingsUnderFullLoad) {
  constexpr unsigned kRadix = 8;
  std::vector<Bid> bids;
  for (unsigned cell = 0; cell < kRadix * kRadix; ++cell)
    bids.push_back({0, 0, cell / kRadix, cell % kRadix, cell});
  AllocatorScratch scratch;
  const auto allocator = make({kRadix, kRadix}, scratch);
  for (unsigned cycle = 0; cycle < kRadix; ++cycle) allocate(*allocator, bids);
  Labels served;
  for (unsigned cycle = 0; cycle < kRadix; ++cycle) served.merge(allocate(*allocator, bids));
  for (const Bid& bid : bids) EXPECT_EQ(served.count(bid.label), 1);
}

INSTANTIATE_TEST_SUITE_P(Each, Allocators, testing::Range<std::size_t>(0, kAllocators.size()),
                         [](const auto& each) { return std::string(kAllocators[each.param].name); });

}  // namespace
}  // namespace flitwave::alloc_test
