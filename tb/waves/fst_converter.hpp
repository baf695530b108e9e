// Turns a stream of VCD text into an FST file, through GTKWave's vcd2fst.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

#include <sys/types.h>

#include "flitwave/tb/io/output_file.hpp"

namespace flitwave {

/// vcd2fst unlinks its output and ignores write errors. So it works in a temporary folder, and its file is
/// checked before being copied. Every failure throws InputError.
class FstConverter {
 public:
  FstConverter();
  FstConverter(const FstConverter&) = delete;
  FstConverter& operator=(const FstConverter&) = delete;
  ~FstConverter();

  void write(std::string_view vcd);
  void finish(OutputFile& target);

 private:
  void start();
  bool close_and_wait();
  void clean_up();

  std::filesystem::path folder_;
  std::FILE* pipe_ = nullptr;
  pid_t converter_ = 0;
};

}  // namespace flitwave
