#include "flitwave/tb/stats/students_t.hpp"

#include <boost/math/distributions/students_t.hpp>

namespace flitwave {

double students_t(std::size_t samples, double miss) {
  return boost::math::quantile(boost::math::students_t(static_cast<double>(samples - 1)), 1 - miss / 2);
}

}  // namespace flitwave
