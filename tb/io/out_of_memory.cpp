#include "flitwave/tb/io/out_of_memory.hpp"

#include <new>
#include <string_view>

#include "flitwave/tb/io/input_error.hpp"

namespace flitwave {

bool is_out_of_memory(const std::exception& error) {
  return dynamic_cast<const InputError*>(&error) == nullptr &&
         std::string_view(error.what()).find(std::bad_alloc().what()) != std::string_view::npos;
}

void on_uncaught_out_of_memory(void (*leave)()) {
  static const std::terminate_handler usual = std::get_terminate();
  static void (*chosen)() = nullptr;
  chosen = leave;
  std::set_terminate([] {
    try {
      if (std::current_exception()) throw;
    } catch (const std::exception& error) {
      if (is_out_of_memory(error)) chosen();
    } catch (...) {
      // The usual handler reports any other exception.
    }
    usual();
  });
}

}  // namespace flitwave
