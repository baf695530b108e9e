// A sweep's rows as text. There is at least one row, and all have the same keys.
#pragma once

#include <string>
#include <vector>

#include "flitwave/tb/io/csv_rows.hpp"
#include "flitwave/tb/io/json.hpp"

namespace flitwave {

/// Lines of equally many cells, padded into columns.
std::string aligned(const std::vector<Cells>& lines);

/// RFC 4180. Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string rows_csv(const Json& rows);

/// For a terminal, from the contents of sweep.json: a line for each point, or for each configuration's
/// saturation; then a line for each flow of each point; then the failed and the unsettled points.
std::string sweep_summary(const Json& sweep);

}  // namespace flitwave
