// Reads GOAL, the text format of LogGOPSim's jobs. docs/jobs.md gives the grammar.
#pragma once

#include "flitwave/tb/io/byte_reader.hpp"
#include "flitwave/tb/job/job.hpp"

namespace flitwave {

struct GoalLimits {
  RankId ranks;
  double spare_bytes;  // of memory
  double clock_picoseconds;
};

/// Throws InputError, naming the line and the cause, and adds to `warnings`.
Job read_goal(ByteReader& bytes, const GoalLimits& limits, std::vector<std::string>& warnings);

}  // namespace flitwave
