#include "support/program.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>
#include <sys/wait.h>

#include "flitwave/tb/io/text.hpp"

namespace flitwave {

namespace fs = std::filesystem;

fs::path source_path(const std::string& relative) { return fs::path(FLITWAVE_SOURCE_DIR) / relative; }

fs::path Folder::write(const std::string& name, const std::string& text) const {
  fs::path file = path() / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << text;
  return file;
}

std::string Folder::read(const std::string& name) const {
  const std::ifstream file(path() / name, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + name);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::set<std::string> Folder::names() const {
  std::set<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(path()))
    names.insert(entry.path().filename());
  return names;
}

ProgramRun Folder::run(const std::string& command) const {
  const Folder streams;
  const int status = std::system(
      fmt::format("cd {0} && PATH={1}:\"$PATH\" exec bash -c {2} </dev/null >{3}/out 2>{3}/err",
                  shell_word(path().string()), shell_word(fs::path(FLITWAVE_PROGRAM).parent_path().string()),
                  shell_word(command), shell_word(streams.path().string()))
          .c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), streams.read("out"),
          streams.read("err")};
}

}  // namespace flitwave
