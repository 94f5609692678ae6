#include "calibration/solve/bundle/sheet_shape.hpp"

#include <Eigen/Cholesky>

#include "calibration/solve/bundle/model_choice.hpp"
#include "core/base/quantile.hpp"
#include "core/geometry/evidence.hpp"

namespace sheetlight::calibration {
namespace {

/// normal / distance, then bow / distance.
using SheetTerms = Eigen::Matrix<double, kCurvedSheetUnknowns, 1>;

/// A stripe is cut into so many pieces, whose medians are fitted, so that neither strays nor long stripes
/// rule.
constexpr std::size_t kPieces = 8;

struct SheetPoint {
  SheetTerms powers;     ///< x y 1 xx xy yy of its ray.
  double inverse_depth;  ///< On the board.

  [[nodiscard]] double off_sheet_mm(const SheetTerms& sheet) const {
    return (sheet.dot(powers) / inverse_depth - 1) / sheet.head<3>().norm();
  }
  [[nodiscard]] double along_ray_mm(const SheetTerms& sheet) const {
    return (1 / sheet.dot(powers) - 1 / inverse_depth) * powers.head<3>().norm();
  }
};

struct StripeOnBoard {
  std::vector<SheetPoint> points;
  std::vector<SheetPoint> pieces;
};

std::vector<StripeOnBoard> stripes_on_boards(const Bundle& bundle, int laser, const Camera& camera,
                                             const SheetTerms& plane) {
  std::vector<StripeOnBoard> stripes;
  for (Sight sight : bundle.sights) {
    const auto line = std::ranges::find(sight.stripes, laser, &StripeLine::laser);
    if (line == sight.stripes.end() || !locate(sight, camera)) continue;
    const Eigen::Vector2d along = line->ends_px[1] - line->ends_px[0];
    std::ranges::sort(line->pixels, {}, [&](const Eigen::Vector2d& pixel) { return along.dot(pixel); });

    StripeOnBoard stripe;
    for (const Eigen::Vector2d& pixel : line->pixels) {
      const auto ray = camera.unproject(pixel);
      if (!ray) continue;
      SheetPoint& point = stripe.points.emplace_back(SheetPoint{{}, sight.inverse_depth(*ray)});
      point.powers << *ray, ray->x() * ray->x(), ray->x() * ray->y(), ray->y() * ray->y();
    }
    const std::size_t count = stripe.points.size();
    if (count < kPieces) continue;
    for (std::size_t piece = 0; piece < kPieces; ++piece) {
      SheetTerms mean = SheetTerms::Zero();
      std::vector<double> misses;
      for (std::size_t i = piece * count / kPieces; i < (piece + 1) * count / kPieces; ++i) {
        mean += stripe.points[i].powers;
        misses.push_back(stripe.points[i].inverse_depth - plane.dot(stripe.points[i].powers));
      }
      mean /= static_cast<double>(misses.size());
      stripe.pieces.push_back({mean, plane.dot(mean) + median(misses)});
    }
    stripes.push_back(std::move(stripe));
  }
  return stripes;
}

/// The sheet among the combinations of `basis`'s columns that lies nearest the stripes, but for one of them.
SheetTerms fit_terms(const std::vector<StripeOnBoard>& stripes, const Eigen::MatrixXd& basis,
                     std::size_t left_out = SIZE_MAX) {
  Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(basis.cols(), basis.cols());
  Eigen::VectorXd sum = Eigen::VectorXd::Zero(basis.cols());
  for (std::size_t i = 0; i < stripes.size(); ++i) {
    if (i == left_out) continue;
    for (const SheetPoint& piece : stripes[i].pieces) {
      const Eigen::VectorXd row = basis.transpose() * piece.powers / piece.inverse_depth;
      normal += row * row.transpose();
      sum += row;
    }
  }
  return basis * normal.ldlt().solve(sum);
}

struct SheetCandidate {
  Eigen::MatrixXd basis;
  SheetTerms terms;
  std::vector<SheetTerms> without;  ///< Each stripe in turn.
  Eigen::ArrayXd held_out_mm;       ///< Each stripe's pieces' RMS distance from that.

  SheetCandidate(const std::vector<StripeOnBoard>& stripes, Eigen::MatrixXd columns)
      : basis(std::move(columns)),
        terms(fit_terms(stripes, basis)),
        held_out_mm(Eigen::ArrayXd::Zero(std::ssize(stripes))) {
    for (int i = 0; i < std::ssize(stripes); ++i) {
      without.push_back(fit_terms(stripes, basis, i));
      for (const SheetPoint& piece : stripes[i].pieces)
        held_out_mm[i] += std::pow(piece.off_sheet_mm(without.back()), 2) / kPieces;
    }
    held_out_mm = held_out_mm.sqrt();
  }

  /// By a share that matters, and steadily enough from view to view not to be chance.
  [[nodiscard]] bool beats(const SheetCandidate& other) const {
    constexpr double kLeastGain = 0.1;
    return is_clear_gain(other.held_out_mm - held_out_mm, kLeastGain * other.held_out_mm.mean());
  }
};

template <class Miss>
double trimmed_rms(const std::vector<StripeOnBoard>& stripes, const Miss& miss_mm) {
  std::vector<double> misses;
  for (std::size_t i = 0; i < stripes.size(); ++i) {
    for (const SheetPoint& point : stripes[i].points) misses.push_back(std::abs(miss_mm(i, point)));
  }
  const double limit = 3 * kSigmaPerMedian * median(misses);
  std::erase_if(misses, [&](double miss) { return miss > limit; });
  return Eigen::VectorXd::Map(misses.data(), std::ssize(misses)).norm() / std::sqrt(misses.size());
}

/// How crooked the stripes still are, along the rays. A board's pose cannot bend a stripe, and noise does not
/// carry from one piece to the next, so this is the covariance of neighbouring pieces about each stripe's
/// line.
double crookedness_mm(const std::vector<StripeOnBoard>& stripes, const SheetTerms& sheet) {
  const Eigen::ArrayXd along = Eigen::ArrayXd::LinSpaced(kPieces, -1, 1);
  Eigen::ArrayXd products_mm2(stripes.size());
  for (int i = 0; i < std::ssize(stripes); ++i) {
    Eigen::ArrayXd misses_mm(kPieces);
    std::ranges::transform(stripes[i].pieces, misses_mm.begin(),
                           [&](const SheetPoint& piece) { return piece.along_ray_mm(sheet); });
    misses_mm -= misses_mm.mean() + along * (misses_mm * along).sum() / along.square().sum();
    products_mm2[i] = (misses_mm.head(kPieces - 1) * misses_mm.tail(kPieces - 1)).mean();
  }
  // Chance alone makes it positive every other time, most of all in one far stripe.
  return is_clear_gain(products_mm2, 0) ? std::sqrt(products_mm2.mean()) : 0;
}

void measure_errors(const Bundle& bundle, int laser, const SheetCandidate& chosen, const SheetTerms& plane,
                    SheetShape& shape) {
  const auto count = static_cast<double>(chosen.without.size());
  shape.covariance = Eigen::MatrixXd::Zero(kCurvedSheetUnknowns, kCurvedSheetUnknowns);
  for (const SheetTerms& terms : chosen.without)
    shape.covariance += (terms - chosen.terms) * (terms - chosen.terms).transpose() * (count - 1) / count;
  shape.camera_sensitivity.resize(kCurvedSheetUnknowns, lens_unknowns(bundle.camera.lens));
  for (int i = 0; i < shape.camera_sensitivity.cols(); ++i) {
    LensTerms lens = terms_of(bundle.camera);
    lens[i] += kLensNudges[i];
    const SheetTerms moved =
        fit_terms(stripes_on_boards(bundle, laser, with_terms(bundle.camera, lens), plane), chosen.basis);
    shape.camera_sensitivity.col(i) = (moved - chosen.terms) / kLensNudges[i];
  }
}

}  // namespace

SheetShape shape_sheet(const Bundle& bundle, int laser, SheetModel model) {
  SheetTerms plane = SheetTerms::Zero();
  plane.head<3>() = bundle.sheets[laser].plane;
  const std::vector<StripeOnBoard> stripes = stripes_on_boards(bundle, laser, bundle.camera, plane);
  if (stripes.empty()) return {};
  const Eigen::MatrixXd all = Eigen::MatrixXd::Identity(kCurvedSheetUnknowns, kCurvedSheetUnknowns);
  Eigen::MatrixXd along_stripe = all.leftCols(4);
  const Eigen::Vector2d along = Eigen::Vector2d(-plane.y(), plane.x()).normalized();
  along_stripe.col(3).tail(3) << along.x() * along.x(), 2 * along.x() * along.y(), along.y() * along.y();
  const SheetCandidate flat(stripes, all.leftCols(3));
  const SheetCandidate bowed(stripes, along_stripe);
  const SheetCandidate warped(stripes, all);
  const bool can_judge = stripes.size() >= kFewestViewsToChoose;
  const SheetCandidate& best = can_judge && warped.beats(bowed) && warped.beats(flat) ? warped : bowed;
  const bool is_curved = can_judge && best.beats(flat);

  SheetShape shape;
  SheetTerms terms = plane;
  if (model == SheetModel::Auto ? is_curved : model == SheetModel::Curved && stripes.size() > 2) {
    terms = best.terms;
    const double distance_mm = 1 / terms.head<3>().norm();
    shape.curved = {terms.head<3>() * distance_mm,
                    distance_mm,
                    {terms[3] * distance_mm, terms[4] * distance_mm, terms[5] * distance_mm}};
    shape.held_out_mm = trimmed_rms(
        stripes, [&](std::size_t i, const SheetPoint& point) { return point.off_sheet_mm(best.without[i]); });
    measure_errors(bundle, laser, best, plane, shape);
  }
  shape.rms_mm =
      trimmed_rms(stripes, [&](std::size_t, const SheetPoint& point) { return point.off_sheet_mm(terms); });
  shape.depth_rms_mm =
      trimmed_rms(stripes, [&](std::size_t, const SheetPoint& point) { return point.along_ray_mm(terms); });

  std::vector<double> rises_mm;
  double ignored_mm2 = 0;
  for (const StripeOnBoard& stripe : stripes) {
    for (const SheetPoint& piece : stripe.pieces)
      ignored_mm2 += std::pow(piece.along_ray_mm(best.terms) - piece.along_ray_mm(terms), 2);
    for (const SheetPoint& point : stripe.points)
      rises_mm.push_back(point.off_sheet_mm(best.terms) - point.off_sheet_mm(flat.terms));
  }
  constexpr double kStrayShare = 0.01;  // a few points lie far beyond the stripe's ends
  shape.bow_mm = quantile(rises_mm, 1 - kStrayShare) - quantile(rises_mm, kStrayShare);
  const double ignored_mm =
      is_curved ? std::sqrt(ignored_mm2 / static_cast<double>(kPieces * stripes.size())) : 0;
  shape.unexplained_mm = std::max(ignored_mm, crookedness_mm(stripes, terms));
  return shape;
}

}  // namespace sheetlight::calibration
