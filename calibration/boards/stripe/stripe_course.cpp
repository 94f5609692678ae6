#include "calibration/boards/stripe/stripe_course.hpp"

#include <opencv2/imgproc.hpp>

#include "core/base/quantile.hpp"

namespace sheetlight::calibration {
namespace {

constexpr double kSteepest = 1.2;
constexpr std::size_t kLeastCrests = 12;

struct Crest {
  double x = 0;
  double y = 0;
  double height = 0;
  double merit = 0;
};

double noise_of(const cv::Mat1f& light) {
  std::vector<double> steps;
  for (int y = 0; y + 4 < light.rows; y += 7) {
    for (int x = 0; x < light.cols; x += 3) steps.push_back(std::abs(light(y + 4, x) - light(y, x)));
  }
  return median(steps);
}

/// The middle of the run around a maximum that stays above `level`, since a clipped stripe has a flat top.
double middle_of_top(const cv::Mat1f& light, int x, int y, float level) {
  int top = y;
  int bottom = y;
  while (top > 0 && light(top - 1, x) > level) --top;
  while (bottom + 1 < light.rows && light(bottom + 1, x) > level) ++bottom;
  return (top + bottom) / 2.0;
}

std::vector<Crest> find_crests(const cv::Mat1f& light, double reach_px,
                               const std::function<double(double, double)>& weight) {
  constexpr int kColumns = 300;               // enough for a parabola; averaging the rest lowers the noise
  constexpr int kLeastGapPx = 12;             // half a usual stripe with its halo
  constexpr int kGapsPerPicture = 40;         // for a wide stripe in a large picture
  constexpr double kLeastInNoise = 4;         // noise seldom peaks higher
  constexpr double kLeastInBrightest = 0.01;  // for a picture without noise
  const int step = std::clamp(light.cols / kColumns, 1, 8);
  const int gap =
      std::max(kLeastGapPx, std::max(light.cols, light.rows) / kGapsPerPicture);  // half the widest stripe
  const int flank = std::max(3, cvRound(reach_px));
  cv::Mat1f narrow;
  cv::resize(light.colRange(0, light.cols / step * step), narrow, {light.cols / step, light.rows}, 0, 0,
             cv::INTER_AREA);
  cv::GaussianBlur(narrow, narrow, {1, 5}, 0, 1);
  cv::Mat1f near;
  cv::Mat1f below;
  cv::Mat1f above;
  cv::dilate(narrow, near, cv::Mat1b(2 * gap + 1, 1, 1));
  cv::dilate(narrow, below, cv::Mat1b(flank, 1, 1), {0, 0});
  cv::dilate(narrow, above, cv::Mat1b(flank, 1, 1), {0, flank - 1});
  const double least_height =
      std::max(kLeastInNoise * noise_of(narrow), kLeastInBrightest * cv::norm(narrow, cv::NORM_INF));
  std::vector<Crest> crests;
  for (int x = 0; x < narrow.cols; ++x) {
    for (int y = 3; y < narrow.rows - 3; ++y) {
      const float level = narrow(y, x);
      if (level < near(y, x)) continue;
      const float height =
          level - std::max(above(std::max(y - gap, 0), x), below(std::min(y + gap, narrow.rows - 1), x));
      if (height <= least_height) continue;
      Crest crest{(x + 0.5) * step - 0.5, middle_of_top(narrow, x, y, level - height / 2), height};
      crest.merit = step * std::sqrt(crest.height) * weight(crest.x, crest.y);
      if (crest.merit > 0) crests.push_back(crest);
      y += gap;
    }
  }
  return crests;
}

std::vector<Crest> along(const std::vector<Crest>& crests, const StripeCourse& course, double tolerance_px) {
  std::vector<Crest> near;
  for (const Crest& crest : crests) {
    if (std::abs(crest.y - course.y_at(crest.x)) < tolerance_px) near.push_back(crest);
  }
  return near;
}

StripeCourse best_line(const std::vector<Crest>& crests, double tolerance_px) {
  constexpr int kTrials = 1000;       // finds a line that has a tenth of the crests
  constexpr double kLeastRunPx = 10;  // nearer crests give no slope
  cv::RNG random;
  StripeCourse best;
  const auto count = static_cast<int>(crests.size());
  for (int trial = 0; trial < kTrials; ++trial) {
    const Crest& a = crests[random.uniform(0, count)];
    const Crest& b = crests[random.uniform(0, count)];
    if (std::abs(b.x - a.x) < kLeastRunPx || std::abs(b.y - a.y) > kSteepest * std::abs(b.x - a.x)) continue;
    const double slope = (b.y - a.y) / (b.x - a.x);
    StripeCourse line{.terms = {a.y - slope * a.x, slope, 0}};
    for (const Crest& crest : crests) {
      if (std::abs(crest.y - line.y_at(crest.x)) < tolerance_px) line.merit += crest.merit;
    }
    if (line.merit > best.merit) best = line;
  }
  return best;
}

StripeCourse parabola_through(const std::vector<Crest>& crests, double width) {
  constexpr double kBendDamping = 1e-5;  // too little to matter across a whole board
  StripeCourse course{.first_x = crests.front().x, .last_x = crests.back().x};
  cv::Matx33d normal;
  cv::Vec3d sums;
  std::vector<double> heights;
  for (const Crest& crest : crests) {
    const cv::Vec3d terms(1, crest.x / width, crest.x * crest.x / (width * width));
    normal += crest.merit * terms * terms.t();
    sums += crest.merit * crest.y * terms;
    course.merit += crest.merit;
    heights.push_back(crest.height);
  }
  // A short piece says little about the bend.
  normal(2, 2) += kBendDamping * course.merit;
  const cv::Vec3d terms = normal.solve(sums, cv::DECOMP_LU);
  course.terms = {terms[0], terms[1] / width, terms[2] / (width * width)};
  course.height = median(heights);
  return course;
}

}  // namespace

StripeCourse find_course(const cv::Mat1f& light, double reach_px,
                         const std::function<double(double, double)>& weight) {
  constexpr double kLeastTolerancePx = 2.5;        // a rough crest is off by a pixel or two
  constexpr double kTolerancesPerPicture = 600.0;  // for the bend that a lens gives a long stripe
  const std::vector<Crest> crests = find_crests(light, reach_px, weight);
  if (crests.size() < kLeastCrests) return {};
  const double tolerance_px = std::max(kLeastTolerancePx, light.cols / kTolerancesPerPicture);
  StripeCourse course = best_line(crests, tolerance_px);
  for (int round = 0; round < 5 && course.merit > 0; ++round) {
    const std::vector<Crest> near = along(crests, course, tolerance_px);
    if (near.size() < kLeastCrests) return {};
    course = parabola_through(near, light.cols);
  }
  return course;
}

}  // namespace sheetlight::calibration
