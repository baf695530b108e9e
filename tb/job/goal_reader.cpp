#include "flitwave/tb/job/goal_reader.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/job/goal_scanner.hpp"
#include "flitwave/tb/job/stall.hpp"
#include "flitwave/tb/stats/scale.hpp"

namespace flitwave {
namespace {

class GoalParser {
  using Token = GoalScanner::Token;

 public:
  GoalParser(ByteReader& bytes, const GoalLimits& limits)
      : in_(bytes), limits_(limits), file_(bytes.name()) {}

  Job parse(std::vector<std::string>& warnings) && {
    skip_empty_lines();
    if (!in_.accept("num_ranks")) in_.expected("num_ranks, with which a GOAL file starts");
    const auto ranks = static_cast<RankId>(number("the number of ranks", 1, kAnyRank - 1));
    if (ranks > limits_.ranks)
      in_.fail(fmt::format("the job has {}, and the fabric only {}", counted(ranks, "rank"),
                           counted(limits_.ranks, "terminal")));
    block_lines_.resize(ranks);
    for (skip_empty_lines(); in_.token() != Token::end_of_file; skip_empty_lines()) parse_block();
    if (operations_.empty()) in_.fail("the job has no operations");
    if (const auto absent = std::ranges::find(block_lines_, 0); absent != block_lines_.end()) {
      warnings.push_back(fmt::format("{}: rank {} has no block, so it does nothing; is the file cut short?",
                                     file_, absent - block_lines_.begin()));
    }
    return {ranks, std::move(operations_), std::move(dependencies_), file_};
  }

 private:
  struct Label {
    OperationId operation = kNoOperation;
    std::uint32_t line = 0;  // where it is defined, or else first used
  };

  /// A dependency may come before the operations that it names, so it waits for the end of the block.
  struct Requirement {
    const Label* after;
    const Label* before;
    bool on_start;
  };

  void skip_empty_lines() {
    while (in_.token() == Token::end_of_line) in_.next();
  }

  std::int64_t number(std::string_view what, std::int64_t least, std::int64_t most) {
    const std::string& text = in_.text();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < least || value > most)
      in_.expected(fmt::format("{}, a whole number from {} to {}", what, least, grouped(most)));
    in_.next();
    return value;
  }

  void parse_block() {
    if (!in_.accept("rank")) in_.expected("a block such as 'rank 0 {'");
    const std::uint32_t line = in_.line();
    const auto rank = static_cast<RankId>(number("a rank", 0, std::ssize(block_lines_) - 1));
    in_.rank = rank;
    if (block_lines_[rank] != 0)
      in_.fail(fmt::format("it has a block already, on line {}", block_lines_[rank]));
    block_lines_[rank] = line;
    skip_empty_lines();
    if (!in_.accept("{")) in_.expected("'{'");
    for (skip_empty_lines(); in_.text() != "}"; skip_empty_lines()) {
      if (in_.token() == Token::end_of_file || is_keyword(in_.text(), "rank"))
        in_.expected(fmt::format("the '}}' of the block that opens on line {}", line));
      parse_statement();
      if (in_.token() != Token::end_of_line && in_.text() != "}") in_.expected("the end of the line");
      require_room();
    }
    resolve_labels();
    in_.rank.reset();
    in_.next();
  }

  void parse_statement() {
    if (parse_operation()) return;
    if (in_.token() != Token::word) in_.expected("send, recv, calc, a label or '}'");
    const std::string name = in_.text();
    Label& label = take_label();
    if (in_.accept(":")) {
      if (label.operation != kNoOperation)
        in_.fail(fmt::format("the label {} is defined already, on line {}", excerpt(name), label.line));
      label = {static_cast<OperationId>(operations_.size()), in_.line()};
      if (!parse_operation()) in_.expected("send, recv or calc");
      return;
    }
    const bool on_start = in_.accept("irequires");
    if (!on_start && !in_.accept("requires"))
      in_.expected(fmt::format("':', requires or irequires after the label {}", excerpt(name)));
    if (in_.token() != Token::word) in_.expected("a label");
    requirements_.push_back({&label, &take_label(), on_start});
  }

  Label& take_label() {
    Label& label = labels_.try_emplace(in_.text(), Label{.line = in_.line()}).first->second;
    in_.next();
    return label;
  }

  bool parse_operation() {
    Operation operation{.rank = *in_.rank, .label = in_.line()};
    if (in_.accept("calc")) {
      operation.amount = parse_duration();
    } else if (in_.accept("send")) {
      parse_message(Operation::Kind::send, operation);
    } else if (in_.accept("recv")) {
      parse_message(Operation::Kind::receive, operation);
    } else {
      return false;
    }
    if (in_.accept("cpu")) operation.cpu = static_cast<std::uint16_t>(number("a CPU", 0, UINT16_MAX));
    if (in_.accept("nic")) operation.nic = static_cast<std::uint8_t>(number("a NIC", 0, UINT8_MAX));
    if (in_.token() == Token::word)
      in_.expected("the end of the line; the options are tag, cpu and nic, in that order");
    if (!operations_.empty() && operations_.back().label == operation.label)
      in_.fail("each operation needs a line of its own");
    operations_.push_back(operation);
    return true;
  }

  std::uint64_t parse_duration() {
    constexpr std::int64_t kMostNanoseconds = 1'000'000'000'000'000;
    constexpr std::int64_t kMostCyclesInAll = std::int64_t{1} << 60U;
    const std::int64_t picoseconds = 1000 * number("a time in nanoseconds", 0, kMostNanoseconds);
    const auto cycles =
        static_cast<Cycle>(whole_cycles(static_cast<double>(picoseconds), limits_.clock_picoseconds));
    cycles_ += cycles;
    if (cycles_ > kMostCyclesInAll)
      in_.fail("the job computes for more than the limit of 2^60 cycles in all");
    return cycles;
  }

  void parse_message(Operation::Kind kind, Operation& operation) {
    const bool sends = kind == Operation::Kind::send;
    operation.kind = kind;
    operation.amount = number("a size in bytes", 0, kMaxJobMessageBytes);
    if (!in_.accept("b")) in_.expected("b after the size, as in 1024b");
    if (!in_.accept(sends ? "to" : "from")) in_.expected(sends ? "to" : "from");
    operation.peer = static_cast<RankId>(number("a rank", sends ? 0 : -1, std::ssize(block_lines_) - 1));
    if (!in_.accept("tag")) return;
    operation.tag = number("a tag", kAnyTag, INT64_MAX);
    if (operation.tag == UINT32_MAX) operation.tag = kAnyTag;  // as LogGOPSim stores it
  }

  void require_room() const {
    constexpr double kBytesPerDependency = 40;
    const std::size_t dependencies = dependencies_.size() + requirements_.size();
    if (operations_.size() > kMaxOperations || dependencies > 8 * kMaxOperations) {
      in_.fail(fmt::format("the limits are {} operations and {} dependencies", grouped(kMaxOperations),
                           grouped(8 * kMaxOperations)));
    }
    if (static_cast<double>(operations_.size()) * kBytesPerOperation +
            static_cast<double>(dependencies) * kBytesPerDependency >
        limits_.spare_bytes)
      in_.fail(fmt::format("the job needs more than the {:.0f} MB of memory that are left",
                           limits_.spare_bytes / 1e6));
  }

  void resolve_labels() {
    for (const auto& [after, before, on_start] : requirements_) {
      for (const Label* label : {after, before}) {
        if (label->operation != kNoOperation) continue;
        const auto named = std::ranges::find(labels_, label, [](const auto& each) { return &each.second; });
        in_.fail_at(label->line,
                    fmt::format("no operation of this rank has the label {}", excerpt(named->first)));
      }
      dependencies_.push_back({before->operation, after->operation, on_start});
    }
    requirements_.clear();
    labels_ = Labels();  // clearing would keep the table of the largest block, and wipe it for every other
  }

  using Labels = std::unordered_map<std::string, Label>;

  GoalScanner in_;
  GoalLimits limits_;
  std::string file_;
  std::vector<std::uint32_t> block_lines_;  // per rank; 0 until its block is read
  std::vector<Operation> operations_;
  std::vector<JobDependency> dependencies_;
  Labels labels_;  // of the block that is open
  std::vector<Requirement> requirements_;
  Cycle cycles_ = 0;
};

}  // namespace

Job read_goal(ByteReader& bytes, const GoalLimits& limits, std::vector<std::string>& warnings) {
  Job job = GoalParser(bytes, limits).parse(warnings);
  if (std::optional<std::string> warning = check_job(job)) warnings.push_back(std::move(*warning));
  return job;
}

}  // namespace flitwave
