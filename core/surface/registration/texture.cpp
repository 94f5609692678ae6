#include "core/surface/registration/texture.hpp"

#include <algorithm>

#include "core/base/quantile.hpp"
#include "core/vision/vision.hpp"

namespace sheetlight::registration {
namespace {

constexpr int kBorderPx = 20;
constexpr int kMostPixelsAcross = 1000;
constexpr std::size_t kLeastMatches = 12;

/// The directions that most normals are near, until little of the surface is left unseen.
Vectors main_directions(const Surfels& surfels) {
  constexpr std::size_t kMostMaps = 6;
  constexpr float kCone = 0.8F;
  constexpr std::size_t kSample = 500;           // enough for a few directions
  constexpr std::size_t kNormalsPerUnseen = 12;  // a twelfth of the surface is not worth a map
  Vectors left;
  for (const std::uint32_t i : spread_indices(surfels.size(), kSample)) left.push_back(surfels.normals[i]);
  const std::size_t few = left.size() / kNormalsPerUnseen;
  Vectors directions;
  while (left.size() > few && directions.size() < kMostMaps) {
    Eigen::Vector3f best = Eigen::Vector3f::Zero();
    for (const Eigen::Vector3f& axis : left) {
      Eigen::Vector3f sum = Eigen::Vector3f::Zero();
      for (const Eigen::Vector3f& normal : left)
        sum += normal.dot(axis) > kCone ? normal : Eigen::Vector3f::Zero();
      if (sum.norm() > best.norm()) best = sum;
    }
    directions.push_back(best.normalized());
    std::erase_if(left, [&](const Eigen::Vector3f& normal) { return normal.dot(directions.back()) > kCone; });
  }
  return directions;
}

/// A surface as seen along a direction: for each pixel, the weighted sums of 1, brightness and depth.
class IntensityMap {
 public:
  IntensityMap(const Surfels& surfels, const Vectors& outwards, const Eigen::Vector3f& direction,
               float pixel_mm)
      : origin_(surfels.centre_mm) {
    constexpr float kLeastFacing = 0.45F;  // beyond 63 degrees the texture is too squashed
    const Eigen::Vector3f right = direction.unitOrthogonal();
    pixels_from_mm_.row(0) = right / pixel_mm;
    pixels_from_mm_.row(1) = direction.cross(right) / pixel_mm;
    pixels_from_mm_.row(2) = direction / pixel_mm;
    std::vector<std::pair<Eigen::Vector3f, float>> seen;
    Eigen::AlignedBox2f box(Eigen::Vector2f::Zero());
    for (std::size_t i = 0; i < surfels.size(); ++i) {
      const Eigen::Vector3f place = pixels_from_mm_ * (surfels.points_mm[i] - origin_);
      if (outwards[i].dot(direction) < kLeastFacing ||
          place.head<2>().cwiseAbs().maxCoeff() > kMostPixelsAcross)
        continue;
      seen.emplace_back(place, surfels.brightness[i]);
      box.extend(place.head<2>());
    }
    corner_ = box.min().array() - kBorderPx;
    width_ = static_cast<int>(box.sizes().x()) + 2 * kBorderPx;
    height_ = static_cast<int>(box.sizes().y()) + 2 * kBorderPx;
    sums_.assign(static_cast<std::size_t>(width_) * height_, Eigen::Vector3f::Zero());
    // From the front, so that what lies behind a pixel's surface can be left out.
    std::ranges::sort(seen, [](const auto& a, const auto& b) { return a.first.z() > b.first.z(); });
    for (const auto& [place, brightness] : seen) splat(place, brightness);
  }

  [[nodiscard]] Image picture(float dark, float bright) const {
    Image image(width_, height_, PixelFormat::Mono8);
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      const float level = sums_[i][0] > 0 ? (sums_[i][1] / sums_[i][0] - dark) / (bright - dark) : 0.5F;
      image.data()[i] = static_cast<std::uint8_t>(255 * std::clamp(level, 0.F, 1.F));
    }
    return image;
  }

  /// Nothing near a hole or the outline, whose corners come from the scan and not from the part.
  [[nodiscard]] std::optional<Eigen::Vector3f> lift(const Keypoint& keypoint) const {
    constexpr int kClearPx = 4;  // the radius in which a corner is found
    const auto at = [&](int dx, int dy) -> const Eigen::Vector3f& {
      return sums_[(std::lround(keypoint.y_px) + dy) * width_ + std::lround(keypoint.x_px) + dx];
    };
    for (int i = 0; i < 9; ++i) {
      if (at(kClearPx * (i % 3 - 1), kClearPx * (i / 3 - 1))[0] == 0) return std::nullopt;
    }
    const Eigen::Vector3f place(keypoint.x_px + corner_.x(), keypoint.y_px + corner_.y(),
                                at(0, 0)[2] / at(0, 0)[0]);
    return origin_ + pixels_from_mm_.transpose() * place / pixels_from_mm_.row(0).squaredNorm();
  }

 private:
  void splat(const Eigen::Vector3f& place, float brightness) {
    constexpr float kHiddenPx = 10;  // so far behind, it is another surface
    const Eigen::Vector2f centre = place.head<2>() - corner_;
    for (int i = 0; i < 16; ++i) {
      const int x = static_cast<int>(centre.x()) + i % 4 - 1;
      const int y = static_cast<int>(centre.y()) + i / 4 - 1;
      const float squared = (Eigen::Vector2i(x, y).cast<float>() - centre).squaredNorm();
      Eigen::Vector3f& sum = sums_[static_cast<std::size_t>(y) * width_ + x];
      if (squared >= 4 || sum[2] - place.z() * sum[0] > kHiddenPx * sum[0]) continue;
      const float fade = 1 - squared / 4;
      sum += fade * fade * fade * Eigen::Vector3f(1, brightness, place.z());
    }
  }

  Eigen::Vector3f origin_;
  Eigen::Matrix3f pixels_from_mm_;
  Eigen::Vector2f corner_;
  int width_ = 0;
  int height_ = 0;
  Vectors sums_;
};

struct MapFeatures {
  Vectors places_mm;
  std::vector<Descriptor> descriptors;
};

std::vector<MapFeatures> features_of(const TexturedSurfels& surfels, bool both_sides, float pixel_mm,
                                     Vision& vision, const Progress& progress) {
  Vectors outwards;
  for (const Eigen::Vector3f& point : surfels.fine.points_mm) {
    outwards.push_back(surfels.coarse.normals[surfels.coarse.index.nearest(point)->index]);
  }
  const float dark = quantile(surfels.fine.brightness, 0.01);
  const float bright = quantile(surfels.fine.brightness, 0.99);
  std::vector<MapFeatures> maps;
  for (const Eigen::Vector3f& direction : bright > dark ? main_directions(surfels.coarse) : Vectors()) {
    progress.throw_if_cancelled();
    const IntensityMap map(surfels.fine, outwards, direction, pixel_mm);
    Image picture = map.picture(dark, bright);
    for (const bool mirrored : {false, true}) {
      if (mirrored && !both_sides) break;
      for (int y = 0; mirrored && y < picture.height(); ++y)
        std::reverse(picture.row(y), picture.row(y) + picture.width());
      Features features =
          vision.find_features(picture.view(), {.max_features = 1200, .levels = 3, .min_contrast = 12});
      MapFeatures& lifted = maps.emplace_back();
      for (std::size_t i = 0; i < features.keypoints.size(); ++i) {
        Keypoint& keypoint = features.keypoints[i];
        if (mirrored) keypoint.x_px = static_cast<float>(picture.width() - 1) - keypoint.x_px;
        const auto place_mm = map.lift(keypoint);
        if (!place_mm) continue;
        lifted.places_mm.push_back(*place_mm);
        lifted.descriptors.push_back(features.descriptors[i]);
      }
    }
  }
  return maps;
}

struct Link {
  Eigen::Vector3d moving;
  Eigen::Vector3d fixed;
};
using Links = std::vector<Link>;

/// Least squares, by Horn's quaternion method.
Eigen::Isometry3d fit_pose(const Links& links) {
  Link mean{Eigen::Vector3d::Zero(), Eigen::Vector3d::Zero()};
  for (const Link& link : links) {
    mean.moving += link.moving / static_cast<double>(links.size());
    mean.fixed += link.fixed / static_cast<double>(links.size());
  }
  Eigen::Matrix3d moments = Eigen::Matrix3d::Zero();
  for (const Link& link : links)
    moments += (link.moving - mean.moving) * (link.fixed - mean.fixed).transpose();
  const Eigen::Matrix3d skew = moments - moments.transpose();
  Eigen::Matrix4d form;
  form.topLeftCorner<3, 3>() = moments + moments.transpose() - moments.trace() * Eigen::Matrix3d::Identity();
  form.col(3) = Eigen::Vector4d(skew(1, 2), skew(2, 0), skew(0, 1), moments.trace());
  form.row(3) = Eigen::RowVector4d(form.col(3));
  Eigen::Isometry3d pose(Eigen::Quaterniond(Eigen::Vector4d(fitting::eigen_system_of(form).vectors.col(3))));
  pose.translation() = mean.fixed - pose.linear() * mean.moving;
  return pose;
}

Links links_that_fit(Links links, const Eigen::Isometry3d& pose, double tolerance_mm, bool fit = true) {
  std::erase_if(links, [&](const Link& link) {
    return ((pose * link.moving - link.fixed).norm() <= tolerance_mm) != fit;
  });
  return links;
}

/// The largest set that one rigid motion explains, by RANSAC.
Links largest_consensus(const Links& links, double tolerance_mm) {
  constexpr double kShortestInTolerances = 5;  // a shorter side gives no direction
  constexpr int kMostTrials = 50'000;          // finds a group of a twentieth of the links
  constexpr int kMostFits = 150;               // few congruent triples are wrong
  const auto congruent = [&](const Link& a, const Link& b) {
    const double length_mm = (a.moving - b.moving).norm();
    return length_mm > kShortestInTolerances * tolerance_mm &&
           std::abs(length_mm - (a.fixed - b.fixed).norm()) < tolerance_mm;
  };
  fitting::Random random;
  Links best;
  int fits = 0;
  for (int trial = 0; trial < kMostTrials && fits < kMostFits && links.size() >= kLeastMatches; ++trial) {
    const Link& a = links[random.below(links.size())];
    const Link& b = links[random.below(links.size())];
    const Link& c = links[random.below(links.size())];
    if (!congruent(a, b) || !congruent(a, c) || !congruent(b, c)) continue;
    ++fits;
    Links fitting = links_that_fit(links, fit_pose({a, b, c}), tolerance_mm);
    if (fitting.size() > best.size()) best = std::move(fitting);
  }
  return best;
}

}  // namespace

std::vector<Eigen::Isometry3d> propose_by_texture(const TexturedSurfels& moving, const TexturedSurfels& fixed,
                                                  Vision& vision, const Progress& progress) {
  constexpr double kTolerancePx = 2.5;         // corners are placed to a pixel or two
  constexpr int kGroupsPerPair = 3;            // two would show an ambiguity, if both are right
  constexpr double kSamePoseInTolerances = 3;  // nearer links only repeat the last group
  constexpr std::size_t kMostPoses = 12;       // each costs a run of ICP
  if (moving.fine.brightness.empty() || fixed.fine.brightness.empty()) return {};
  const float pixel_mm =
      std::max({moving.fine.spacing_mm, fixed.fine.spacing_mm,
                2 * std::max(moving.fine.radius_mm, fixed.fine.radius_mm) / kMostPixelsAcross});
  const double tolerance_mm = kTolerancePx * pixel_mm;
  // A flat surface without a camera may have been mapped from behind.
  const bool both_sides = !moving.coarse.sides_known || !fixed.coarse.sides_known;
  const std::vector<MapFeatures> moving_maps = features_of(moving, both_sides, pixel_mm, vision, progress);
  const std::vector<MapFeatures> fixed_maps = features_of(fixed, false, pixel_mm, vision, progress);

  Links all;
  std::vector<Links> groups;
  for (const MapFeatures& from : moving_maps) {
    for (const MapFeatures& to : fixed_maps) {
      progress.throw_if_cancelled();
      Links links;
      for (const Match& match : vision.match(from.descriptors, to.descriptors)) {
        links.push_back(
            {from.places_mm[match.first].cast<double>(), to.places_mm[match.second].cast<double>()});
      }
      all.insert(all.end(), links.begin(), links.end());
      // A pattern that repeats fits in several ways, and the caller has to hear of that.
      for (int rank = 0; rank < kGroupsPerPair; ++rank) {
        Links group = largest_consensus(links, tolerance_mm);
        if (group.size() < kLeastMatches) break;
        links =
            links_that_fit(std::move(links), fit_pose(group), kSamePoseInTolerances * tolerance_mm, false);
        groups.push_back(std::move(group));
      }
    }
  }
  std::ranges::stable_sort(groups, std::greater(), &Links::size);
  groups.resize(std::min<std::size_t>(groups.size(), kMostPoses));
  std::vector<Eigen::Isometry3d> poses;
  for (Links& group : groups) {
    for (const double share : {1.0, 1.0, 0.7, 0.5}) {
      Links fitting = links_that_fit(all, fit_pose(group), share * tolerance_mm);
      if (fitting.size() >= kLeastMatches) group = std::move(fitting);
    }
    poses.push_back(fit_pose(group));
  }
  return poses;
}

}  // namespace sheetlight::registration
