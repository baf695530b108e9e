// Trace replay, on traces that the tests write.
#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "flitwave/models/core/random.hpp"
#include "flitwave/tb/io/csv_rows.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/trace/spool.hpp"
#include "support/program.hpp"
#include "support/refusals.hpp"

namespace flitwave::trace_test {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string kMesh = "topology: {kind: mesh, shape: [4, 4]}\n";
const std::string kClean = "at,from,to,flits\n0,1,14,4\n1200,2,3,1\n0,1,5,9\n0,1,5,9\n";
const std::string kListed =
    "traffic.packets=[{from: 1, to: 14}, {at: 1200, from: 2, to: 3, flits: 1}, {from: 1, to: 5, flits: 9}, "
    "{from: 1, to: 5, flits: 9}]";

struct NetPacket {
  std::uint64_t cycle = 0;
  std::uint32_t id = 0;
  unsigned type = 1;
  unsigned from = 0;
  unsigned to = 0;
  std::vector<std::uint32_t> dependants;
};

constexpr std::size_t kNetraceHeaderBytes = 72 + 5 + 24;

std::string netrace(const std::vector<NetPacket>& packets, unsigned nodes = 16) {
  std::string bytes;
  const auto put = [&](std::initializer_list<std::pair<std::uint64_t, unsigned>> fields) {
    for (auto [value, size] : fields) {
      for (; size > 0; --size, value >>= 8U) bytes += static_cast<char>(value);
    }
  };
  put({{0x484A5455, 4},
       {0x3F800000, 4},
       {0, 30},
       {nodes, 2},
       {packets.back().cycle, 8},
       {packets.size(), 8}});
  put({{5, 4}, {1, 4}, {0, 8}, {'n', 5}, {0, 8}, {packets.back().cycle, 8}, {packets.size(), 8}});
  for (const NetPacket& packet : packets) {
    put({{packet.cycle, 8},
         {packet.id, 4},
         {0, 4},
         {packet.type, 1},
         {packet.from, 1},
         {packet.to, 1},
         {0, 1}});
    put({{packet.dependants.size(), 1}});
    for (const std::uint32_t id : packet.dependants) put({{id, 4}});
  }
  return bytes;
}

/// Ids have gaps, so some dependants are not in the trace.
std::vector<NetPacket> tangled_packets(std::uint32_t count) {
  std::vector<NetPacket> packets;
  for (std::uint32_t at = 0; at < count; ++at) {
    const auto draw = [&](std::uint64_t salt, unsigned below) {
      return static_cast<std::uint32_t>(mix(mix(salt) + at) % below);
    };
    NetPacket packet{at, 2 * at + 7, 1 + draw(1, 2), draw(2, 16), draw(3, 16)};
    for (unsigned left = draw(4, 3); left > 0; --left)
      packet.dependants.push_back(packet.id + 1 + draw(4 + left, 80));
    packets.push_back(packet);
  }
  return packets;
}

class Traces : public testing::Test {
 protected:
  Traces() { folder_.write("s.yaml", kMesh + "traffic: {trace: t}\n"); }

  std::string setting(const std::string& trace) const {
    return "traffic.trace=" + folder_.write("t", trace).string();
  }

  std::string refusal(const Settings& settings) const {
    return input_error_of([&] { load_scenario(folder_.path() / "s.yaml", settings); });
  }

  std::string succeed(const std::string& command) const {
    const ProgramRun run = folder_.run(command);
    EXPECT_EQ(run.exit_code, 0) << command << '\n' << run.err;
    return run.out;
  }

  Json json_of(const std::string& command) const { return Json::parse(succeed(command + " --json -")); }
  const Folder& folder() const { return folder_; }

 private:
  Folder folder_;
};

TEST(Spool, SortsLikeTheStandardLibraryOverSeveralMergePasses) {
  for (const std::uint64_t count : {0, 1, 3, 192, 193, 13'000}) {
    SpoolSorter<std::uint64_t> sorter(3);
    std::vector<std::uint64_t> expected;
    for (std::uint64_t at = 0; at < count; ++at) sorter.push(expected.emplace_back(mix(at) % 5000));
    std::ranges::sort(expected);
    const Spool<std::uint64_t> spool = std::move(sorter).sorted();
    std::vector<std::uint64_t> sorted(spool.size());
    spool.read(0, sorted);
    EXPECT_EQ(sorted, expected);
  }
}

TEST_F(Traces, TablesAsPeopleSaveThemAreTheListOfPackets) {
  const Json listed = simulate(kMesh, {kListed});
  for (const std::string& table : std::vector<std::string>{
           kClean,
           "\xEF\xBB\xBF\"At\";FROM;To;Flits\r\n0;1;14;4\r\n;;;\r\n1200;2;3;1\r\n\r\n0;1;5;9\r\n0;1;5;9",
           "A \"b, c\n\nflits\tto\tfrom\tat\n4\t14\t1\t0\n1\t3\t2\t1200.0\n9\t5\t1\t0\n9\t5\t1\t0\n",
           ",at,from,to,flits,\r\"a,\"\"b\"\"\r1\",0, \"1\" ,14,4,\r5\",1200,2,3,1\r,0,1,5,9\r,0,1,5,9\r",
           "  at from to flits\n   0    1 14 4\n1200    2  3 1\n   0    1  5 9\n   0    1  5 9\n",
           "Caf\xE9, in Latin-1\n" + kClean,
           "id,at,from,to,flits\n3,0,1,5,9\n2,0,1,5,9\n1,1200,2,3,1\n0,0,1,1.4E+01,4\n"}) {
    const Json replayed = simulate(kMesh, {setting(table)});
    for (const char* key : {"fingerprint", "packets", "throughput", "bounds"})
      EXPECT_EQ(replayed[key], listed[key]) << table;
  }
}

TEST_F(Traces, BadInputIsRefusedWithItsPositionAndCause) {
  const std::string good = netrace({{0, 1, 1, 0, 1, {2}}, {0, 2, 1, 1, 0}});
  for (const auto& [trace, message] : std::vector<std::pair<std::string, std::string>>{
           {kClean + std::string(100'000, '\n') + "0,1,16,1",
            "t:100006: to: expected a terminal from 0 to 15, found '16'"},
           {kClean + "0,1,2,65536", "t:6: flits: expected a whole number from 1 to 65535"},
           {kClean + "0,1,2", "t:6: flits: expected"},
           {kClean + "-1,1,2,1", "t:6: at: expected a whole cycle"},
           {kClean + "1.5,1,2,1", "t:6: at: expected a whole cycle"},
           {kClean + "1.000,1,2,1", "t:6: at: '1.000' may be grouped or rounded"},
           {kClean + "1.23457E+11,1,2,1", "may be grouped or rounded"},
           {kClean + "1,000,1,2,1", "t:6: this row has 5 cells, but the header names 4"},
           {kClean + "0,1,2,\"1\n", "t:6: a quote is never closed"},
           {kClean + std::string(70'000, '1'), "t:6: this row is longer"},
           {"0,1,2,3\n" + kClean, "t:1: expected a header"},
           {"title\nat,from,dest,flits\n0,1,2,3\n",
            "t:2: expected a header with the columns at, from, to, flits above the packets; missing: to"},
           {"at,from,to,flits,To\n", "t:1: two columns are called to"},
           {"id,at,from,to,flits\n7,0,1,2,3\n8,0,1,2,3\n7,5,2,1,3\n", "t:4: id: 7 is also the id on line 2"},
           {"at,from,to,flits\n", "has no packets"},
           {std::string("\xFF\xFE"
                        "a\0t\0",
                        6),
            "UTF-16"},
           {"X" + good.substr(1), "byte 4 is zero"},
           {good + "x", "more than the 2 packets"},
           {netrace({{0, 1, 1, 0, 1}}, 17), "byte 38, in the header: the trace has 17 nodes"},
           {netrace({{0, 1, 7, 0, 1}}),
            fmt::format("byte {}, in packet 1 of 1: 7 is not a type", kNetraceHeaderBytes + 16)},
           {netrace({{0, 1, 1, 0, 16}}), "no node 16"},
           {netrace({{0, 1, 1, 0, 1, {1}}}), "only later packets"},
           {netrace({{0, 1, 1, 0, 1}, {0, 1, 1, 0, 1}}), "packet 2 of 2: ids must rise"},
           {netrace({{~0ULL, 1, 1, 0, 1}}), "beyond the limit"}}) {
    EXPECT_THAT(refusal({setting(trace)}), HasSubstr(message));
  }
  for (std::size_t size = 4; size < good.size(); ++size)
    EXPECT_THAT(refusal({setting(good.substr(0, size))}), HasSubstr("cut short")) << size;
  EXPECT_THAT(refusal({"traffic.trace=absent"}), HasSubstr("cannot read absent"));
  EXPECT_THAT(refusal({setting(kClean), "traffic.load=0.1"}), HasSubstr("does not apply to a trace"));
  EXPECT_THAT(refusal({"traffic.trace_hash=0"}), HasSubstr("is not the same trace"));
  EXPECT_THAT(refusal({"router.switching=virtual_cut_through", "router.buffer_flits=8"}), HasSubstr("9"));
}

TEST_F(Traces, ThePacketLogOfAnOverloadedRunReplaysIt) {
  folder().write("batch.yaml", kMesh + "traffic: {packets_per_terminal: 150, packet_flits: [1, 6]}");
  const Json original = json_of("flitwave run batch.yaml --packets t");
  EXPECT_EQ(json_of("flitwave run s.yaml --packets again")["fingerprint"], original["fingerprint"]);
  EXPECT_EQ(folder().read("again"), folder().read("t"));
}

TEST_F(Traces, ANetracePacketIsCreatedAsSoonAsAllThatItAwaitsAreDelivered) {
  std::vector<NetPacket> packets = tangled_packets(600);
  packets.back().cycle = 900'000'000'000;  // reached only if idle cycles are skipped
  const LoggedRun run = simulate_logged(kMesh, {setting(netrace(packets)), "router.flit_bytes=10"});
  ASSERT_EQ(run.packets.size(), packets.size());
  std::map<PacketId, PacketRow> rows;
  for (const PacketRow& row : run.packets) rows[row.id] = row;
  std::map<PacketId, Cycle> released;
  for (const NetPacket& packet : packets) {
    const PacketRow& row = rows.at(packet.id);
    EXPECT_EQ(row.at, std::max(static_cast<Cycle>(packet.cycle), released[packet.id]));
    EXPECT_EQ(std::tuple(row.from, row.to, row.flits),
              std::tuple(packet.from, packet.to, packet.type == 1 ? 1U : 8U));
    for (const PacketId id : packet.dependants) released[id] = std::max(released[id], row.delivered);
  }
}

TEST_F(Traces, Bzip2OfOneStreamOrManyIsThePlainTraceAndDamageIsRefused) {
  folder().write("t", netrace(tangled_packets(3000)));
  const Json plain = json_of("flitwave run s.yaml --packets log");
  succeed("bzip2 -c t > one && { head -c 2 t | bzip2; tail -c +3 t | bzip2; } > many");
  for (const std::string name : {"one", "many", "log"}) {
    const Json replayed = json_of("flitwave run s.yaml --set traffic.trace=" + name);
    EXPECT_EQ(replayed["fingerprint"], plain["fingerprint"]) << name;
  }
  std::string packed = folder().read("one");
  EXPECT_THAT(refusal({setting(packed.substr(0, packed.size() - 1))}),
              HasSubstr(fmt::format("byte {}: the bzip2 data is cut short", packed.size() - 1)));
  packed[packed.size() / 2] = static_cast<char>(packed[packed.size() / 2] + 1);
  EXPECT_THAT(refusal({setting(packed)}), HasSubstr("byte "));
}

TEST_F(Traces, TheHashIsTheCrc64OfXz) {
  ByteReader bytes(folder().write("t", "123456789"));
  while (bytes.take() != ByteReader::kEnd) continue;
  EXPECT_EQ(bytes.hash(), "995dc9bbdf1939fa");  // the algorithm's published check value
}

TEST_F(Traces, OtherCompressionsAndASpentPipeAreNamed) {
  folder().write("plain", kClean);
  succeed("gzip -c plain > t");
  EXPECT_THAT(refusal({}), HasSubstr("t: this file is compressed with gzip"));
  EXPECT_THAT(folder().run("flitwave run t").err, HasSubstr("compressed with gzip"));
  EXPECT_EQ(json_of("flitwave run s.yaml --set traffic.trace=<(gzip -dc < t)")["packets"]["delivered"], 4);
  for (const auto& [start, words] : {std::pair{"\3757zXZ", "with xz"},
                                     {"\x28\xB5\x2F\xFD", "with zstd"},
                                     {"PK\3\4", "save the sheet as CSV"}})
    EXPECT_THAT(refusal({setting(start)}), HasSubstr(words));
  EXPECT_THAT(folder().run("flitwave run s.yaml --set traffic.trace=<(true)").err,
              HasSubstr("this pipe is empty"));
}

TEST_F(Traces, EveryCommandTakesATraceAndLeavesItAlone) {
  const std::string trace = netrace(tangled_packets(40));
  folder().write("in/t", trace);
  folder().write("in/s.yaml", kMesh + "traffic: {trace: t}\nexpect: {packets.delivered: 40}\n");
  const Json results = json_of("flitwave run in/s.yaml --waves w.vcd");
  EXPECT_THAT(results.dump(), Not(HasSubstr(folder().path().string())));
  folder().write("in/again.json", results["scenario"].dump());
  EXPECT_EQ(json_of("flitwave run in/again.json"), results);
  EXPECT_THAT(succeed("flitwave explain in/s.yaml --packet " + results["slowest_packet"].dump()),
              HasSubstr(results["latency"]["max"].dump() + " cycles"));
  EXPECT_THAT(succeed("flitwave analyze in/s.yaml"), Not(HasSubstr("Skipped")));
  succeed("flitwave regress in/s.yaml");
  for (const char* command :
       {"flitwave run in/s.yaml --packets in/t", "flitwave regress in/s.yaml --junit in/t"})
    EXPECT_THAT(folder().run(command).err, HasSubstr("cannot write in/t"));
  EXPECT_EQ(folder().read("in/t"), trace);
}

TEST_F(Traces, ASweepRedoesThePointsOfAChangedTrace) {
  folder().write("in/s.yaml", kMesh + "traffic: {trace: t}\n");
  for (const auto& [trace, packets] : {std::pair(kClean, 4), std::pair(kClean + "5,0,1,1\n", 5)}) {
    folder().write("in/t", trace);
    succeed("flitwave sweep in/s.yaml --vary router.vcs=2 --out out");
    EXPECT_EQ(folder().json("out/sweep.json").at("points").at(0).at("packets.delivered"), packets);
  }
}

TEST_F(Traces, AnalysisSaysWhenATraceIsTooVariedForIt) {
  std::string table = "at,from,to,flits\n";
  for (unsigned at = 0; at < 263'000; ++at)
    table += fmt::format("0,{},{},{}\n", at % 16, at / 16 % 16, 1 + at / 256);
  folder().write("t", table);
  EXPECT_THAT(succeed("flitwave analyze s.yaml"), HasSubstr("too many combinations"));
}

TEST(CsvRows, AStrayQuoteEndsWithItsCell) {
  const Folder folder;
  ByteReader bytes(folder.write("t.csv", "\"a\" b,5\" disk,\"c,d\"\ne,\"f\"\n"));
  CsvRows rows(bytes);
  for (const Cells& expected : {Cells{"a b", "5\" disk", "c,d"}, Cells{"e", "f"}}) {
    ASSERT_TRUE(rows.next());
    EXPECT_EQ(rows.whole_row(','), expected);
  }
}

TEST(CsvRows, SplitsRowsOfManyLinesOrQuotesInOnePass) {
  const Folder folder;
  const std::string lines(60'000, '\n');
  const std::string quotes(30'000, '"');
  ByteReader bytes(
      folder.write("t.csv", "1,\"a" + lines + "b\",2\n" + std::string(30'000, ' ') + "x" + quotes));
  CsvRows rows(bytes);
  for (const Cells& expected : {Cells{"1", "a" + lines + "b", "2"}, Cells{"x" + quotes}}) {
    ASSERT_TRUE(rows.next());
    EXPECT_TRUE(rows.whole_row(',') == expected);
  }
}

}  // namespace
}  // namespace flitwave::trace_test
