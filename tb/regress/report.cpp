#include "flitwave/tb/regress/report.hpp"

#include <algorithm>
#include <cerrno>
#include <sstream>

#include <fmt/format.h>
#include <pugixml.hpp>

#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

std::size_t count(std::span<const Case> cases, Group group) {
  return std::ranges::count(cases, group, [](const Case& each) { return each.verdict.traits().group; });
}

std::string rerun_command(const Case& each) {
  return fmt::format("{} {} {}{}", shell_word(program_invocation_name), each.verdict.command,
                     shell_word(each.file.string()), each.verdict.options);
}

/// Appends an element, with its attributes made printable.
pugi::xml_node add_element(pugi::xml_node parent, const char* name,
                           std::initializer_list<std::pair<const char*, std::string>> attributes = {}) {
  pugi::xml_node element = parent.append_child(name);
  for (const auto& [key, value] : attributes) element.append_attribute(key) = printable(value).c_str();
  return element;
}

void add_case(pugi::xml_node suite, const Case& each) {
  const Verdict& verdict = each.verdict;
  const pugi::xml_node test = add_element(suite, "testcase",
                                          {{"classname", "flitwave"},
                                           {"name", each.file},
                                           {"file", each.file},
                                           {"time", fmt::format("{:.3f}", each.seconds)}});
  // CI servers differ in which they show, so the metrics are both properties and the case's output.
  const pugi::xml_node properties =
      verdict.metrics.empty() ? pugi::xml_node() : add_element(test, "properties");
  std::string output;
  for (const auto& [name, value] : verdict.metrics) {
    add_element(properties, "property", {{"name", name}, {"value", value}});
    output += fmt::format("{}: {}\n", printable(name), printable(value));
  }
  const std::vector<std::string> lines = split(verdict.message, '\n');
  if (verdict.traits().group == Group::skipped) add_element(test, "skipped", {{"message", lines.front()}});
  if (verdict.failed()) {
    std::string body;
    for (const std::string& line : lines) body += printable(line) + '\n';
    const pugi::xml_node failure =
        add_element(test, verdict.traits().group == Group::failure ? "failure" : "error",
                    {{"type", verdict.traits().label}, {"message", lines.front()}});
    failure.text() = fmt::format("{}rerun: {}", body, printable(rerun_command(each))).c_str();
  }
  if (!output.empty()) add_element(test, "system-out").text() = output.c_str();
}

}  // namespace

std::string case_text(const Case& each) {
  const Verdict& verdict = each.verdict;
  std::string text =
      fmt::format("{:5} {:6.2f} s  {}", verdict.traits().label, each.seconds, printable(each.file.string()));
  if (!verdict.failed()) return text + (verdict.message.empty() ? "" : ": ") + verdict.message + '\n';
  for (const std::string& line : split(verdict.message, '\n')) text += "\n      " + printable(line);
  return fmt::format("{}\n      rerun: {}\n", text, rerun_command(each));
}

std::string count_text(std::span<const Case> cases) {
  const std::size_t skipped = count(cases, Group::skipped);
  return fmt::format("{} passed, {} failed{}", count(cases, Group::passed),
                     count(cases, Group::failure) + count(cases, Group::error),
                     skipped == 0 ? "" : fmt::format(", {} skipped", skipped));
}

ExitCode exit_code_of(std::span<const Case> cases) {
  ExitCode code = kExitOk;
  for (const Case& each : cases) code = std::max(code, each.verdict.traits().exit_code);
  return code;
}

std::string junit_xml(std::span<const Case> cases) {
  double seconds = 0;
  for (const Case& each : cases) seconds += each.seconds;
  pugi::xml_document document;
  const pugi::xml_node suite = add_element(add_element(document, "testsuites"), "testsuite",
                                           {{"name", "flitwave"},
                                            {"tests", std::to_string(cases.size())},
                                            {"failures", std::to_string(count(cases, Group::failure))},
                                            {"errors", std::to_string(count(cases, Group::error))},
                                            {"skipped", std::to_string(count(cases, Group::skipped))},
                                            {"time", fmt::format("{:.3f}", seconds)}});
  for (const Case& each : cases) add_case(suite, each);
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace flitwave
