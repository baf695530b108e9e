#include "flitwave/tb/twin/verilated_router.hpp"

#include <bit>
#include <cstring>

#include <dlfcn.h>
#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/process_pool.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/rtl/sources.hpp"
#include "flitwave/tb/rtl/tools.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kShim =
#include "tb/twin/shim.inc"
    ;

// Loops are left rolled and the C++ barely optimised, because the build takes longer than most runs.
constexpr const char* kVerilatorOptions =
    "--cc --exe --build --top-module flitwave_router --prefix Vrouter -o router.so --no-timing --assert "
    "-Wno-fatal -Wno-lint -Wno-style --x-initial unique --unroll-stmts 200 --output-split 0 "
    "-CFLAGS -fPIC -CFLAGS -DVL_USER_FATAL -CFLAGS -DVL_USER_STOP -CFLAGS -DVL_USER_FINISH -LDFLAGS -shared "
    "-MAKEFLAGS OPT_FAST=-O1 -MAKEFLAGS OPT_GLOBAL=-O0 design.sv shim.cpp";

/// All the sources as one text, with their includes, so that any edit changes it. Parameters that are still
/// as we wrote them give way to the scenario's, so that one folder serves a whole regression.
std::string preprocessed(const RtlDesign& design, const fs::path& folder) {
  std::error_code error;
  if (!fs::is_regular_file(folder / kRtlFileList, error)) {
    throw InputError(fmt::format("--twin: {} has no {}; 'flitwave rtl' writes such a folder", folder.string(),
                                 kRtlFileList));
  }
  const bool replaceable = is_as_written(folder, kRtlParameters);
  std::string list;
  for (const std::string& line : split(read_whole_file(folder / kRtlFileList), '\n')) {
    const bool is_parameters =
        fs::path(trim(line.substr(0, line.find("//")))).lexically_normal() == kRtlParameters;
    if (is_parameters && !replaceable && read_whole_file(folder / kRtlParameters) != design.parameters())
      warn_user(fmt::format("{} has been edited, so it is used in place of the scenario's parameters",
                            (folder / kRtlParameters).string()));
    list.append(is_parameters && replaceable ? "/dev/fd/4" : line) += '\n';
  }
  return run_tool({"verilator", "-E", "-Wno-fatal", "-Wno-REDEFMACRO", "-f", "/dev/fd/3"}, folder,
                  {list, design.router_parameters()});
}

std::string compiled(const std::string& sources) {
  require_tool("make", "make");
  require_tool("g++", "g++");
  tell_user("Building the RTL with Verilator\n");
  const ScratchFolder scratch;
  write_file(scratch.path() / "design.sv", sources);
  write_file(scratch.path() / "shim.cpp", kShim);
  run_tool(split(fmt::format("verilator -j {} {}", usable_cores(), kVerilatorOptions), ' '), scratch.path());
  return read_whole_file(scratch.path() / "obj_dir" / "router.so");
}

/// For the registers' first values. Verilator takes 0 to mean a seed of its own choice.
int seed_of(const RtlDesign& design, RouterId router) {
  return 1 + static_cast<int>(Random(design.fabric.seed, Purpose::wiring, router).below(1U << 30U));
}

/// Verilator keeps a port in the smallest integer that holds it, or else in 32-bit words.
std::size_t verilated_bytes(unsigned bits) {
  return bits <= 64 ? std::bit_ceil((bits + 7) / 8) : (bits + 31) / 32 * 4;
}

}  // namespace

RouterLibrary::RouterLibrary(const RtlDesign& design, const fs::path& folder) {
  require_tool("verilator", "verilator");
  const ScratchFolder ours;
  if (folder.empty()) write_rtl_folder(ours.path(), rtl_files(design.parameters()));
  const std::string sources = preprocessed(design, folder.empty() ? ours.path() : folder);
  const std::string version = run_tool({"verilator", "--version"}, {});
  const fs::path built = cached_file(fmt::format("{}{}{}{}", version, kVerilatorOptions, kShim, sources),
                                     ".so", [&] { return compiled(sources); });
  void* const library = dlopen(built.c_str(), RTLD_NOW);
  if (library == nullptr)
    throw InputError(fmt::format("cannot load the RTL: {}. Delete that file to build it again", dlerror()));
  create = reinterpret_cast<decltype(create)>(dlsym(library, "flitwave_create"));
  clock = reinterpret_cast<decltype(clock)>(dlsym(library, "flitwave_clock"));
  destroy = reinterpret_cast<decltype(destroy)>(dlsym(library, "flitwave_destroy"));
}

VerilatedRouter::VerilatedRouter(const RouterLibrary& library, const RtlDesign& design, RouterId router)
    : library_(&library),
      router_(library.create(pins_.data(), sizes_.data(), seed_of(design, router)), library.destroy) {
  for (std::size_t pin = 0; pin < pins_.size(); ++pin) {
    const unsigned bits = design.pin_bits(static_cast<Pin>(pin));
    if (sizes_[pin] != verilated_bytes(bits))
      throw InputError(fmt::format("--twin: this scenario needs the RTL's {} to have {}", kPinNames[pin],
                                   counted(bits, "bit")));
  }
}

void VerilatedRouter::edge(const Pins& inputs, Pins& outputs, bool reset) {
  for (std::size_t pin = 0; pin < kValidOut; ++pin)
    std::memcpy(pins_[pin], inputs[pin].bytes().data(), sizes_[pin]);
  library_->clock(router_.get(), reset);
  for (std::size_t pin = kValidOut; pin < pins_.size(); ++pin)
    std::memcpy(outputs[pin].bytes().data(), pins_[pin], sizes_[pin]);
}

}  // namespace flitwave
