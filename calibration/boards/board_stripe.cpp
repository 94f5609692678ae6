#include "calibration/boards/board_stripe.hpp"

#include <array>

#include <opencv2/core.hpp>

#include "calibration/boards/board_map.hpp"
#include "calibration/boards/grey.hpp"
#include "calibration/boards/stripe/crossing.hpp"
#include "calibration/boards/stripe/print_map.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/image/pixel_access.hpp"

namespace sheetlight::calibration {
namespace {

constexpr std::size_t kLeastPoints = 24;

/// The printed part of the board in the picture.
class PatternArea {
 public:
  PatternArea(const Board& board, BoardMap map)
      : map_(std::move(map)),
        middle_mm_(board.extent_mm() / 2),
        half_mm_(middle_mm_ + 0.5 * Eigen::Vector2d(board.pitch_x_mm, board.pitch_y_mm)) {}

  /// How far a pixel lies beyond the pattern along the board's x and y, as a share of its size; 0 inside.
  [[nodiscard]] Eigen::Vector2d beyond(const Eigen::Vector2d& pixel) const {
    return ((map_.to_board(pixel) - middle_mm_).cwiseAbs() - half_mm_).cwiseMax(0.0) /
           (2 * half_mm_.maxCoeff());
  }

  /// Where the board ends is unknown; the nearer the pattern, the likelier a pixel is on it.
  [[nodiscard]] double weight(const Eigen::Vector2d& pixel) const {
    constexpr double kFarthest = 1.5;  // in pattern sizes; no board has so wide a margin
    constexpr double kFalloff = 400;   // half the weight at a twentieth of the size
    const double distance = beyond(pixel).norm();
    return distance > kFarthest ? 0 : 1 / (1 + kFalloff * distance * distance);
  }

  /// Keeps what lies on the pattern, or, of a stripe on the margin, the part alongside it.
  void clip(std::vector<Eigen::Vector2d>& pixels) const {
    if (pixels.empty()) return;
    const Eigen::Vector2d run = (map_.to_board(pixels.back()) - map_.to_board(pixels.front())).cwiseAbs();
    const int axis = run.x() > run.y() ? 0 : 1;
    std::erase_if(pixels, [&](const Eigen::Vector2d& pixel) { return beyond(pixel)[axis] > 0; });
    const auto outside = [&](const Eigen::Vector2d& pixel) { return beyond(pixel).maxCoeff() > 0; };
    if (3 * std::ranges::count_if(pixels, outside) < 2 * std::ssize(pixels)) std::erase_if(pixels, outside);
  }

 private:
  BoardMap map_;
  Eigen::Vector2d middle_mm_;
  Eigen::Vector2d half_mm_;
};

/// How much brighter the board is in the picture than in its twin.
double gain_over(const cv::Mat1f& picture, const cv::Mat1f& twin, const Detection& detection) {
  constexpr double kReachInSpacings = 0.4;  // the squares of neighbouring points do not overlap
  const double reach = kReachInSpacings * detection.spacing_px;
  std::vector<double> gains;
  for (const Eigen::Vector2d& point : detection.view.pixels) {
    const cv::Rect patch = cv::Rect(cv::Rect2d(point.x() - reach, point.y() - reach, 2 * reach, 2 * reach)) &
                           cv::Rect({}, twin.size());
    if (!patch.empty()) gains.push_back(cv::sum(picture(patch))[0] / (cv::sum(twin(patch))[0] + 1e-6));
  }
  return median(gains);
}

Trace find_trace(const cv::Mat1f& light, const PatternArea& area, double spacing_px) {
  constexpr double kFlankInSpacings = 1.6;  // each flank then takes in a white square
  Trace best;
  for (const bool down : {false, true}) {
    Trace trace{.down = down};
    if (down) {
      cv::transpose(light, trace.light);
    } else {
      trace.light = light;
    }
    trace.course = find_course(trace.light, kFlankInSpacings * spacing_px,
                               [&](double x, double y) { return area.weight(trace.pixel(x, y)); });
    if (trace.course.merit > best.course.merit) best = trace;
  }
  return best;
}

/// `lit` is the twin or else the picture itself, in grey. The merit of its course is 0 when there is no
/// stripe.
Trace trace_in(const ImageView& picture, const cv::Mat1f& lit, bool has_twin, const PatternArea& area,
               const Detection& detection) {
  constexpr double kWeakLevels = 15;    // of 255
  constexpr double kClearlyBetter = 2;  // colour has half the resolution
  // Of the paper's white. With the laser off, uneven light lifts a diagonal of squares above the rest by
  // less.
  constexpr double kFaintestAlone = 0.08;
  constexpr double kFaintestOverTwin = 0.03;
  cv::Mat1f light = has_twin ? to_grey(picture, Shade::Mean) : lit;
  const double gain = has_twin ? gain_over(light, lit, detection) : 1;
  if (has_twin) cv::scaleAdd(lit, -gain, light, light);
  Trace trace = find_trace(light, area, detection.spacing_px);
  const bool too_faint = trace.course.height <
                         (has_twin ? kFaintestOverTwin : kFaintestAlone) * gain * 255 * detection.brightness;
  // On paper that is nearly clipped, a laser changes the colour more than the brightness.
  if (is_colour(picture.format) && (too_faint || trace.course.height < kWeakLevels)) {
    Trace tinted = find_trace(to_grey(picture, Shade::Chroma), area, detection.spacing_px);
    if (tinted.course.merit > kClearlyBetter * trace.course.merit) return tinted;
  }
  if (too_faint) return {};
  if (has_twin) trace.print = trace.down ? cv::Mat1f(lit.t()) : lit;
  return trace;
}

/// The full width at half height, along a column, of the stripe's average profile.
double width_of(const Trace& trace, const std::vector<Eigen::Vector2d>& course) {
  constexpr int kLeastReachPx = 16;       // holds a usual stripe and its background
  constexpr int kReachesPerPicture = 30;  // and a wide one in a large picture
  constexpr double kBackground = 0.4;     // of the profile, which is mostly beside the stripe
  constexpr double kMostInCrests = 1.5;   // a white square under it must not add to its height
  const int reach =
      std::max(kLeastReachPx, std::max(trace.light.cols, trace.light.rows) / kReachesPerPicture);
  std::vector<double> profile(2 * reach + 1, 0);
  for (const Eigen::Vector2d& point : course) {
    for (int i = -reach; i <= reach; ++i) {
      const int y = std::clamp(cvRound(point.y()) + i, 0, trace.light.rows - 1);
      profile[i + reach] += trace.light(y, cvRound(point.x()));
    }
  }
  const double half =
      profile[reach] - std::min(profile[reach] - quantile(profile, kBackground),
                                kMostInCrests * trace.course.height * static_cast<double>(course.size())) /
                           2;
  int first = reach;
  int last = reach;
  while (first > 0 && profile[first - 1] > half) --first;
  while (last < 2 * reach && profile[last + 1] > half) ++last;
  return last - first + 1;
}

/// Whether the stripe is clipped along most of its course. Its halo then outweighs its core.
bool is_burnt(const ImageView& picture, const Trace& trace, const std::vector<Eigen::Vector2d>& course) {
  constexpr int kClippedLevel = 250;
  const auto clipped = [&](const Eigen::Vector2d& place) {
    const Eigen::Vector2d pixel = trace.pixel(place.x(), place.y());
    const Rgb c = colour_at(picture, std::clamp(cvRound(pixel.x()), 0, picture.width - 1),
                            std::clamp(cvRound(pixel.y()), 0, picture.height - 1));
    return std::max({c.r, c.g, c.b}) >= kClippedLevel;
  };
  return 2 * std::ranges::count_if(course, clipped) > std::ssize(course);
}

/// The colour of which the stripe holds more than what lies beside it, if any.
LaserColour colour_of(const ImageView& picture, const Trace& trace, const std::vector<Crossing>& crossings,
                      int reach) {
  constexpr double kLeastTint = 2;  // levels; noise and compression give less
  if (!is_colour(picture.format)) return LaserColour::Auto;
  Eigen::Array3d gain = Eigen::Array3d::Zero();
  for (const Crossing& crossing : crossings) {
    const auto tints = [&](int i) {
      const Eigen::Vector2d pixel = crossing.pixel + trace.pixel(0, i);
      const Rgb c = colour_at(picture, std::clamp(cvRound(pixel.x()), 0, picture.width - 1),
                              std::clamp(cvRound(pixel.y()), 0, picture.height - 1));
      return (1.5 * Eigen::Array3d(c.r, c.g, c.b) - (c.r + c.g + c.b) / 2.0).max(0).eval();
    };
    for (int i = -reach; i <= reach; ++i) gain += tints(i) - (tints(-2 * reach) + tints(2 * reach)) / 2;
  }
  int channel = 0;
  const double tint = gain.maxCoeff(&channel) / (static_cast<double>(crossings.size()) * (2 * reach + 1));
  return tint < kLeastTint ? LaserColour::Auto
                           : std::array{LaserColour::Red, LaserColour::Green, LaserColour::Blue}[channel];
}

/// The levels of a picture along a line across the stripe, `reach` pixels to either side of a crossing.
std::vector<float> levels_across(const cv::Mat1f& grey, const Trace& trace, const Crossing& crossing,
                                 int reach) {
  std::vector<float> levels;
  for (int i = -reach; i <= reach; ++i) {
    const Eigen::Vector2d pixel = crossing.pixel + trace.pixel(0, i);
    levels.push_back(grey(std::clamp(cvRound(pixel.y()), 0, grey.rows - 1),
                          std::clamp(cvRound(pixel.x()), 0, grey.cols - 1)));
  }
  return levels;
}

/// A board's bare margin between two dark things looks like a stripe, but is no brighter than paper.
bool may_be_margin(const std::vector<float>& levels, double white) {
  constexpr double kDarkShare = 0.7;    // of the paper's white
  constexpr double kBrightShare = 1.4;  // uneven light gives no more
  return std::min(levels.front(), levels.back()) < kDarkShare * white &&
         std::ranges::max(levels) < kBrightShare * white;
}

/// Without those that are faint beside the rest, whose places are mostly noise.
std::vector<Eigen::Vector2d> strong_pixels(const std::vector<Crossing>& crossings) {
  constexpr double kFaintShare = 0.12;  // of the strong ones
  constexpr double kStrong = 0.75;      // the quarter that lie on white
  std::vector<double> heights;
  for (const Crossing& crossing : crossings) heights.push_back(crossing.height);
  const double least = kFaintShare * quantile(heights, kStrong);
  std::vector<Eigen::Vector2d> pixels;
  for (const Crossing& crossing : crossings) {
    if (crossing.height >= least) pixels.push_back(crossing.pixel);
  }
  return pixels;
}

BoardView clear_of(const Trace& trace, double width_px, const Board& board, const Detection& detection) {
  constexpr double kWindowPx = 3;         // that a corner's fit needs beside the stripe
  constexpr double kWindowInRadii = 1.3;  // that a dot's fit reads
  const double px_per_mm = detection.spacing_px / board.pitch_x_mm;
  const double clearance_px = width_px + kWindowPx + kWindowInRadii * detection.dot_radius_mm * px_per_mm;
  BoardView view{.width = detection.view.width, .height = detection.view.height};
  for (std::size_t i = 0; i < detection.view.ids.size(); ++i) {
    const Eigen::Vector2d& pixel = detection.view.pixels[i];
    const Eigen::Vector2d place = trace.pixel(pixel.x(), pixel.y());
    if (std::abs(place.y() - trace.course.y_at(place.x())) < clearance_px) continue;
    view.ids.push_back(detection.view.ids[i]);
    view.pixels.push_back(pixel);
  }
  return BoardMap::fit(board, view) ? view : detection.view;
}

/// Each column's place on the course, where that is on the board.
std::vector<Eigen::Vector2d> course_on_board(const Trace& trace, const PatternArea& area) {
  std::vector<Eigen::Vector2d> course;
  for (int x = cvCeil(trace.course.first_x); x <= trace.course.last_x; ++x) {
    course.push_back(trace.pixel(x, trace.course.y_at(x)));
  }
  area.clip(course);
  for (Eigen::Vector2d& place : course) place = trace.pixel(place.x(), place.y());
  return course;
}

}  // namespace

BoardStripe find_board_stripe(const ImageView& picture, const ImageView* twin, const Board& board,
                              const Detection& detection) {
  constexpr double kPlainInWidths = 0.7;         // to either side, where the stripe has weight,
  constexpr double kPlainPx = 1.5;               // and this much for the error of the map
  constexpr double kSeenPlainInWidths = 0.6;     // the same where a twin shows the print itself
  constexpr std::size_t kCrossingsPerPlain = 8;  // with fewer, the stripe runs along an edge
  constexpr std::size_t kColumnsPerPoint = 12;   // with fewer, the course was chance
  BoardStripe stripe{.reason = detection.reason, .view = detection.view};
  std::optional<BoardMap> map = BoardMap::fit(board, detection.view);
  if (!map) return stripe;
  if (twin != nullptr && (twin->width != picture.width || twin->height != picture.height)) {
    stripe.reason = phrase("it has {}x{} pixels, but its board picture {}x{}", picture.width, picture.height,
                           twin->width, twin->height);
    return stripe;
  }
  const PatternArea area(board, *map);
  const cv::Mat1f lit = to_grey(twin != nullptr ? *twin : picture, Shade::Mean);
  const Trace trace = trace_in(picture, lit, twin != nullptr, area, detection);
  stripe.reason = phrase(
      "no stripe was found on the board; switch the laser on and aim it across the pattern, or dim the room");
  if (trace.course.merit == 0) return stripe;

  const std::vector<Eigen::Vector2d> course = course_on_board(trace, area);
  if (course.size() < kLeastPoints) return stripe;
  const double width_px = width_of(trace, course);
  const int reach = reach_of(width_px);
  const PrintMap print(board, detection, std::move(*map), lit);
  // An edge of the print under the stripe pulls its centre toward the white side.
  const auto on_plain_print = [&](const Crossing& crossing) {
    if (twin == nullptr)
      return print.is_plain(crossing.pixel, trace.pixel(0, kPlainInWidths * width_px + kPlainPx));
    const auto [darkest, brightest] =
        std::ranges::minmax(levels_across(lit, trace, crossing, cvRound(kSeenPlainInWidths * width_px) + 1));
    return darkest >= kPlainPrintRatio * brightest;
  };
  // Noise, or a halo, rules the flanks of a stripe that is weak or burnt.
  constexpr double kDimLevels = 40;  // of 255; the noise of lit paper is then a twentieth of the stripe
  const bool by_core = trace.course.height < kDimLevels || is_burnt(picture, trace, course);
  std::vector<Crossing> all;
  std::vector<Crossing> plain;
  for (const Eigen::Vector2d& place : course) {
    const auto crossing = cross_stripe(trace, cvRound(place.x()), width_px, by_core);
    if (!crossing) continue;
    const bool doubtful = twin == nullptr && !area.beyond(crossing->pixel).isZero();
    if (doubtful &&
        may_be_margin(levels_across(lit, trace, *crossing, reach + 1), 255 * detection.brightness))
      continue;
    all.push_back(*crossing);
    if (on_plain_print(*crossing)) plain.push_back(*crossing);
  }
  // Along a row of corners every point is on an edge, but their errors alternate and cancel.
  stripe.pixels =
      strong_pixels(plain.size() < std::max(2 * kLeastPoints, all.size() / kCrossingsPerPlain) ? all : plain);
  if (stripe.pixels.size() < std::max(kLeastPoints, course.size() / kColumnsPerPoint)) {
    stripe.pixels.clear();
    return stripe;
  }
  stripe.reason.clear();
  std::vector<double> widths_px;
  for (const Crossing& crossing : all) widths_px.push_back(crossing.width_px);
  stripe.look = {colour_of(picture, trace, all, reach), std::round(10 * median(widths_px)) / 10};
  if (twin == nullptr) stripe.view = clear_of(trace, width_px, board, detection);
  return stripe;
}

}  // namespace sheetlight::calibration
