#include "core/profile_tools/shapes/outline.hpp"

#include "core/base/quantile.hpp"

namespace sheetlight::profile_shapes {
namespace {

/// Enough values, from places spread over a profile, for a quantile to a tenth.
class SpreadSample {
 public:
  template <class ValueAt>
  SpreadSample(Index first, Index end, const ValueAt& value_at)
      : count_(std::clamp<Index>(end - first, 0, kMost)) {
    for (Index i = 0; i < count_; ++i)
      values_[static_cast<std::size_t>(i)] = value_at(first + i * (end - first) / count_);
  }

  double quantile(double share) {
    if (count_ == 0) return 0;
    double* place = values_.data() + static_cast<Index>(share * static_cast<double>(count_));
    std::nth_element(values_.data(), place, values_.data() + count_);
    return *place;
  }
  [[nodiscard]] std::span<const double> values() const {
    return {values_.data(), static_cast<std::size_t>(count_)};
  }

 private:
  static constexpr Index kMost = 128;
  std::array<double, kMost> values_{};
  Index count_;
};

double middle_of_five(double a, double b, double c, double d, double e) {
  return middle_of_three(e, std::max(std::min(a, b), std::min(c, d)),
                         std::min(std::max(a, b), std::max(c, d)));
}

}  // namespace

Outline::Outline(std::size_t most_points) { make_room(most_points); }

void Outline::make_room(std::size_t count) {
  points_.reserve(count);
  spare_.reserve(count);
  scratch_.reserve(count);
  sums_.reserve(count + 1);
  faces_.reserve(count / (kFewestFacePoints - 1) + 1);
  ends_.reserve(count);
}

void Outline::trace(std::span<const ProfilePoint> points, const std::optional<ProfileRange>& range_mm,
                    std::span<const float> reaches_mm) {
  make_room(points.size());
  points_.clear();
  has_faces_ = false;
  strays_ = 0;
  const auto [from, to] = range_mm.value_or(ProfileRange{-1e15, 1e15});
  for (std::size_t i = 0; i < points.size(); ++i) {
    const ProfilePoint& point = points[i];
    if (point.x_mm >= from && point.x_mm <= to && std::abs(point.z_mm) < 1e15)
      points_.push_back(
          {{point.x_mm, point.z_mm}, point.intensity, reaches_mm.empty() ? NAN : reaches_mm[i]});
  }
  if (points_.empty()) return;
  origin_ = (*this)[size() / 2];
  for (LitSpot& point : points_) point.spot = point.spot - origin_;
  put_in_order();
  measure_spacing();
  measure_noise();
  drop_strays();
  // Strays that alternate with good points shield each other at first.
  if (strays_ > 2) drop_strays();
}

void Outline::put_in_order() {
  constexpr Index kRareOneIn = 10;  // a sensor's profile runs backward only where it jumps in depth
  Index backward = 0;
  for (Index i = 1; i < size(); ++i) backward += (*this)[i].x < (*this)[i - 1].x ? 1 : 0;
  if (2 * backward > size()) std::ranges::reverse(points_);
  if (kRareOneIn * std::min(backward, size() - 1 - backward) <= size()) return;
  // An outline that curls back on itself is shorter as it came, and points in no order are shorter sorted.
  const auto length = [](const std::vector<LitSpot>& line) {
    double sum = 0;
    for (std::size_t i = 1; i < line.size(); ++i) sum += norm(line[i].spot - line[i - 1].spot);
    return sum;
  };
  spare_.assign(points_.begin(), points_.end());
  std::ranges::sort(spare_, {}, [](const LitSpot& point) { return point.spot.x; });
  if (length(spare_) < length(points_)) points_.swap(spare_);
}

void Outline::measure_spacing() {
  constexpr double kVoidInLongSteps = 2.5;  // two points in a row are missing
  constexpr double kLeastSpacing = 1e-6;    // for points above each other
  SpreadSample steps(1, size(), [this](Index i) { return std::abs((*this)[i].x - (*this)[i - 1].x); });
  const double long_step = steps.quantile(0.9);
  double sum = 0;
  double count = 0;
  for (const double step : steps.values()) {
    if (step <= 1.5 * long_step) sum += step, ++count;
  }
  spacing_ = std::max(sum / std::max(count, 1.0), kLeastSpacing);
  void_ = kVoidInLongSteps * std::max(long_step, spacing_);
}

double Outline::scatter(Index lag) const {
  constexpr double kGain = 1.394;  // of the fourth difference below, which is blind to curvature
  const Outline& p = *this;
  SpreadSample sample(2 * lag, size() - 2 * lag, [&](Index i) {
    const Spot expected = 4.0 / 6 * (p[i - lag] + p[i + lag]) - 1.0 / 6 * (p[i - 2 * lag] + p[i + 2 * lag]);
    const Spot chord = p[i + lag] - p[i - lag];
    return std::abs(cross(chord, p[i] - expected)) / std::max(norm(chord), spacing_);
  });
  return kSigmaPerMedian * sample.quantile(0.5) / kGain;
}

void Outline::measure_noise() {
  constexpr double kLeastInSpacings = 0.02;  // no sensor resolves less, and a drawn profile needs some
  constexpr Index kLagsInProfile = 120;      // so that few samples span a corner
  constexpr double kMostRoughness = 2;       // in noises; more than that is shape
  const double fine = scatter(size() < kLagsInProfile / 2 ? 1 : 2);
  // Speckle and a sensor's own smoothing make neighbours agree, so the noise shows fully only farther apart.
  const Index lag = std::min<Index>(size() / kLagsInProfile, 8);
  noise_ = lag > 2 ? std::clamp(scatter(lag), fine, kMostRoughness * fine) : fine;
  const double least = kLeastInSpacings * spacing_;
  if (noise_ >= least) return;
  // Heights that are rounded more coarsely than their noise climb in stairs.
  double stair = INFINITY;
  for (Index i = 2; i + 1 < size(); ++i) {
    const double rise = std::abs((*this)[i].z - (*this)[i - 1].z);
    if (rise > 0 && ((*this)[i - 1].z == (*this)[i - 2].z && (*this)[i].z == (*this)[i + 1].z))
      stair = std::min(stair, rise);
  }
  noise_ = std::max(least, stair < spacing_ / 2 ? stair / 3 : 0);
}

void Outline::drop_strays() {
  constexpr double kStrayInNoise = 6;
  constexpr double kSteepestApex = 4;  // the slope of a V's flanks, beyond which its tip passes for a stray
  if (size() < kFewestFacePoints) return;
  const double calm = kStrayInNoise * noise_;
  const auto z = [this](Index i) { return (*this)[i].z; };
  spare_.clear();
  for (Index i = 0; i < size(); ++i) {
    const Index m = std::clamp<Index>(i, 2, size() - 3);
    bool stray = false;
    if (i != m || std::abs(z(i) - z(i - 1)) > calm || std::abs(z(i) - z(i + 1)) > calm) {
      // A median leaves walls and slopes as they are, and takes away what is one or two points wide.
      const double off = std::abs(z(i) - middle_of_five(z(m - 2), z(m - 1), z(m), z(m + 1), z(m + 2)));
      const double rise =
          std::max(i < m ? 0 : std::abs(z(m - 1) - z(m - 2)), i > m ? 0 : std::abs(z(m + 2) - z(m + 1)));
      stray = off > calm + (i == m ? std::min(2.5 * rise, kSteepestApex * spacing_) : 4 * rise);
    }
    if (!stray) spare_.push_back(points_[static_cast<std::size_t>(i)]);
  }
  strays_ += size() - std::ssize(spare_);
  points_.swap(spare_);
}

std::span<const Face> Outline::faces() {
  if (has_faces_) return faces_;
  has_faces_ = true;
  faces_.clear();
  sums_.resize(points_.size() + 1);
  Moments sum;
  sums_[0] = sum;
  for (std::size_t i = 0; i < points_.size(); ++i) sums_[i + 1] = sum = sum + Moments::of(points_[i].spot);
  for (Index first = 0, i = 1; i <= size(); ++i) {
    if (i < size() && !is_void(i - 1, i)) continue;
    split(first, i - 1);
    first = i;
  }
  for (Face& face : faces_) {
    face.line = face.moments.line();
    face.squares = face.moments.squares();
    face.length = std::abs(face.line.along((*this)[face.last]) - face.line.along((*this)[face.first]));
  }
  return faces_;
}

// After Ramer, Douglas and Peucker: what is not straight is cut at the point farthest from its chord.
void Outline::split(Index first, Index last) {
  const Index run_first = first;
  const Outline& p = *this;
  ends_.assign(1, last);
  while (!ends_.empty()) {
    const Index end = ends_.back();
    bool straight = true;
    if (end - first + 1 >= kFewestFacePoints) {
      const Straight line = moments(first, end).line();
      for (Index i = first; i <= end && straight; ++i) straight = std::abs(line.height(p[i])) <= tolerance();
      if (straight) add_face(first, end, run_first);
    }
    if (straight) {
      first = end;
      ends_.pop_back();
      continue;
    }
    const Straight chord = Straight::through(p[first], p[end]);
    Index corner = first + 1;
    double farthest = 0;
    for (Index i = first + 1; i < end; ++i) {
      if (const double off = std::abs(chord.height(p[i])); off > farthest) farthest = off, corner = i;
    }
    ends_.push_back(corner);
  }
}

void Outline::add_face(Index first, Index last, Index run_first) {
  const Moments inner = moments(first + 1, last - 1);
  if (!faces_.empty()) {
    Face& before = faces_.back();
    // Noise cuts a face in two, and may leave a point or two between the halves.
    bool joins = before.first >= run_first && first - before.last < 2 * kFewestFacePoints &&
                 collinear(before.moments, inner);
    if (joins && first - before.last > 1) {
      const Straight line = (before.moments + inner).line();
      Index off = 0;
      for (Index i = before.last; i <= first; ++i)
        off += std::abs(line.height((*this)[i])) > tolerance() ? 1 : 0;
      joins = off <= 2;
    }
    if (joins) {
      before.last = last;
      before.moments = before.moments + inner;
      return;
    }
  }
  faces_.push_back({first, last, inner});
}

}  // namespace sheetlight::profile_shapes
