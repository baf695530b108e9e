// Turns a stream of VCD text into an FST file, through GTKWave's vcd2fst.
#pragma once

#include <filesystem>

#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/subprocess.hpp"

namespace flitwave {

/// vcd2fst unlinks its output and ignores write errors. So it works in a temporary folder, and its file is
/// checked before being copied. Every failure throws InputError.
class FstConverter {
 public:
  FstConverter();

  void write(std::string_view vcd);
  void finish(OutputFile& target);

 private:
  /// A folder in TMPDIR that is removed afterwards, even if this process is killed.
  struct TemporaryFolder {
    TemporaryFolder();
    ~TemporaryFolder();

    std::filesystem::path path;
    Subprocess remover;
  };

  [[noreturn]] void fail() const;

  TemporaryFolder folder_;
  std::filesystem::path file_ = folder_.path / "dump.fst";
  Subprocess converter_;
};

}  // namespace flitwave
