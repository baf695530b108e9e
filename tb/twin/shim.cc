// Verilator compiles this with the router into a shared library, which verilated_router.cpp loads.
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>

#include "Vrouter.h"

// A $stop, a $finish or a failed assertion would otherwise end the whole process.
void vl_fatal(const char* file, int line, const char* /*scope*/, const char* message) {
  throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + message);
}
void vl_stop(const char* file, int line, const char* scope) { vl_fatal(file, line, scope, "it stopped"); }
void vl_finish(const char* file, int line, const char* scope) { vl_fatal(file, line, scope, "it finished"); }

/// Fills in where each pin lies, and its size in bytes, in the order of Pin. Every register starts at random,
/// so that one which needs a reset and lacks it shows.
extern "C" void* flitwave_create(void** pins, std::size_t* sizes, int seed) {
  Verilated::randReset(2);
  Verilated::randSeed(seed);
  auto* const router = new Vrouter("");
  const auto list = [&](auto&... each) { ((*pins++ = &each, *sizes++ = sizeof each), ...); };
  list(router->position_i, router->random_i, router->flit_valid_i, router->flit_i, router->credit_i,
       router->flit_valid_o, router->flit_o, router->credit_o);
  return router;
}

extern "C" void flitwave_clock(void* created, bool reset) {
  auto* const router = static_cast<Vrouter*>(created);
  router->rst_i = reset;
  router->clk_i = 0;
  router->eval();
  router->clk_i = 1;
  router->eval();
  std::fflush(stdout);
}

extern "C" void flitwave_destroy(void* created) { delete static_cast<Vrouter*>(created); }
