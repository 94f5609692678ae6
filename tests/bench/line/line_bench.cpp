#include <algorithm>
#include <cmath>
#include <csignal>
#include <fstream>
#include <future>
#include <random>

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include "acquisition/camera/loopback/simulated_camera.hpp"
#include "core/base/quantile.hpp"
#include "core/scan/scan_output.hpp"
#include "core/scan/scan_to_end.hpp"
#include "jobs/inspect/plan_run.hpp"
#include "jobs/line/history/history.hpp"
#include "jobs/line/line.hpp"
#include "tests/bench/bench.hpp"
#include "tests/line/belt/local_client.hpp"
#include "tests/line/belt/small_belt.hpp"
#include "tests/support/eventually.hpp"

namespace sheetlight::bench {
namespace {

Row told(std::string work, auto value, std::string unit) {
  return {std::move(work), static_cast<double>(value), std::move(unit)};
}

Row within(std::string work, auto value, std::string unit, double limit) {
  Row row = told(std::move(work), value, std::move(unit));
  row.target = fmt::format("<= {:g}", limit);
  row.met = row.value <= limit;
  return row;
}

double resident_mib(pid_t process) {
  double pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> pages >> pages;
  return pages * static_cast<double>(::sysconf(_SC_PAGESIZE)) / (1 << 20);
}

double cpu_seconds_of(int who) {
  rusage usage{};
  ::getrusage(who, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

/// One part in seven is bad, in one of three ways.
test::Flaw soak_flaw(std::int64_t part) {
  const std::uint64_t draw = std::mt19937_64(static_cast<std::uint64_t>(part) + 1'000'000)() % 21;
  return draw < 3 ? static_cast<test::Flaw>(draw + 1) : test::Flaw::None;
}

/// `sheetlight run` as a process of its own, between the loopback camera and pymodbus.
void soak_line(Session& session) {
  constexpr double kFramesPerS = 140;
  constexpr double kFlatMib = 5;
  constexpr int kSpareSeconds = 600;  // a busy computer slows the simulated camera
  reserve_loopback_camera();
  const Path python = test::python_with_pymodbus();
  if (python.empty()) return session.skip("install python3-pymodbus");
  const double seconds = std::max(session.seconds.value_or(1800), 10.0);
  const std::int64_t parts = std::llround(seconds * kFramesPerS / test::kFramesPerPart);
  const LoopbackCamera camera(test::belt_camera(
      [parts](std::int64_t part) { return part < parts ? std::optional(soak_flaw(part)) : std::nullopt; },
      kFramesPerS));
  const test::TemporaryFolder folder;
  Job job = test::small_job(kLoopbackSource, true);
  job.next_serial = "S-00001";
  job.reject = {.output = "Line2", .distance_mm = 150, .pulse_ms = 50};
  write_job(folder / "plate.job", job);

  const std::string port = std::to_string(test::free_port());
  test::Process line(test::program_path("sheetlight"), {"run", "--job", folder / "plate.job", "--modbus",
                                                        port, "--rejects-mb", "20", "--json"});
  const test::LocalClient once_it_listens(std::stoi(port));
  test::Process plc(python, {test::source_path("tests/line/plc_client.py"), port, std::to_string(parts),
                             std::to_string(seconds + kSpareSeconds)});
  std::future<test::ProgramRun> plc_run = std::async(std::launch::async, [&] { return plc.wait(); });
  std::vector<double> resident;
  while (plc_run.wait_for(std::chrono::milliseconds(250)) != std::future_status::ready)
    resident.push_back(resident_mib(line.id()));
  const Json read = plc_run.get().json();
  const std::int64_t frames_sent = camera.frames_sent();
  line.signal(SIGTERM);
  const Json summary = line.wait().json();

  const std::vector<PartResult> held = History(history_beside(folder / "plate.job")).latest(2 * parts);
  const std::vector<Json> heard = read["parts"].items();
  std::int64_t out_of_place = std::abs(std::ssize(held) - parts);
  std::int64_t misheard = std::abs(std::ssize(heard) - std::ssize(held)) + read["overflow"].integer();
  std::int64_t bad = 0;
  std::int64_t bad_passed = 0;
  std::int64_t good_failed = 0;
  std::int64_t rejects_at_output = 0;
  for (std::size_t i = 0; i < held.size(); ++i) {
    const PartResult& part = held[i];
    // Its place on the belt says which it is, whatever was counted before it.
    const std::int64_t place = std::llround(part.position_mm / test::kPitchMm);
    const bool flawed = soak_flaw(place) != test::Flaw::None;
    out_of_place += place != static_cast<std::int64_t>(i) ? 1 : 0;
    bad += flawed ? 1 : 0;
    bad_passed += flawed && part.verdict == PartVerdict::Pass ? 1 : 0;
    good_failed += !flawed && part.verdict == PartVerdict::Fail ? 1 : 0;
    const double since_left_mm =
        test::kPitchMm * (static_cast<double>(frames_sent) / test::kFramesPerPart - 0.5) - part.position_mm -
        part.length_mm / 2;
    rejects_at_output += part.verdict != PartVerdict::Pass && since_left_mm > job.reject.distance_mm ? 1 : 0;
    const int code = part.verdict == PartVerdict::Fail ? 0 : part.verdict == PartVerdict::Pass ? 1 : 2;
    if (i < heard.size() &&
        (heard[i]["number"].integer() != part.number || heard[i]["verdict"].integer() != code))
      ++misheard;
  }
  // The second tenth against the last: by then every buffer and cache has been filled.
  const auto tenth = [&](std::ptrdiff_t which) {
    const std::ptrdiff_t size = std::ssize(resident) / 10;
    return median(std::vector(resident.begin() + which * size, resident.begin() + (which + 1) * size));
  };
  session.add(told(fmt::format("Parts in {:.0f} s, of which {} bad", seconds, bad), parts, "parts"));
  session.add(told("Parts in the history", held.size(), "parts"));
  session.add(within("Parts missed, or counted twice", out_of_place, "parts", 0));
  session.add(within("Bad parts that passed", bad_passed, "parts", 0));
  session.add(told("Good parts that failed", good_failed, "parts"));
  session.add(told("Invalid", summary["parts"]["invalid"].integer(), "parts"));
  session.add(told("Frames lost",
                   summary["frames"]["offered"].integer() - summary["frames"]["processed"].integer(),
                   "frames"));
  session.add(within("Verdicts that pymodbus missed or read otherwise", misheard, "parts", 0));
  session.add(told(fmt::format("Reject pulses, for {} rejects that got there", rejects_at_output),
                   camera.output_pulses(), "pulses"));
  session.add(told("Resident memory at the end", tenth(9), "MiB"));
  session.add(within("Its growth since the second tenth", tenth(9) - tenth(1), "MiB", kFlatMib));
  session.add(told("Its peak", std::ranges::max(resident), "MiB"));
  session.add(told("CPU of the line and the PLC", cpu_seconds_of(RUSAGE_CHILDREN) / seconds, "cores"));
  session.add(told("CPU of the simulated camera", cpu_seconds_of(RUSAGE_SELF) / seconds, "cores"));
}

/// The demo part and its ten checks from the loopback camera, while the scan goes on.
void time_verdicts(Session& session) {
  constexpr double kFramesPerS = 500;
  constexpr double kStepMm = 0.135;  // which gives the part just over 300,000 points
  constexpr int kParts = 20;
  constexpr double kTargetMs = 250;
  reserve_loopback_camera();
  sim::Simulation demo = sim::demo_simulation();
  demo.options.frames_per_s = kFramesPerS;
  demo.options.frame_count =
      std::llround(static_cast<double>(demo.options.frame_count) * *demo.rig.motion->step / kStepMm);
  demo.rig.motion->step = kStepMm;
  const ScanSetup master{.backend = make_cpu_backend(),
                         .passes = {{demo.source(), {.positioning = {.travel = *demo.rig.motion->step}}}},
                         .rig = demo.rig,
                         .cloud = std::make_shared<ScanCloud>()};
  scan_to_end(master, "scanning", {});
  Job job{.name = "demo",
          .source = kLoopbackSource,
          .rig = demo.rig,
          .plan = read_plan(test::source_path("resources/plans/demo-part.json"))};
  anchor_plan(job.plan, to_point_cloud(*master.cloud), std::nullopt, false, *master.backend);

  // Every second place on the belt is empty, so a part comes each 2 s.
  LoopbackOptions pictures = loopback_options_for(demo);
  pictures.pictures.resize(2 * pictures.pictures.size(), Image(pictures.pictures.front()));
  const LoopbackCamera camera(std::move(pictures));
  const test::TemporaryFolder folder;
  Line line({.job = job, .records = {.history = folder / "history.sqlite"}});
  const auto results = line.follow();
  line.start();
  std::vector<double> latencies_ms;
  std::int64_t points = 0;
  int invalid = 0;
  const int parts = session.seconds ? std::max(3, static_cast<int>(*session.seconds)) : kParts;
  for (int i = 0; i < parts; ++i) {
    const auto part = results->next(test::kLongEnough);
    require(part && part->verdict != PartVerdict::Fail, part ? part->grounds : line.status().fault);
    invalid += part->verdict == PartVerdict::Invalid ? 1 : 0;
    if (part->verdict != PartVerdict::Pass) continue;
    latencies_ms.push_back(part->latency_ms);
    points = part->points;
  }
  require(!latencies_ms.empty(), "every part was invalid, so this computer is too busy");
  session.add(within(fmt::format("Last profile to verdict, {} points: median", points), median(latencies_ms),
                     "ms", kTargetMs));
  session.add(within(fmt::format("The slowest of {}", latencies_ms.size()), std::ranges::max(latencies_ms),
                     "ms", kTargetMs));
  session.add(told("Invalid for lost frames, and not timed", invalid, "parts"));

  // Their camera settings differ, so each switch opens the camera anew.
  write_job(folder / "0.job", job);
  job.settings.source.camera.gain_db = 1;
  write_job(folder / "1.job", job);
  int switches = 0;
  const double switch_s = median_seconds(3, [&] {
    line.load(read_job(folder / fmt::format("{}.job", ++switches % 2)), "the benchmark");
    const std::int64_t frames = line.status().frames;
    require(test::eventually([&] { return line.status().frames > frames; }), line.status().fault);
  });
  session.add(within("Switching jobs, until frames are scanned again", switch_s, "s", 2));
}

void kill_line(Session& session) {
  constexpr double kKillsPerS = 2;
  const auto kills = static_cast<int>(kKillsPerS * session.seconds.value_or(100));
  const test::KillTally tally = test::kill_lines(kills);
  session.add(told(fmt::format("Verdicts told before {} kills", kills), tally.told, "parts"));
  session.add(within("Of those, not in the history", tally.not_held, "parts", 0));
  session.add(within("Serials repeated", tally.repeated_serials, "serials", 0));
}

const Registration kLineSoak("line-soak", soak_line, true);
const Registration kLineLatency("line-latency", time_verdicts, true);
const Registration kLineKills("line-kills", kill_line, true);

}  // namespace
}  // namespace sheetlight::bench
