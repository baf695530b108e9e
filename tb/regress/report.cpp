#include "flitwave/tb/regress/report.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "flitwave/tb/io/json.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

/// One line of characters that both a terminal and XML accept.
std::string printable(const std::string& bytes) {
  std::string text = Json::parse(json_line(bytes));  // now valid UTF-8
  for (const std::string_view non_character : {"\uFFFE", "\uFFFF"}) {
    for (std::size_t at = 0; (at = text.find(non_character, at)) != std::string::npos;)
      text.replace(at, non_character.size(), "\uFFFD");
  }
  std::string shown;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    shown += std::iscntrl(code) != 0 ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
  }
  return shown;
}

std::string xml_line(const std::string& bytes) {
  std::string xml;
  for (const char letter : printable(bytes)) {
    const bool is_markup = std::string_view("<>&\"").find(letter) != std::string_view::npos;
    xml += is_markup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return xml;
}

std::size_t count(std::span<const Case> cases, Group group) {
  return std::ranges::count(cases, group, [](const Case& each) { return each.verdict.traits().group; });
}

/// CI servers differ in which they show, so the metrics are both properties and the case's output.
std::pair<std::string, std::string> metrics_xml(const Verdict& verdict) {
  if (verdict.metrics.empty()) return {};
  std::string properties;
  std::string output;
  for (const auto& [name, value] : verdict.metrics) {
    properties +=
        fmt::format("        <property name=\"{}\" value=\"{}\"/>\n", xml_line(name), xml_line(value));
    output += fmt::format("{}: {}\n", xml_line(name), xml_line(value));
  }
  return {fmt::format("\n      <properties>\n{}      </properties>\n      ", properties),
          fmt::format("<system-out>{}</system-out>", output)};
}

std::string verdict_xml(const Case& each) {
  const Group group = each.verdict.traits().group;
  if (group == Group::passed) return "";
  const std::vector<std::string> lines = split(each.verdict.message, '\n');
  if (group == Group::skipped) return fmt::format("<skipped message=\"{}\"/>", xml_line(lines.front()));
  std::string body;
  for (const std::string& line : lines) body += xml_line(line) + '\n';
  return fmt::format("<{0} type=\"{1}\" message=\"{2}\">{3}rerun: {4}</{0}>",
                     group == Group::failure ? "failure" : "error", each.verdict.traits().label,
                     xml_line(lines.front()), body, xml_line(each.rerun));
}

}  // namespace

std::string case_text(const Case& each) {
  const Verdict& verdict = each.verdict;
  std::string text =
      fmt::format("{:5} {:6.2f} s  {}", verdict.traits().label, each.seconds, printable(each.file.string()));
  if (!verdict.failed()) return text + (verdict.message.empty() ? "" : ": ") + verdict.message + '\n';
  for (const std::string& line : split(verdict.message, '\n')) text += "\n      " + printable(line);
  return fmt::format("{}\n      rerun: {}\n", text, each.rerun);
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
  std::string body;
  double seconds = 0;
  for (const Case& each : cases) {
    const auto [properties, output] = metrics_xml(each.verdict);
    body += fmt::format(
        "    <testcase classname=\"flitwave\" name=\"{0}\" file=\"{0}\" time=\"{1:.3f}\">{2}</testcase>\n",
        xml_line(each.file.string()), each.seconds, properties + verdict_xml(each).append(output));
    seconds += each.seconds;
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="flitwave" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}">
{}  </testsuite>
</testsuites>
)",
                     cases.size(), count(cases, Group::failure), count(cases, Group::error),
                     count(cases, Group::skipped), seconds, body);
}

}  // namespace flitwave
