#pragma once

#include <cstddef>

namespace flitwave {

/// The standard errors on each side of a mean of two or more samples, such that the true mean lies outside
/// them with the chance `miss`.
double students_t(std::size_t samples, double miss = 0.05);

}  // namespace flitwave
