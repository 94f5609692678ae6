#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "acquisition/filters/source_statistics.hpp"
#include "acquisition/sources/open_source.hpp"
#include "app/cli/command.hpp"
#include "app/commands/vision/pictures.hpp"

namespace sheetlight::cli {
namespace {

constexpr std::int64_t kCameraFrames = 100;

double average(const std::vector<float>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

class Statistics final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("SOURCE", "SOURCE", source_, "A folder, a video, a recording or a camera").required();
    arguments.add("--frames", "N", frames_, "How many frames to use (default: all, or 100 from a camera)");
    arguments.add("-o,--output,--mean", "PNG", mean_,
                  "Write the mean: an averaged shot, or a background for scan");
    arguments.add("--variance", "PNG", variance_,
                  "Write the variance in squared levels, times --variance-gain");
    arguments.add("--variance-gain", "FACTOR", variance_gain_, "Default 1");
    arguments.add("--minimum", "PNG", minimum_, "Write each pixel's lowest value");
    arguments.add("--maximum", "PNG", maximum_, "Write each pixel's highest value");
    arguments.add("--defects", "PNG", defects_,
                  "Write a map of hot (white) and noisy (grey) pixels for scan to ignore");
    arguments.add("--hot", "LEVELS", defect_options_.hot_levels,
                  "How far a hot pixel is above its neighbours, of 255 (default 12)");
    arguments.add("--noisy", "FACTOR", defect_options_.noisy_factor,
                  "How many times noisier than its neighbours a noisy pixel is (default 4)");
  }

  Outcome run(Context& context) override {
    for (const auto& [name, value] : {std::pair("--variance-gain", variance_gain_),
                                      {"--hot", defect_options_.hot_levels},
                                      {"--noisy", defect_options_.noisy_factor}}) {
      if (value <= 0) throw UsageError(fmt::format("{} is {}, but must be above 0", name, value));
    }
    for (const auto* output : {&mean_, &variance_, &minimum_, &maximum_, &defects_})
      require_png_output(*output);
    const auto source = open_unattended_source(source_);
    if (!frames_ && source->info().live) frames_ = kCameraFrames;
    const auto backend = context.backend();
    const SourceStatistics result = gather_statistics(*source, *backend, frames_, context.progress());
    for (const std::string& warning : result.warnings) context.warn(warning);

    const PixelStatistics& pixels = result.pixels;
    if (mean_) write_png(*mean_, mean_picture(pixels).view());
    if (variance_) write_png(*variance_, variance_picture(pixels, variance_gain_).view());
    if (minimum_) write_png(*minimum_, minimum_picture(pixels).view());
    if (maximum_) write_png(*maximum_, maximum_picture(pixels).view());
    const double mean = average(pixels.mean);
    const double deviation = std::sqrt(average(pixels.variance));
    const int lowest = std::ranges::min(pixels.minimum);
    const int highest = std::ranges::max(pixels.maximum);
    Outcome outcome{
        Json::object({{"backend", backend->name()},
                      {"frames", pixels.count},
                      {"frames_lost", result.lost.total()},
                      {"width", pixels.layout.width},
                      {"height", pixels.layout.height},
                      {"format", name_of(pixels.layout.format)},
                      {"mean_levels", mean},
                      {"deviation_levels", deviation},
                      {"min_levels", lowest},
                      {"max_levels", highest}}),
        fmt::format(
            "{} frames of {}x{} {}: mean {:.2f}, deviation from frame to frame {:.2f}, range {} to {}\n",
            pixels.count, pixels.layout.width, pixels.layout.height, name_of(pixels.layout.format), mean,
            deviation, lowest, highest)};
    if (defects_) add_defects(pixels, context, outcome);
    return outcome;
  }

 private:
  void add_defects(const PixelStatistics& pixels, Context& context, Outcome& outcome) const {
    const DefectMap map = find_defects(pixels, defect_options_);
    write_png(*defects_, map.pixels.view());
    for (const std::string& warning : map.warnings) context.warn(warning);
    outcome.json.set("hot_pixels", map.hot).set("noisy_pixels", map.noisy);
    outcome.text += fmt::format("{} hot and {} noisy pixels\n", map.hot, map.noisy);
  }

  std::string source_;
  std::optional<std::int64_t> frames_;
  std::optional<Path> mean_;
  std::optional<Path> variance_;
  std::optional<Path> minimum_;
  std::optional<Path> maximum_;
  std::optional<Path> defects_;
  double variance_gain_ = 1;
  DefectOptions defect_options_;
};

const Registration<Statistics> kStatistics("statistics",
                                           "Average a sequence, and map its noise and hot pixels");

}  // namespace
}  // namespace sheetlight::cli
