#include "flitwave/tb/sweep/store.hpp"

#include <cstring>
#include <fstream>
#include <span>

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <link.h>

#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave {
namespace {

std::string build_id_among(std::span<const unsigned char> notes) {
  const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
  while (notes.size() >= sizeof(ElfW(Nhdr))) {
    ElfW(Nhdr) note;
    std::memcpy(&note, notes.data(), sizeof note);
    const std::size_t start = sizeof note + padded(note.n_namesz);
    if (start + padded(note.n_descsz) > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID)
      return fmt::format("{:02x}", fmt::join(notes.subspan(start, note.n_descsz), ""));
    notes = notes.subspan(start + padded(note.n_descsz));
  }
  return "";
}

/// Looks only at the first object, which is the program itself.
int append_build_id(dl_phdr_info* program, std::size_t /*size*/, void* text) {
  for (const ElfW(Phdr) & segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
    const auto* const notes = reinterpret_cast<const unsigned char*>(program->dlpi_addr + segment.p_vaddr);
    static_cast<std::string*>(text)->append(build_id_among({notes, segment.p_memsz}));
  }
  return 1;
}

}  // namespace

std::string digest(const std::string& text) {
  return to_string(boost::uuids::name_generator_sha1(boost::uuids::uuid{})(text));
}

std::string build_identity() {
  std::string identity = fmt::format("{}+", program_version());
  dl_iterate_phdr(append_build_id, &identity);
  return identity;
}

std::string PointStore::name_of(const Point& point) const {
  return digest(fmt::format("{} {} {}", build_, point.latency_limit.value_or(-1), point.scenario)) + ".json";
}

/// An NFS client forgets which names a folder lacked once it sees the folder change. An output that is never
/// committed changes it, and leaves nothing.
void PointStore::refresh() const { const OutputFile passing(folder_ / "refresh"); }

std::optional<Json> PointStore::find(const Point& point) const {
  const std::string name = name_of(point);
  std::error_code error;
  if (!std::filesystem::is_regular_file(folder_ / name, error)) return std::nullopt;
  Json stored = Json::parse(std::ifstream(folder_ / name), nullptr, false);
  if (!stored.is_object() || stored["format"] != kSweepFormat) return std::nullopt;
  const Json row = stored["row"];
  if (stored["checksum"] != digest(name + json_line(row))) return std::nullopt;
  return std::make_optional(row);
}

std::optional<Json> PointStore::find_reusable(const Point& point) const {
  const std::optional<Json> row = find(point);
  return row && row->at("status") != "crashed" && row->at("status") != "invalid" ? row : std::nullopt;
}

void PointStore::put(const Point& point, const Json& row) const {
  const std::string name = name_of(point);
  write_file(folder_ / name, json_text({{"format", kSweepFormat},
                                        {"build", build_},
                                        {"scenario", Json::parse(point.scenario)},
                                        {"row", row},
                                        {"checksum", digest(name + json_line(row))}}));
}

}  // namespace flitwave
