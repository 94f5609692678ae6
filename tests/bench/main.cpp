#include <algorithm>
#include <chrono>
#include <cstdio>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "jobs/backends/choose_backend.hpp"
#include "tests/bench/bench.hpp"

namespace sheetlight::bench {
namespace {

struct Entry {
  std::string name;
  std::function<void(Session&)> run;
  bool on_request;
};

std::vector<Entry>& entries() {
  static std::vector<Entry> all;
  return all;
}

Json to_json(const Row& row, const std::string& benchmark) {
  Json json =
      Json::object({{"benchmark", benchmark}, {"work", row.work}, {"value", row.value}, {"unit", row.unit}});
  if (row.ratio) json.set("versus", row.versus).set("ratio", *row.ratio);
  if (row.met) json.set("target", row.target).set("met", *row.met);
  return json;
}

void print(const Row& row) {
  const std::string value =
      row.value >= 1000 ? fmt::format("{:.0f}", row.value) : fmt::format("{:.4g}", row.value);
  const std::string versus = row.ratio ? fmt::format("{:.2f}x {}", *row.ratio, row.versus) : row.versus;
  const std::string verdict =
      row.met ? fmt::format("  [{}: {}]", row.target, *row.met ? "met" : "MISSED") : "";
  fmt::print("  {:<52} {:>9} {:<11} {}{}\n", row.work, value, row.unit, versus, verdict);
}

void run(const std::vector<std::string>& names, std::optional<double> seconds, unsigned seed, bool json) {
  const auto named = [](const Entry& entry, const std::string& name) {
    return entry.name == name || (!entry.on_request && entry.name.starts_with(name));
  };
  for (const std::string& name : names) {
    if (std::ranges::any_of(entries(), [&](const Entry& entry) { return named(entry, name); })) continue;
    throw UsageError(fmt::format("no benchmark is called {}; see sheetlight-bench --list", name));
  }
  const std::string cpu = choose_backend(BackendChoice::Cpu)->device_name();
  const auto best = choose_backend(BackendChoice::Auto);
  const std::string gpu = best->name() == "cuda" ? best->device_name() : "none";
  if (!json) fmt::print("CPU: {}. GPU: {}.\n", cpu, gpu);
  Json rows = Json::array();
  Json skipped = Json::array();
  for (const Entry& entry : entries()) {
    const auto names_it = [&](const std::string& name) { return named(entry, name); };
    if (names.empty() ? entry.on_request : std::ranges::none_of(names, names_it)) continue;
    Session session{.seconds = seconds, .seed = seed};
    entry.run(session);
    for (const Row& row : session.rows) rows.push(to_json(row, entry.name));
    for (const std::string& reason : session.skipped)
      skipped.push(Json::object({{"benchmark", entry.name}, {"reason", reason}}));
    if (json) continue;
    fmt::print("{}\n", entry.name);
    for (const Row& row : session.rows) print(row);
    for (const std::string& reason : session.skipped) fmt::print("  skipped: {}\n", reason);
    std::fflush(stdout);
  }
  if (json)
    fmt::print("{}\n",
               Json::object({{"cpu", cpu}, {"gpu", gpu}, {"rows", rows}, {"skipped", skipped}}).dump());
}

}  // namespace

void Session::add(Row row) { rows.push_back(std::move(row)); }
void Session::skip(const std::string& reason) { skipped.push_back(reason); }

Registration::Registration(std::string name, std::function<void(Session&)> run, bool on_request) {
  entries().push_back({std::move(name), std::move(run), on_request});
}

void require(bool correct, const std::string& what) {
  if (!correct) throw Error("a timed result is wrong: " + what);
}

std::vector<double> time_calls(int repeats, const std::function<void()>& call) {
  call();
  std::vector<double> seconds(static_cast<std::size_t>(repeats));
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    call();
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(seconds);
  return seconds;
}

double median_seconds(int repeats, const std::function<void()>& call) {
  return time_calls(repeats, call)[static_cast<std::size_t>(repeats / 2)];
}

}  // namespace sheetlight::bench

int main(int argc, char** argv) {
  using namespace sheetlight::bench;
  CLI::App program("Measures Sheetlight beside the hardware's ceilings and plain baselines.",
                   "sheetlight-bench");
  std::vector<std::string> names;
  std::optional<double> seconds;
  unsigned seed = 1;
  bool json = false;
  bool list = false;
  program.add_option("NAME", names,
                     "Benchmarks to run, or the start of their names (default: all short ones)");
  program.add_option("--seconds", seconds, "How long a soak lasts");
  program.add_option("--seed", seed, "Draws other cases for a campaign (default: 1)");
  program.add_flag("--json", json, "Print one JSON object on stdout");
  program.add_flag("--list", list, "List the benchmarks");
  try {
    program.parse(argc, argv);
    std::ranges::sort(entries(), {}, &Entry::name);
    for (const Entry& entry : entries()) {
      if (list) fmt::print("{}{}\n", entry.name, entry.on_request ? " (only when named)" : "");
    }
    if (!list) run(names, seconds, seed, json);
    return 0;
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "sheetlight-bench: {}\n", error.what());
    return dynamic_cast<const sheetlight::UsageError*>(&error) != nullptr ? 2 : 1;
  }
}
