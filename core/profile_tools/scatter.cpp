#include "core/profile_tools/scatter.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "core/base/quantile.hpp"
#include "core/profile_tools/gauge.hpp"
#include "core/profile_tools/shapes/outline.hpp"

namespace sheetlight {
namespace {

/// Four standard deviations of normal noise. A median would be blind to a value that takes only a few steps.
double most_in_bulk(const std::vector<double>& magnitudes) {
  constexpr double kBulkShare = 0.9;
  constexpr double kMostInBulk = 2.5;
  return kMostInBulk * quantile(magnitudes, kBulkShare);
}

/// The RMS without what lies far beyond the rest, as at a weld's crater.
double trimmed_rms(const std::vector<double>& magnitudes) {
  const double most = most_in_bulk(magnitudes);
  double squares = 0;
  double count = 0;
  for (const double magnitude : magnitudes) {
    if (magnitude <= most) squares += magnitude * magnitude, ++count;
  }
  return std::sqrt(squares / count);
}

std::vector<double> distances_at_lag(std::span<const double> values, std::size_t lag) {
  std::vector<double> distances;
  for (std::size_t i = lag; i < values.size(); ++i)
    distances.push_back(std::abs(values[i] - values[i - lag]));
  return distances;
}

/// From the differences between values so far apart, in which the part's own slow changes hardly show.
double scatter_at_lag(std::span<const double> values, std::size_t lag) {
  return trimmed_rms(distances_at_lag(values, lag)) / std::numbers::sqrt2;
}

/// The values without the part's own sudden steps, each of which would show in every difference across it.
/// A step of up to `least_step` stays, however still the values are otherwise.
std::vector<double> levelled(std::span<const double> values, double least_step) {
  constexpr double kStepInBulks = 3;  // beyond the tails of speckle
  const double most = std::max(kStepInBulks * most_in_bulk(distances_at_lag(values, 1)), least_step);
  std::vector<double> level(values.begin(), values.end());
  for (std::size_t i = 1; i < values.size(); ++i) {
    const double rise = values[i] - values[i - 1];
    level[i] = level[i - 1] + (std::abs(rise) <= most ? rise : 0);
  }
  return level;
}

/// From fourth differences, without those that span a corner.
double roughness_of(std::span<const profile_shapes::Spot> row) {
  constexpr double kGain = 8.37;  // the root of 1 + 16 + 36 + 16 + 1
  constexpr double kCornerSigmas = 3;
  std::vector<double> offs;
  for (std::size_t i = 2; i + 2 < row.size(); ++i) {
    const profile_shapes::Spot chord = row[i + 1] - row[i - 1];
    const profile_shapes::Spot off = row[i - 2] + row[i + 2] + 6.0 * row[i] - 4.0 * (row[i - 1] + row[i + 1]);
    if (norm(chord) > 0) offs.push_back(std::abs(cross(chord, off)) / norm(chord));
  }
  const double rough = kSigmaPerMedian * median(offs);
  std::erase_if(offs, [&](double off) { return off > kCornerSigmas * rough; });
  return kSigmaPerMedian * median(offs) / kGain;
}

/// Each of a row of independent draws is added to `shared_points` neighbouring points.
struct ProfileNoise {
  double draw_mm;
  std::size_t shared_points = 1;
};

ProfileNoise noise_of(std::span<const ProfilePoint> points, const std::optional<ProfileRange>& range_mm) {
  constexpr double kSharedRatio = 1.5;  // chance does not set the two estimates so far apart
  constexpr std::size_t kSharedPoints = 3;
  constexpr double kSharedGain = 2.32;  // of the blocks' estimate, over such a draw
  constexpr profile_shapes::Index kBlock = 4;
  constexpr profile_shapes::Index kFewestBlocks = 40;
  profile_shapes::Outline outline(points.size());
  outline.trace(points, range_mm);
  const double single_mm = outline.noise();
  std::vector<profile_shapes::Spot> sums(static_cast<std::size_t>(outline.size() / kBlock));
  if (std::ssize(sums) < kFewestBlocks) return {single_mm};
  for (std::size_t i = 0; i < sums.size() * kBlock; ++i)
    sums[i / kBlock] = sums[i / kBlock] + outline[static_cast<profile_shapes::Index>(i)];
  // Shared noise hardly shows from one point to the next. Beyond the limit, the shape itself is too fine.
  const double blocks_mm =
      std::clamp(roughness_of(sums) / std::sqrt(double{kBlock}), single_mm, kBlock * single_mm);
  return blocks_mm > kSharedRatio * single_mm ? ProfileNoise{blocks_mm / kSharedGain, kSharedPoints}
                                              : ProfileNoise{blocks_mm};
}

/// How many edges between two points a value rests on.
double edges_in(ProfileShape shape, ProfileValue value) {
  if (value == ProfileValue::Gap || value == ProfileValue::Width || value == ProfileValue::Length) return 2;
  const bool is_x = value == ProfileValue::X || value == ProfileValue::OffsetX;
  return is_x && shape == ProfileShape::Step ? 1 : is_x && shape == ProfileShape::Gap ? 0.5 : 0;
}

}  // namespace

ProfileReading scatter_by_trial(std::span<const ProfilePoint> points, const ProfileTool& tool) {
  constexpr int kTrials = 40;
  constexpr double kAddedShare = 0.5;  // so little that the same shape is found
  ProfileGauge gauge;
  gauge.take(points);
  const ProfileReading own = gauge.measure(tool);
  std::mt19937 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same points give the same answer.
  std::normal_distribution<double> noise;
  const auto [draw_mm, shared_points] = noise_of(points, tool.anchor ? std::nullopt : tool.range_mm);
  std::array<std::vector<double>, kProfileValueCount> values;
  std::vector<ProfilePoint> shaken;
  for (int trial = 0; trial < kTrials; ++trial) {
    shaken.assign(points.begin(), points.end());
    for (std::size_t first = 0; first < shaken.size(); ++first) {
      const double added_mm = kAddedShare * draw_mm * noise(random);
      for (std::size_t i = first; i < std::min(first + shared_points, shaken.size()); ++i)
        shaken[i].z_mm += added_mm;
    }
    gauge.take(shaken);
    const ProfileReading reading = gauge.measure(tool);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (const auto value = reading[static_cast<ProfileValue>(i)]) values[i].push_back(*value);
    }
  }
  ProfileReading scatter;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (own[static_cast<ProfileValue>(i)] && values[i].size() > kTrials / 2)
      scatter.set(static_cast<ProfileValue>(i), scatter_at_lag(values[i], 1) / kAddedShare);
  }
  return scatter;
}

std::optional<ProfileScatter> scatter_of(const ProfileTrace& trace, ProfileValue value) {
  constexpr std::size_t kBlock = 6;  // profiles; speckle and space-time analysis tie fewer together
  constexpr double kOfMedian = 1.2;  // its scatter over the mean's
  constexpr std::size_t kFewestBlocks = 12;
  constexpr double kHopInDoubts = 25;  // an edge that hops to the next point but one is still scatter
  std::vector<double> values = trace.values(value);
  const auto count = static_cast<double>(values.size());
  const std::optional<double> tried = trace.tried_scatter[value];
  if (values.empty() || (!tried && values.size() <= kBlock)) return std::nullopt;
  const auto found = std::ranges::find_if(
      trace.profiles, [&](const TracedProfile& each) { return each.reading[value].has_value(); });
  const double bias = std::sqrt(edges_in(trace.shape, value)) * found->reading.edge_doubt_mm;
  if (values.size() > kBlock) values = levelled(values, kHopInDoubts * bias);
  ProfileScatter scatter{.each = tried ? *tried : scatter_at_lag(values, kBlock), .bias = bias};
  // Until the trace shows it, two profiles in a row are taken to share their noise.
  scatter.median = scatter.each * std::min(kOfMedian * std::sqrt(2 / count), 1.0);
  if (values.size() >= kFewestBlocks * kBlock) {
    std::vector<double> means;
    for (auto first = values.begin(); values.end() - first >= std::ptrdiff_t{kBlock}; ++first)
      means.push_back(std::accumulate(first, first + kBlock, 0.0) / kBlock);
    scatter.median = kOfMedian * scatter_at_lag(means, 2 * kBlock) * std::sqrt(kBlock / count);
  }
  return scatter;
}

}  // namespace sheetlight
