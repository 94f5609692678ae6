#include "calibration/boards/board_map.hpp"

#include <opencv2/calib3d.hpp>

#include "core/base/quantile.hpp"

namespace sheetlight::calibration {
namespace {

bool spans_an_area(const std::vector<Eigen::Vector2d>& points) {
  constexpr double kLeastAspect2 = 1e-4;  // a width of a hundredth of the length is a line
  Eigen::Vector2d mean = Eigen::Vector2d::Zero();
  for (const Eigen::Vector2d& point : points) mean += point / static_cast<double>(points.size());
  Eigen::Matrix2d spread = Eigen::Matrix2d::Zero();
  for (const Eigen::Vector2d& point : points) spread += (point - mean) * (point - mean).transpose();
  return spread(0, 0) * spread(1, 1) - spread(0, 1) * spread(1, 0) >
         kLeastAspect2 * spread.trace() * spread.trace();
}

}  // namespace

std::optional<BoardMap> BoardMap::fit(const Board& board, const BoardView& view) {
  constexpr std::size_t kFewestPoints = 6;  // two more than a homography needs
  BoardMap map;
  map.pitch_mm_ = std::max(board.pitch_x_mm, board.pitch_y_mm);
  std::vector<cv::Point2d> from;
  std::vector<cv::Point2d> to;
  for (std::size_t i = 0; i < view.ids.size(); ++i) {
    const Eigen::Vector2d& point = map.points_mm_.emplace_back(board.point_mm(view.ids[i]));
    from.emplace_back(point.x(), point.y());
    to.emplace_back(view.pixels[i].x(), view.pixels[i].y());
  }
  if (from.size() < kFewestPoints || !spans_an_area(map.points_mm_) || !spans_an_area(view.pixels))
    return std::nullopt;
  const cv::Mat found = cv::findHomography(from, to);
  if (found.empty()) return std::nullopt;
  cv::Matx33d homography = found;
  homography *= 1 / (homography * cv::Vec3d(from[0].x, from[0].y, 1))[2];
  using Rows = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;
  map.pixel_from_board_ = Rows(homography.val);
  map.board_from_pixel_ = Rows(homography.inv().val);
  if (!map.pixel_from_board_.allFinite()) return std::nullopt;
  for (std::size_t i = 0; i < from.size(); ++i) {
    map.lens_shifts_px_.emplace_back(view.pixels[i] - map.to_pixel(map.points_mm_[i]));
  }
  return map;
}

Eigen::Vector2d BoardMap::to_pixel(const Eigen::Vector2d& point_mm) const {
  const Eigen::Vector3d pixel = pixel_from_board_ * Eigen::Vector3d(point_mm.x(), point_mm.y(), 1);
  return pixel.head<2>() / std::max(pixel.z(), 1e-3);
}

Eigen::Vector2d BoardMap::to_board(const Eigen::Vector2d& pixel) const {
  const Eigen::Vector3d point = board_from_pixel_ * Eigen::Vector3d(pixel.x(), pixel.y(), 1);
  return point.head<2>() / std::max(point.z(), 1e-6);
}

LocalMap BoardMap::around(const Eigen::Vector2d& point_mm) const {
  constexpr double kNeighbours = 25;
  std::vector<double> distances;
  for (const Eigen::Vector2d& point : points_mm_) distances.push_back((point - point_mm).squaredNorm());
  const double reach2 =
      quantile(distances, std::min(1.0, kNeighbours / static_cast<double>(distances.size())));
  // The small ridge keeps the fit tame where the neighbours fill only two rows.
  cv::Matx66d normal = cv::Matx66d::diag({1e-6, 1e-3, 1e-3, 1e-2, 1e-2, 1e-2});
  cv::Matx<double, 6, 2> sums;
  for (std::size_t i = 0; i < points_mm_.size(); ++i) {
    if (distances[i] > reach2 * 1.001) continue;
    const Eigen::Vector2d d = (points_mm_[i] - point_mm) / pitch_mm_;
    const cv::Matx61d terms(1, d.x(), d.y(), d.x() * d.x(), d.x() * d.y(), d.y() * d.y());
    normal += terms * terms.t();
    sums += terms * cv::Matx12d(lens_shifts_px_[i].x(), lens_shifts_px_[i].y());
  }
  const cv::Matx<double, 6, 2> lens = normal.solve(sums, cv::DECOMP_CHOLESKY);
  const auto term = [&](int i) { return Eigen::Vector2d(lens(i, 0), lens(i, 1)); };

  const Eigen::Vector2d centre = to_pixel(point_mm);
  const Eigen::Matrix3d& h = pixel_from_board_;
  const double depth = h(2, 0) * point_mm.x() + h(2, 1) * point_mm.y() + h(2, 2);
  const Eigen::Vector2d recession(h(2, 0) / depth, h(2, 1) / depth);
  const Eigen::Vector2d along_x = h.block<2, 1>(0, 0) / depth - centre * recession.x();
  const Eigen::Vector2d along_y = h.block<2, 1>(0, 1) / depth - centre * recession.y();
  const double pitch2 = pitch_mm_ * pitch_mm_;
  LocalMap map{.pixel = centre + term(0)};
  map.linear.col(0) = along_x + term(1) / pitch_mm_;
  map.linear.col(1) = along_y + term(2) / pitch_mm_;
  map.quadratic.col(0) = term(3) / pitch2 - along_x * recession.x();
  map.quadratic.col(1) = term(4) / pitch2 - along_x * recession.y() - along_y * recession.x();
  map.quadratic.col(2) = term(5) / pitch2 - along_y * recession.y();
  return map;
}

}  // namespace sheetlight::calibration
