#include "calibration/boards/stripe/print_map.hpp"

#include <Eigen/LU>

#include "calibration/boards/grey.hpp"

namespace sheetlight::calibration {

PrintMap::PrintMap(const Board& board, const Detection& detection, BoardMap map, const cv::Mat1f& grey)
    : board_(board), map_(std::move(map)), dot_radius_mm_(detection.dot_radius_mm) {
  if (board.kind != BoardKind::Charuco) return;
  // OpenCV has had both layouts, so the picture must tell which squares are white.
  const double inset_mm = (board.pitch_x_mm - board.marker_mm) / 4;
  double even_less_odd = 0;
  for (const int id : detection.view.ids) {
    const LocalMap local = map_.around(board.point_mm(id));
    const int sign = (id % board.point_columns() + id / board.point_columns()) % 2 == 0 ? 1 : -1;
    for (const int x : {-1, 1}) {
      for (const int y : {-1, 1}) {
        const Eigen::Vector2d pixel =
            local.pixel + local.linear * Eigen::Vector2d(x * inset_mm, y * inset_mm);
        if (!can_sample(grey, pixel.x(), pixel.y())) continue;
        even_less_odd +=
            sign * x * y * std::min(sample(grey, pixel.x(), pixel.y()).value, 255 * detection.brightness);
      }
    }
  }
  marker_parity_ = even_less_odd > 0 ? 0 : 1;
}

std::optional<int> PrintMap::patch_at(const Eigen::Vector2d& point_mm) const {
  constexpr int kPaper = -1;
  const double x = point_mm.x() / board_.pitch_x_mm;
  const double y = point_mm.y() / board_.pitch_y_mm;
  const Eigen::Vector2d extent_mm = board_.extent_mm();
  if (!(x > -1 && y > -1 && point_mm.x() < extent_mm.x() + board_.pitch_x_mm &&
        point_mm.y() < extent_mm.y() + board_.pitch_y_mm)) {
    return kPaper;
  }
  if (board_.has_dots()) {
    for (const int near : {cvFloor(y), cvCeil(y)}) {
      const int row = std::clamp(near, 0, board_.rows - 1);
      const int column = cvRound(board_.kind == BoardKind::Circles ? x : (x - row % 2) / 2);
      const int id = row * board_.columns + std::clamp(column, 0, board_.columns - 1);
      if ((point_mm - board_.point_mm(id)).norm() < dot_radius_mm_) return id;
    }
    return kPaper;
  }
  const int column = cvFloor(x) + 1;
  const int row = cvFloor(y) + 1;
  const double from_middle = std::max(std::abs(x - column + 0.5), std::abs(y - row + 0.5));
  const bool in_marker =
      (column + row) % 2 == marker_parity_ && 2 * from_middle * board_.pitch_x_mm < board_.marker_mm;
  return in_marker ? std::nullopt : std::optional(row * (board_.columns + 1) + column);
}

bool PrintMap::is_plain(const Eigen::Vector2d& pixel, const Eigen::Vector2d& reach_px) const {
  constexpr double kBesidePx = 1.5;
  const Eigen::Vector2d rough_mm = map_.to_board(pixel);
  const LocalMap local = map_.around(rough_mm);
  const Eigen::Matrix2d mm_from_px = local.linear.inverse();
  const Eigen::Vector2d middle_mm = rough_mm + mm_from_px * (pixel - local.pixel);
  const Eigen::Vector2d reach_mm = mm_from_px * reach_px;
  const Eigen::Vector2d beside_mm =
      mm_from_px * Eigen::Vector2d(-reach_px.y(), reach_px.x()) * (kBesidePx / reach_px.norm());
  const std::optional<int> patch = patch_at(middle_mm);
  for (int i = -4; i <= 4; ++i) {
    const Eigen::Vector2d point_mm = middle_mm + reach_mm * (i / 4.0);
    if (patch_at(point_mm + beside_mm) != patch || patch_at(point_mm - beside_mm) != patch) return false;
  }
  return patch.has_value();
}

}  // namespace sheetlight::calibration
