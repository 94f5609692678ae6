#include "calibration/boards/stripe/crossing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/profile/line/line_peaks.hpp"

namespace sheetlight::calibration {
namespace {

/// A column of a trace as the scanner's peak finder reads it, with row `middle` in the middle of block
/// kBlock.
class TraceColumn {
 public:
  static constexpr int kBlock = kWidestPeakPx / kBlockPx;
  static constexpr int kMiddle = kBlock * kBlockPx + kBlockPx / 2;
  static constexpr int kLevelsPerGrey = 16;

  TraceColumn(const Trace& trace, int x, int middle) : trace_(trace), x_(x), middle_(middle) {
    for (int i = 0; i < length; ++i) levels_[i] = at(trace.light, i);
  }

  /// A scan weighs the whole peak, so an edge of the print pulls it toward the white side even from under the
  /// stripe's faint skirt. This divides the light by the print, and says whether `extent` held such an edge.
  bool even_out_print(const PeakExtent& extent) {
    constexpr float kDarkestShare = 0.25F;  // of the brightest; dividing by less would mostly raise the noise
    if (trace_.print.empty()) return false;
    float darkest = HUGE_VALF;
    float brightest = 0;
    for (int i = extent.first; i <= extent.last; ++i) {
      darkest = std::min(darkest, at(trace_.print, i));
      brightest = std::max(brightest, at(trace_.print, i));
    }
    if (darkest >= kPlainPrintRatio * brightest) return false;
    // Cameras sharpen edges, and the board may creep by a pixel between its two pictures.
    const auto shade = [&](int i) {
      return std::max((at(trace_.print, i - 1) + at(trace_.print, i) + at(trace_.print, i + 1)) / 3,
                      kDarkestShare * brightest);
    };
    for (int i = 0; i < length; ++i) levels_[i] *= shade(kMiddle) / shade(i);
    return true;
  }

  /// The stripe's ridge, over the level `around`.
  [[nodiscard]] Ridge ridge_over(int around) const {
    int top = 0;
    for (int i = 0; i < kBlockPx; ++i) top = std::max(top, value(kBlock * kBlockPx + i));
    return {top - around, kBlock};
  }

  [[nodiscard]] int value(int i) const { return cvRound(kLevelsPerGrey * (levels_[i] + kLift)); }
  [[nodiscard]] static constexpr int scale() { return 1; }
  [[nodiscard]] static constexpr bool coloured() { return false; }

  int length = 2 * kMiddle;

 private:
  /// Subtracting a twin leaves levels below zero.
  static constexpr float kLift = 256;

  [[nodiscard]] float at(const cv::Mat1f& picture, int i) const {
    return picture(std::clamp(middle_ + i - kMiddle, 0, picture.rows - 1), x_);
  }

  const Trace& trace_;
  int x_;
  int middle_;
  std::array<float, std::size_t{2} * kMiddle> levels_{};
};

/// The centre of gravity of the light above `floor`, from row `middle`.
double core_aside_px(const cv::Mat1f& light, int x, int middle, int reach, double floor) {
  double sum = 0;
  double moment = 0;
  for (int i = -reach; i <= reach; ++i) {
    const double level = std::max(0.0, light(middle + i, x) - floor);
    sum += level;
    moment += level * i;
  }
  return sum > 0 ? moment / sum : HUGE_VAL;
}

}  // namespace

int reach_of(double width_px) {
  constexpr double kReachInWidths = 0.9;  // a Gaussian is down to a tenth there
  return cvRound(kReachInWidths * width_px) + 2;
}

std::optional<Crossing> cross_stripe(const Trace& trace, int x, double width_px, bool by_core) {
  constexpr double kHalo = 0.22;      // of the height
  constexpr double kFaintest = 0.04;  // of the usual height; black print returns about that
  const cv::Mat1f& light = trace.light;
  const int middle = cvRound(trace.course.y_at(x));
  const int reach = reach_of(width_px);
  if (middle - reach - 1 < 0 || middle + reach + 1 >= light.rows) return std::nullopt;
  const double above = (light(middle - reach - 1, x) + light(middle - reach, x)) / 2;
  const double below = (light(middle + reach + 1, x) + light(middle + reach, x)) / 2;
  const double ambient = (above + below) / 2;
  double height = 0;
  for (int y = middle - reach / 2; y <= middle + reach / 2; ++y)
    height = std::max(height, light(y, x) - ambient);
  if (height < kFaintest * trace.course.height) return std::nullopt;
  // A scan's own estimator, so that whatever a lopsided stripe does to it is calibrated away.
  PeakExtent extent;
  TraceColumn column(trace, x, middle);
  const auto outline = [&](Ridge ridge) {
    return outline_peak(column, ridge, PeakRules{}, extent) && extent.mass > 0;
  };
  if (!outline({cvRound(TraceColumn::kLevelsPerGrey * height), TraceColumn::kBlock})) return std::nullopt;
  if (!by_core && column.even_out_print(extent) && !outline(column.ridge_over(extent.ambient)))
    return std::nullopt;
  const double aside_px =
      by_core ? core_aside_px(light, x, middle, reach, std::max({ambient + kHalo * height, above, below}))
              : extent.top_at - TraceColumn::kMiddle + double{extent.centre_of_gravity()};
  if (std::abs(aside_px) > 0.5 * width_px + 2) return std::nullopt;
  return Crossing{trace.pixel(x, std::round((middle + aside_px) * 1000) / 1000), height,
                  grade_peak(extent, false, PeakRules{}, 0).width_16ths / 16.0};
}

}  // namespace sheetlight::calibration
