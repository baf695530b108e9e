// Results in their stored form. It holds no wall-clock time, date or path, so equal runs give equal bytes.
#pragma once

#include <optional>
#include <string_view>

#include <nlohmann/json.hpp>

#include "flitwave/models/steps/steps.hpp"
#include "flitwave/tb/io/json.hpp"
#include "flitwave/tb/stats/results.hpp"
#include "flitwave/tb/stats/scale.hpp"

namespace flitwave {

inline constexpr int kResultsFormat = 1;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

std::string_view program_version();

/// The keys that every stored result opens with: `format`, `version` and `scenario`.
Json result_header(const Json& scenario);

/// All but the table of links, which as JSON would add a sixth to the memory of a large fabric.
Json results_json(const Results& results, const Json& scenario, const Scale& scale);
Json links_json(const Results& results);

/// The whole file: `json`, and then the table of links, a column at a time.
void write_results(const Json& json, const Results& results, const WriteText& write);
std::string results_text(const Json& json, const Results& results);

/// A figure, or each one in an object, in another unit. A null stays so.
Json scaled(const Json& figures, double factor);

/// The results that only the step model has.
Json step_figures(const StepResults& results, TerminalId terminals);

Json step_results_json(const StepResults& results, TerminalId terminals, const Json& scenario);

}  // namespace flitwave
