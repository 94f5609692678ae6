#include <list>

#include <rapidcheck/gtest.h>

#include "jobs/line/history/history.hpp"
#include "jobs/line/plc/plc_link.hpp"
#include "jobs/line/plc/text_request.hpp"
#include "tests/line/belt/local_client.hpp"
#include "tests/line/line_fixture.hpp"

namespace sheetlight::test {
namespace {

using Words16 = std::vector<int>;
using Bytes = std::vector<std::uint8_t>;

Words16 order_of(int command, const std::string& text) {
  Words16 words{command};
  words.insert(words.end(), text.begin(), text.end());
  words.push_back(0);
  return words;
}

TEST(PlcModbus, ShowsEachWaitingPartInTurn) {
  Line line(belt_setup({Flaw::None, Flaw::NoHole}));
  const PlcLink link(line, {.modbus = "0"});
  EXPECT_EQ(link.places(), "Modbus at 127.0.0.1:" + std::to_string(link.modbus_port()));
  const LocalClient plc(link.modbus_port());
  EXPECT_EQ(plc.read(300, 3)[0], 0);
  EXPECT_EQ(plc.read(302, 1), Words16{2});
  EXPECT_EQ(plc.write(0, order_of(6, "X7")), 0);
  EXPECT_EQ(plc.write(0, {1}), 0);
  ASSERT_TRUE(eventually([&] { return plc.read(977, 1) == Words16{2}; }));
  EXPECT_EQ(plc.read(310, 8), (Words16{0, 2, 0, 1, 0, 1, 0, 0}));

  EXPECT_EQ(plc.write(976, {1}), 0);
  EXPECT_EQ(plc.read(302, 1), Words16{1});
  EXPECT_EQ(plc.read(900, 3), (Words16{'X', '7', 0}));
  EXPECT_EQ(plc.read(996, 4), (Words16{0, 0, 0, 1}));
  EXPECT_NEAR(plc.read(1003, 3)[1], 3000, 40);
  EXPECT_EQ(plc.read(1005, 1), Words16{1});

  EXPECT_EQ(plc.write(976, {1}), 0);
  EXPECT_EQ(plc.read(302, 1), Words16{0});
  EXPECT_EQ(plc.read(999, 4), (Words16{2, 0x8000, 0, 0}));
  EXPECT_EQ(plc.read(977, 2), (Words16{0, 0}));
}

TEST(PlcModbus, AQueueThatOverflowsSaysSo) {
  Line line(belt_setup({Flaw::None, Flaw::None}));
  plc::Registers registers(line, 1);
  run_to_end(line);
  std::array<std::uint16_t, plc::reg::kEnd> values{};
  registers.write(976, std::array<std::uint16_t, 1>{1}, "");
  registers.read(values);
  EXPECT_EQ(values[978], 1);
  EXPECT_EQ(values[999], 2);
  registers.write(978, std::array<std::uint16_t, 1>{0}, "");
  registers.read(values);
  EXPECT_EQ(values[978], 0);
}

TEST(PlcModbus, AnswersWrongRequestsWithExceptionsAndStaysInStep) {
  Line line(belt_setup({Flaw::None}));
  const PlcLink link(line, {.modbus = "0"});
  const LocalClient plc(link.modbus_port());
  EXPECT_EQ(plc.modbus({0x2B, 0x0E, 1, 0}), (Bytes{0xAB, 1}));
  EXPECT_EQ(plc.modbus({1, 0, 0, 0, 1}), (Bytes{0x81, 1}));
  EXPECT_EQ(plc.modbus({3, 0, 0, 0, 0}), (Bytes{0x83, 3}));
  EXPECT_EQ(plc.modbus({4, 0xFF, 0xFF, 0, 2}), (Bytes{0x84, 2}));
  EXPECT_EQ(plc.modbus({16, 0, 1, 0, 9, 2, 0, 0}), (Bytes{0x90, 3}));
  EXPECT_EQ(plc.write(302, {1}), 2);
  EXPECT_EQ(plc.write(0, {99}), 3);
  EXPECT_EQ(plc.write(0, order_of(5, "any")), 4);
  EXPECT_EQ(plc.read(300, 1), Words16{0});
}

TEST(PlcLink, LoadsJobsFromItsFolderAndRecordsWho) {
  const TemporaryFolder folder;
  record_belt(folder / "belt.slrec", load_of({Flaw::LowBoss}), 1);
  Job strict = small_job((folder / "belt.slrec").string());
  Job lenient = strict;
  lenient.plan.items[1].checks[0].min = 2;
  write_job(folder / "strict.job", strict);
  write_job(folder / "lenient.job", lenient);
  Line line({.job = read_job(folder / "strict.job"),
             .records = {.history = folder / "h.sqlite"},
             .jobs_folder = folder.path()});
  const PlcLink link(line, {.modbus = "0", .tcp = "0"});
  const LocalClient modbus(link.modbus_port());
  const LocalClient text(link.tcp_port());
  EXPECT_EQ(verdicts_of(run_to_end(line)), "fail");
  EXPECT_EQ(modbus.write(0, order_of(5, "../strict")), 4);
  EXPECT_EQ(modbus.write(0, order_of(5, "lenient")), 0);
  EXPECT_EQ(text.ask("job"), "ok lenient");
  EXPECT_EQ(verdicts_of(run_to_end(line)), "pass");
  EXPECT_EQ(text.ask("job absent"), "error the jobs folder has no absent.job");

  const History history(folder / "h.sqlite");
  EXPECT_EQ(history.latest(2).at(0).verdict, PartVerdict::Fail);
  EXPECT_EQ(history.latest(2).at(0).checks[1].limits.min, 2.9);
  EXPECT_EQ(history.events(5).at(0).by, "the PLC at 127.0.0.1");
}

TEST(PlcText, StartsTheLineAndGivesItsResults) {
  Line line(belt_setup({Flaw::None, Flaw::NoHole}));
  const PlcLink link(line, {.tcp = "localhost:0"});
  const LocalClient plc(link.tcp_port());
  const LocalClient follower(link.tcp_port());
  EXPECT_EQ(follower.ask("follow"), "ok");
  EXPECT_EQ(plc.ask("next"), "none");
  EXPECT_EQ(plc.ask("Serial  lot 7 \r"), "ok");
  EXPECT_CONTAINS(plc.ask("begin"), "error the requests are");
  EXPECT_EQ(plc.ask("START"), "ok");
  const std::string first = follower.line().value();
  EXPECT_TRUE(first.starts_with("result 1 pass 2 ") && first.ends_with(" lot 7")) << first;
  EXPECT_CONTAINS(follower.line().value(), "result 2 fail 2 - ");
  EXPECT_EQ(plc.ask("next"), first);
  EXPECT_EQ(plc.ask("stop"), "ok");
  EXPECT_EQ(plc.ask("status"), "ok stopped 2 1 1 0 1 0");
}

TEST(PlcLink, SlowManyAndMalformedClientsHoldNothingUp) {
  Line line(belt_setup({Flaw::None, Flaw::LowBoss}));
  const PlcLink link(line, {.modbus = "0", .tcp = "0"});
  const LocalClient plc(link.modbus_port());
  EXPECT_EQ(plc.read(300, 1), Words16{0});
  EXPECT_EQ(plc.read(300, 1), Words16{0});
  std::list<LocalClient> idlers;
  for (int i = 0; i < 100; ++i) {
    idlers.emplace_back(link.modbus_port()).send(std::string(static_cast<std::size_t>(i % 7), '\0'));
    idlers.emplace_back(link.tcp_port()).send("sta");
  }
  EXPECT_EQ(idlers.front().receive(1), "");
  EXPECT_EQ(verdicts_of(run_to_end(line)), "pass fail");
  EXPECT_EQ(plc.read(977, 1), Words16{2});

  const LocalClient babbler(link.modbus_port());
  babbler.send(std::string(100, 'x'));
  EXPECT_EQ(babbler.receive(1), "");
  const LocalClient endless(link.tcp_port());
  EXPECT_CONTAINS(endless.ask(std::string(300, 'x')), "at most 256 bytes");
  const LocalClient browser(link.tcp_port());
  EXPECT_EQ(browser.ask("POST / HTTP/1.1\r\n\r\nstart"), "closed");
  EXPECT_EQ(line.status().parts.seen() + line.status().judging, 2);
}

TEST(PlcLink, OnlyAllowedAddressesAreServed) {
  Line line(belt_setup({Flaw::None}));
  const PlcLink link(line, {.tcp = "0", .allow = "127.0.0.2, 127.0.1.0/24"});
  EXPECT_EQ(LocalClient(link.tcp_port()).ask("job"), "closed");
  EXPECT_EQ(LocalClient(link.tcp_port(), "127.0.0.2").ask("job"), "ok plate");
  EXPECT_EQ(LocalClient(link.tcp_port(), "127.0.1.9").ask("job"), "ok plate");
  EXPECT_THROW(PlcLink(line, {.tcp = "0", .allow = "127.0.0.1/33"}), UsageError);
  EXPECT_THROW(PlcLink(line, {.tcp = "70000"}), UsageError);
  EXPECT_CONTAINS(error_of([&] { PlcLink(line, {.tcp = std::to_string(link.tcp_port())}); }), "in use");
}

RC_GTEST_PROP(PlcText, LinesAreTheSameHoweverTheStreamIsCut, ()) {
  const auto stream = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab \r\n")));
  const auto lines_of = [&](std::size_t piece) {
    plc::RequestLines cutter;
    std::vector<std::string> lines;
    for (std::size_t at = 0; at < stream.size(); at += piece) {
      cutter.add(std::string_view(stream).substr(at, piece));
      while (const auto line = cutter.next()) lines.push_back(*line);
    }
    return lines;
  };
  RC_ASSERT(lines_of(*rc::gen::inRange<std::size_t>(1, 9)) == lines_of(1000));
}

}  // namespace
}  // namespace sheetlight::test
