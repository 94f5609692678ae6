#pragma once

#include <array>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "acquisition/filters/motion/consensus.hpp"
#include "acquisition/filters/motion/image_template.hpp"
#include "acquisition/filters/motion/surface.hpp"
#include "core/vision/vision.hpp"

namespace sheetlight::motion {

/// One frame, as the tracker needs it.
struct TrackedFrame {
  Image grey;  ///< Mono8.
  FrameCamera camera;
  std::optional<Laser> laser;  ///< Whose stripe may be in it.
  Features features;
  double position = 0;
};

/// Follows a textured plane that moves as a rig's table does. Matched ORB features give the travel since a
/// key frame to a pixel or two, however large it is; templates of the key frame then refine it. An error is
/// handed on only when the key frame is replaced, which is seldom.
class Tracker {
 public:
  Tracker(std::shared_ptr<Vision> vision, Motion motion);

  /// Until it has a plane, the tracker only remembers its first frame.
  void set_plane(const SurfacePlane& plane) { plane_ = plane; }
  [[nodiscard]] bool has_plane() const { return plane_.has_value(); }

  /// The position in mm or degrees, 0 in the first frame with a texture. Nothing when it cannot tell.
  std::optional<double> follow(TrackedFrame frame);

  /// Whether the texture was ever seen to move by a few pixels.
  [[nodiscard]] bool saw_motion() const { return saw_motion_; }

 private:
  struct Landmark {
    ImageTemplate square;
    /// Through its centre, and through the pixels to the right and below.
    std::array<Eigen::Vector3d, 3> rays;
  };
  struct KeyFrame {
    double position = 0;
    std::vector<Descriptor> descriptors;
    std::vector<Eigen::Vector3d> rays;  ///< One for each descriptor.
    std::vector<Landmark> landmarks;
    int best_support = 0;
  };
  /// The rays to one point of the surface, in the key frame and now.
  using RayPair = std::array<Eigen::Vector3d, 2>;

  void describe(TrackedFrame& frame);
  [[nodiscard]] KeyFrame make_key(const TrackedFrame& frame) const;
  [[nodiscard]] bool near_stripe(const TrackedFrame& frame, const Eigen::Vector3d& ray) const;
  [[nodiscard]] std::vector<Sighting> sightings(const TrackedFrame& frame,
                                                const std::vector<RayPair>& pairs) const;
  [[nodiscard]] std::vector<RayPair> find_landmarks(const KeyFrame& key, const TrackedFrame& frame,
                                                    double travel) const;
  [[nodiscard]] bool is_within_reach(double position) const;
  void note_fixtures(const TrackedFrame& frame, const std::vector<RayPair>& pairs, double travel);
  void correct_height(const std::vector<RayPair>& pairs);
  std::optional<Consensus> measure(const KeyFrame& key, const TrackedFrame& frame);

  std::shared_ptr<Vision> vision_;
  Motion motion_;
  FeatureOptions feature_options_;
  std::optional<SurfacePlane> plane_;
  std::optional<KeyFrame> key_;
  std::optional<TrackedFrame> last_placed_;  ///< Unless it is the key frame.
  /// Cells of the picture in which something stayed put while the table moved. If features there counted, a
  /// table that is hidden or too fast would seem to stand still.
  std::set<std::array<int, 2>> fixtures_;
  /// Of the last frame that was placed: where it was, how far the table moved for each frame before it, and
  /// how many frames have come since.
  double position_ = 0;
  double pace_ = 0;
  int frames_since_ = 0;
  bool tracked_ = false;
  bool saw_motion_ = false;
};

}  // namespace sheetlight::motion
