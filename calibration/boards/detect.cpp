#include "calibration/boards/detect.hpp"

#include <numbers>

#include <opencv2/imgproc.hpp>

#include "calibration/boards/search/finders.hpp"
#include "calibration/boards/search/refine.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::calibration {
namespace {

constexpr int kCoarseSidePx = 1100;
constexpr int kLeastSidePx = 32;

/// Most boards are found at the first; small ones need more pixels, and blurred or huge ones fewer.
std::vector<int> reductions(const cv::Size& size, bool quick) {
  const int usual = (std::max(size.width, size.height) + kCoarseSidePx - 1) / kCoarseSidePx;
  std::vector<int> factors = {usual, 2 * usual};
  if (!quick && usual > 1) factors.push_back(usual / 2);
  if (!quick) factors.push_back(4 * usual);
  std::erase_if(factors,
                [&](int factor) { return std::min(size.width, size.height) / factor < kLeastSidePx; });
  return factors;
}

Reduced without_bright_lines(const Reduced& picture, int width_px) {
  Reduced opened{.factor = picture.factor};
  cv::morphologyEx(picture.grey, opened.grey, cv::MORPH_OPEN, cv::Mat1b(width_px, width_px, 1));
  return opened;
}

/// Tries one way after another, and remembers the largest grid that was not the board's.
class Search {
 public:
  Search(const cv::Mat1f& grey, const Board& board, const DetectOptions& options)
      : grey_(grey), board_(board), options_(options) {}

  bool run() {
    constexpr int kThinStripePx = 5;    // in the coarse picture
    constexpr int kThickStripePx = 11;  // likewise
    const std::vector<int> factors = reductions(grey_.size(), options_.quick);
    for (const int factor : factors) {
      if (accept(look(reduce(grey_, factor)))) return true;
    }
    if (factors.empty() || options_.quick || largest.marks > board_.point_count()) return false;
    const Reduced coarse = reduce(grey_, factors.front());
    if (accept(look(without_bright_lines(coarse, kThinStripePx))) ||
        accept(look(without_bright_lines(coarse, kThickStripePx)))) {
      return true;
    }
    return board_.kind == BoardKind::Chess && accept(find_chessboard_by_sectors(coarse, board_));
  }

  Detection detection;
  SeenGrid largest;
  bool hidden = false;  // the board was seen, but too few of its points could be placed

 private:
  [[nodiscard]] SeenGrid look(const Reduced& picture) const {
    if (board_.kind == BoardKind::Charuco) return find_charuco(picture, board_);
    return find_grid(board_.has_dots() ? find_dots(picture, options_.vision) : find_corners(picture), board_,
                     grey_.cols, grey_.rows);
  }

  bool accept(SeenGrid seen) {
    constexpr int kFewestPoints = 6;     // two more than a pose needs
    constexpr int kPointsPerPlaced = 3;  // a third of them still spans the board
    if (!seen.matches()) {
      if (seen.marks > largest.marks) largest = std::move(seen);
      return false;
    }
    // A poorer look at a larger board may happen to see just this much of it.
    if (largest.marks > board_.point_count()) return false;
    detection = refine(grey_, board_, seen);
    const int needed = board_.kind == BoardKind::Charuco
                           ? kFewestPoints
                           : std::max(kFewestPoints, board_.point_count() / kPointsPerPlaced);
    hidden = static_cast<int>(detection.view.ids.size()) < needed;
    return !hidden;
  }

  const cv::Mat1f& grey_;
  const Board& board_;
  const DetectOptions& options_;
};

/// The sigma of the sharpest edges, were they as high as the picture's range.
double picture_blur_px(const cv::Mat1f& grey, double range) {
  constexpr double kSharpest = 0.998;  // of the pixels; edges are few
  cv::Mat1f smooth;
  cv::Mat1f dx;
  cv::Mat1f dy;
  cv::GaussianBlur(grey, smooth, {}, 1);
  cv::Sobel(smooth, dx, CV_32F, 1, 0, 3, 0.125);
  cv::Sobel(smooth, dy, CV_32F, 0, 1, 3, 0.125);
  cv::magnitude(dx, dy, smooth);
  return range / (std::sqrt(2 * std::numbers::pi) * std::max(level_at(smooth, kSharpest), 1e-6));
}

Detection failed(Detection detection, DetectionFault fault, std::string reason) {
  detection.fault = fault;
  detection.reason = std::move(reason);
  detection.view.ids.clear();
  detection.view.pixels.clear();
  return detection;
}

Detection other_size(Detection detection, const SeenGrid& seen, const Board& board) {
  detection.seen_columns = seen.columns;
  detection.seen_rows = seen.rows;
  const std::string things = board.has_dots()                 ? phrase("dots")
                             : board.kind == BoardKind::Chess ? phrase("inner corners")
                                                              : phrase("squares");
  const std::string sizes =
      phrase("{}x{} {} were seen, not {}x{}", seen.columns, seen.rows, things, board.columns, board.rows);
  Board other = board;
  other.columns = seen.columns;
  other.rows = seen.rows;
  const bool counted_squares = seen.columns == board.columns - 1 && seen.rows == board.rows - 1;
  if (seen.at_edge && !counted_squares && seen.columns <= board.columns && seen.rows <= board.rows) {
    return failed(std::move(detection), DetectionFault::CutOff,
                  phrase("{}, at the picture's edge; bring the whole board into view", sizes));
  }
  return failed(std::move(detection), DetectionFault::WrongSize,
                phrase("{}; if that is the whole board, it is {}", sizes, other.spec()));
}

/// Looks again at a changed picture, to learn why the board was not found in the true one. Empty when that is
/// no help.
std::string hidden_cause(const cv::Mat1f& grey, const Board& board, const DetectOptions& options) {
  if (options.quick) return {};
  cv::Mat1f changed;
  if (board.kind == BoardKind::Charuco) {
    cv::flip(grey, changed, 1);
    if (Search(changed, board, {.quick = true}).run())
      return phrase("the picture is mirrored; switch the camera's flip off, or flip the pictures back");
  }
  // In the logarithm the print has the same contrast in light and in shadow.
  cv::log(grey + 1, changed);
  cv::normalize(changed, changed, 0, 255, cv::NORM_MINMAX);
  const DetectOptions quickly{.quick = true, .vision = options.vision};
  Search in_shadow(changed, board, quickly);
  if (!in_shadow.run() && !in_shadow.hidden) return {};
  return phrase("a hard shadow or uneven light hides part of the board; light it evenly");
}

Detection diagnose(const cv::Mat1f& grey, const Board& board, const Search& search) {
  constexpr double kWhite = 0.98;            // of the pixels; glare lies above
  constexpr int kFewestMarks = 8;            // for a small board
  constexpr int kEnoughMarks = 16;           // for any board
  constexpr double kDarkLevel = 20;          // of 255; noise drowns the squares below it
  constexpr double kLeastFillInDark = 0.97;  // of the grid's cells
  constexpr double kLeastFill = 0.75;        // a stripe or a finger may hide the rest
  constexpr double kDarkPart = 0.3;          // of the pixels; a board's black squares would lie in it
  constexpr double kClippedLevel = 250;      // of 255
  constexpr int kBlurSidePx = 640;           // blur is judged at this size
  constexpr double kLeastRange = 30;         // of 255; a blank picture has no edges to judge
  constexpr double kBlurredPx = 5;           // squares of a usual size melt together
  const double white = level_at(grey, kWhite);
  const double range = white - level_at(grey, 1 - kWhite);
  Detection detection{.view = {.width = grey.cols, .height = grey.rows}, .brightness = white / 255};
  // Any clutter holds a few marks in rows, and a dark picture's noise holds many, but with gaps.
  const SeenGrid& seen = search.largest;
  const double fill =
      board.kind == BoardKind::Charuco ? 1 : seen.marks / std::max(1.0, 1.0 * seen.columns * seen.rows);
  if (!search.hidden && seen.marks >= std::clamp(board.point_count() / 3, kFewestMarks, kEnoughMarks) &&
      fill >= (white < kDarkLevel ? kLeastFillInDark : kLeastFill)) {
    return other_size(detection, seen, board);
  }
  if (white < kDarkLevel) {
    return failed(detection, DetectionFault::TooDark,
                  phrase("too dark to see the board; add light or lengthen the exposure"));
  }
  if (level_at(grey, kDarkPart) > kClippedLevel) {
    return failed(detection, DetectionFault::TooBright,
                  phrase("too bright to see the board; shorten the exposure"));
  }
  const Reduced coarse = reduce(
      grey, std::clamp(std::max(grey.cols, grey.rows) / kBlurSidePx, 1, std::min(grey.cols, grey.rows)));
  if (range > kLeastRange && picture_blur_px(coarse.grey, range) > kBlurredPx) {
    return failed(detection, DetectionFault::Blurred,
                  phrase("no board was found, and the picture is blurred; focus, and hold the board still"));
  }
  return failed(
      detection, DetectionFault::NotFound,
      search.hidden
          ? phrase("most of the board is hidden or in glare; uncover it, or tilt it away from the light")
          : phrase("no {} board was found; show all of it, and check its kind", board.spec()));
}

}  // namespace

Detection detect_board(const ImageView& picture, const Board& board, const DetectOptions& options) {
  constexpr double kTolerableBlurPx = 3.0;      // any lens may give that
  constexpr double kMostBlurInSpacings = 0.12;  // beyond it, neighbouring points run together
  constexpr double kWidthInSigmas = 2.355;      // at half height
  if (picture.width < kLeastSidePx || picture.height < kLeastSidePx) {
    return {.reason = phrase("{}x{} pixels are too few to show a board", picture.width, picture.height)};
  }
  const cv::Mat1f grey = to_grey(picture);
  Search search(grey, board, options);
  if (!search.run()) {
    Detection failure = diagnose(grey, board, search);
    const bool puzzling =
        failure.fault == DetectionFault::WrongSize || failure.fault == DetectionFault::NotFound;
    std::string cause = puzzling && !search.hidden ? hidden_cause(grey, board, options) : std::string();
    return cause.empty() ? failure : failed(std::move(failure), DetectionFault::NotFound, std::move(cause));
  }
  Detection detection = std::move(search.detection);
  if (detection.blur_px > std::max(kTolerableBlurPx, kMostBlurInSpacings * detection.spacing_px)) {
    const std::string reason = phrase("blurred over {:.0f} pixels; focus, and hold the board still",
                                      kWidthInSigmas * detection.blur_px);
    return failed(std::move(detection), DetectionFault::Blurred, reason);
  }
  detection.fault = DetectionFault::None;
  return detection;
}

}  // namespace sheetlight::calibration
