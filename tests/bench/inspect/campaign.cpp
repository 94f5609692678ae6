#include <chrono>
#include <cstdio>

#include <fmt/core.h>

#include "core/base/quantile.hpp"
#include "core/inspect/records/records.hpp"
#include "jobs/inspect/plan_run.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/inspect/campaign_parts.hpp"
#include "tests/inspect/scanned.hpp"

namespace sheetlight::bench {
namespace {

constexpr int kPairs = 500;
constexpr double kLeastTimesLimit = 1.5;
constexpr double kMostTimesLimit = 20;

using Clock = std::chrono::steady_clock;

Plan taught_plan(PartShape shape, Backend& backend) {
  Plan plan = plan_from_json(Json::parse(
      R"({"format": "sheetlight-plan", "version": 1, "measurements": )" + measurements_of(shape) + "}",
      "the campaign's plan"));
  anchor_plan(plan, test::scanned(simulation_of({shape})), std::nullopt, false, backend);
  return plan_from_json(to_json(plan));
}

/// Shapes and defects take turns, and the sizes are even in their logarithm, so that many lie near the limit.
PartOrder bad_part(int pair, unsigned seed) {
  const std::int64_t number = std::int64_t{seed} * kPairs + pair;
  const double share = std::fmod(static_cast<double>(number) * std::numbers::phi, 1.0);
  return {static_cast<PartShape>(number % std::ssize(kPartShapes)),
          static_cast<Defect>(1 + number % (std::ssize(kDefects) - 1)),
          kLeastTimesLimit * std::pow(kMostTimesLimit / kLeastTimesLimit, share),
          2 * static_cast<std::uint64_t>(number) + 1};
}

/// Renders, scans and judges good and bad parts in turn, until there are 500 of each or the given seconds are
/// over.
void campaign(Session& session) {
  const auto backend = make_cpu_backend();
  std::vector<Plan> plans;
  for (std::size_t shape = 0; shape < kPartShapes.size(); ++shape)
    plans.push_back(taught_plan(static_cast<PartShape>(shape), *backend));

  std::array<std::array<int, 3>, 2> verdicts{};
  std::vector<double> times_ms;
  const Clock::time_point start = Clock::now();
  int pairs = 0;
  for (; pairs < kPairs &&
         (!session.seconds || std::chrono::duration<double>(Clock::now() - start).count() < *session.seconds);
       ++pairs) {
    const PartOrder bad = bad_part(pairs, session.seed);
    for (const PartOrder& order : {PartOrder{.shape = bad.shape, .seed = bad.seed + 1}, bad}) {
      const auto shape = static_cast<std::size_t>(order.shape);
      const auto cloud = std::make_shared<const PointCloud>(test::scanned(simulation_of(order)));
      const Clock::time_point before = Clock::now();
      const Inspection inspection = run_plan(cloud, plans[shape], *backend)->inspection;
      times_ms.push_back(std::chrono::duration<double, std::milli>(Clock::now() - before).count());
      const bool good = order.defect == Defect::None;
      ++verdicts[good ? 0 : 1][static_cast<std::size_t>(inspection.verdict())];
      if (inspection.passed() == good) continue;
      fmt::print(stderr, "Seed {}: a {} with the defect \"{}\" at {:.1f} times its limit\n{}\n", order.seed,
                 kPartShapes[shape], kDefects[static_cast<std::size_t>(order.defect)], order.times_limit,
                 to_text(inspection));
    }
  }
  const auto rest = [](const std::array<int, 3>& counts) {
    return fmt::format("{} invalid, {} failed", counts[1], counts[2]);
  };
  const auto whole = [&](bool met) { return pairs == kPairs || !met ? std::optional(met) : std::nullopt; };
  session.add({fmt::format("Of {} parts with one defect, passed", pairs),
               static_cast<double>(verdicts[1][0]),
               "parts",
               rest(verdicts[1]),
               {},
               "0 of 500",
               whole(verdicts[1][0] == 0)});
  session.add({fmt::format("Of {} good parts, passed", pairs),
               static_cast<double>(verdicts[0][0]),
               "parts",
               rest(verdicts[0]),
               {},
               ">= 495 of 500",
               whole(pairs - verdicts[0][0] <= 5)});
  session.add({"Judging a part, median", median(std::move(times_ms)), "ms"});
}

const Registration kCampaign("inspect-campaign", campaign, true);

}  // namespace
}  // namespace sheetlight::bench
