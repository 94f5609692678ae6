#include <chrono>
#include <ctime>
#include <fstream>

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include "core/cloud/cloud_file.hpp"
#include "core/surface/align.hpp"
#include "core/surface/clean.hpp"
#include "tests/bench/bench.hpp"
#include "tests/surface/shapes.hpp"

namespace sheetlight::bench {
namespace {

constexpr std::size_t kMillion = 1'000'000;
constexpr float kFigureNoiseMm = 0.05F;

struct Cost {
  double seconds = 0;
  double cpu_seconds = 0;
  double peak_mb = 0;  // of the whole process, with the input
};

Cost cost_of(const std::function<void()>& work) {
  ::malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;  // resets the peak
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  work();
  Cost cost{std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
            static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC};
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "VmHWM:" && status >> cost.peak_mb) cost.peak_mb /= 1000;
  }
  return cost;
}

Row within(std::string work, double value, std::string unit, double limit) {
  std::string target = fmt::format("<= {} {}", limit, unit);
  return {.work = std::move(work),
          .value = value,
          .unit = std::move(unit),
          .target = std::move(target),
          .met = value <= limit};
}

/// Reading and writing, beside the same bytes without any format.
void time_ply(Session& session, std::string_view what, const PointCloud& cloud) {
  const Path path =
      std::filesystem::temp_directory_path() / fmt::format("sheetlight-bench-{}.ply", ::getpid());
  const auto add = [&](std::string_view verb, double seconds, double plain_seconds) {
    Row row = within(fmt::format("{} 10 M points, {}", verb, what), seconds, "s", 1);
    row.versus = fmt::format("the plain bytes, {:.2f} s", plain_seconds);
    row.ratio = plain_seconds / seconds;
    session.add(std::move(row));
  };
  const double write_s = median_seconds(3, [&] { write_cloud(path, cloud); });
  PointCloud back;
  const double read_s = median_seconds(3, [&] { back = read_cloud(path); });
  std::string bytes;
  const double plain_read_s = median_seconds(1, [&] { bytes = read_file(path); });
  const double plain_write_s = median_seconds(3, [&] { write_file(path, bytes); });
  std::filesystem::remove(path);
  require(back.points_mm == cloud.points_mm && back.intensity == cloud.intensity,
          "the PLY that was read back");
  add("Write and sync", write_s, plain_write_s);
  add("Read", read_s, plain_read_s);
}

void cloud_files(Session& session) {
  PointCloud scan =
      test::linear_scan(2000, 5000, 0.05F, 0.05F, [](float x, float y) { return x * y / 1000; });
  for (const Eigen::Vector3f& point : scan.points_mm) scan.intensity.push_back(point.x());
  scan.confidence.assign(scan.size(), 1);
  time_ply(session, "PLY with intensity", {.points_mm = scan.points_mm, .intensity = scan.intensity});
  time_ply(session, "a scan's whole PLY", scan);
}

Cost clean_cost(std::size_t count) {
  const std::size_t strays = count / 100;
  PointCloud cloud = test::roughened(test::figure(1, count - strays, 1), kFigureNoiseMm, strays, 2);
  const Cost cost = cost_of([&] { clean(cloud); });
  require(cloud.size() < count - 9 * strays / 10 && cloud.size() > count - 12 * strays / 10,
          "the number of strays removed");
  require(cloud.normals.size() == cloud.size(), "the normals");
  return cost;
}

Cost align_cost(std::size_t count, double& error_mm) {
  const test::ScanPair pair = test::overlapping_halves(test::figure(1, 3 * count / 2, 1),
                                                       test::figure(1, 3 * count / 2, 2), kFigureNoiseMm, 1);
  Alignment found;
  const Cost cost = cost_of([&] { found = align(pair.moving, pair.fixed); });
  require(found.aligned(), found.problem);
  error_mm = pair.error_mm(found.fixed_from_moving);
  return cost;
}

void cloud_work(Session& session) {
  double error_mm = 0;
  const auto add = [&](std::string work, const Cost& cost) {
    Row row = within(std::move(work), cost.seconds, "s", 5);
    row.versus = fmt::format("{:.1f} s of CPU", cost.cpu_seconds);
    session.add(std::move(row));
  };
  add("Clean 1 M points (strays, normals)", clean_cost(kMillion));
  add("Align 1 M points to 1 M, with no guess", align_cost(kMillion, error_mm));
  session.add(within("Its worst point on the 150 mm figure", error_mm, "mm", 0.1));
}

void cloud_growth(Session& session) {
  const auto add = [&](std::string_view work, const std::function<Cost(std::size_t)>& cost) {
    const Cost small = cost(kMillion);
    const Cost large = cost(10 * kMillion);
    const auto row = [&](std::string_view what, double value, const char* unit, double of_small) {
      session.add({fmt::format("{} 10 M points: {}", work, what), value, unit,
                   fmt::format("ten times 1 M, {:.3g} {} each", of_small, unit), 10 * of_small / value,
                   ">= 0.7x", 10 * of_small / value >= 0.7});
    };
    row("CPU time", large.cpu_seconds, "s", small.cpu_seconds);
    row("peak memory", large.peak_mb, "MB", small.peak_mb);
  };
  double error_mm = 0;
  add("Clean", clean_cost);
  add("Align", [&](std::size_t count) { return align_cost(count, error_mm); });
  session.add(within("Its worst point on the 150 mm figure", error_mm, "mm", 0.1));
}

/// Whether alignment works on parts that it was not made with, and never reports a wrong pose.
void cloud_poses(Session& session) {
  constexpr unsigned kPairs = 15;
  constexpr std::size_t kPoints = 100'000;
  for (const auto& [name, shape] :
       {std::pair("figures", &test::figure), std::pair("machined blocks", &test::machined_part)}) {
    double refused = 0;
    double worst_mm = 0;
    for (unsigned seed = 100; seed < 100 + kPairs; ++seed) {
      const test::ScanPair pair =
          test::overlapping_halves(shape(seed, kPoints, 1), shape(seed, kPoints, 2), kFigureNoiseMm, seed);
      const Alignment found = align(pair.moving, pair.fixed);
      refused += found.aligned() ? 0 : 1;
      if (found.aligned()) worst_mm = std::max(worst_mm, pair.error_mm(found.fixed_from_moving));
    }
    session.add(within(fmt::format("Of {} {}, not aligned", kPairs, name), refused, "pairs", 0));
    session.add(within("The worst point of those aligned", worst_mm, "mm", 0.1));
  }
}

const Registration kCloudFiles("cloud-files", cloud_files);
const Registration kCloudWork("cloud-work", cloud_work);
const Registration kCloudGrowth("cloud-growth", cloud_growth, true);
const Registration kCloudPoses("cloud-poses", cloud_poses, true);

}  // namespace
}  // namespace sheetlight::bench
