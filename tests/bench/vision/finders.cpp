#include <cmath>
#include <cstring>

#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "tests/bench/vision/timing.hpp"
#include "tests/vision/scenes/scenes.hpp"

namespace sheetlight::bench {
namespace {

void require_dots(const FoundCircles& found, const std::vector<test::Dot>& dots) {
  for (const test::Dot& dot : dots) {
    const auto on_dot = [&](const Circle& circle) {
      return std::hypot(circle.x_px - dot.x_px, circle.y_px - dot.y_px) < 0.1;
    };
    require(std::ranges::any_of(found.circles, on_dot), "a dot was not found");
  }
}

/// A board of dots in the middle of a cluttered scene.
Image board_in_clutter(int width, int height, std::vector<test::Dot>& dots) {
  const int board_width = std::max(width / 2, 200);
  const int board_height = std::max(height * 2 / 3, 200);
  const int left = (width - board_width) / 2;
  const int top = (height - board_height) / 2;
  dots = test::dot_grid(board_width, board_height, 22, 0.85);
  Image board = test::draw_dots(board_width, board_height, dots);
  Image picture = test::draw_leaves(width, height, 1);
  as_mat(board).copyTo(as_mat(picture)(cv::Rect(left, top, board_width, board_height)));
  for (test::Dot& dot : dots) {
    dot.x_px += left;
    dot.y_px += top;
  }
  return test::with_noise(std::move(picture), 2, 1);
}

void time_circles(Session& session, int width, int height, [[maybe_unused]] double target_ms,
                  [[maybe_unused]] bool on_gpu) {
  std::vector<test::Dot> dots;
  Image picture = board_in_clutter(width, height, dots);
  const std::string work = fmt::format("{}x{}, radii 10 to 40", width, height);
  std::vector<cv::Vec3f> theirs;
  const double opencv_ms = median_ms(
      3, [&] { cv::HoughCircles(as_mat(picture), theirs, cv::HOUGH_GRADIENT, 1, 20, 100, 30, 10, 40); });
  const auto time = [&](Vision& vision, const ImageView& view, int repeats) {
    FoundCircles found;
    const double ms = median_ms(
        repeats, [&] { found = vision.find_circles(view, {.min_radius_px = 10, .max_radius_px = 40}); });
    require_dots(found, dots);
    return ms;
  };
  session.add(beside_opencv(work + ", CPU", time(*make_cpu_vision(), picture.view(), 15), opencv_ms));
#ifdef SHEETLIGHT_HAS_CUDA
  if (!on_gpu) return;
  const PinnedPicture pinned(picture);
  const auto time_tuned = [&](const gpu::VisionTuning& tuning) {
    return time(*gpu::make_cuda_vision(tuning), pinned.view(), 301);
  };
  const double ms = time_tuned({});
  session.add(beside_opencv(work + ", CUDA", ms, opencv_ms, target_ms));
  const auto add_variant = [&](const std::string& name, const gpu::VisionTuning& tuning) {
    const double variant_ms = time_tuned(tuning);
    session.add({name, variant_ms, "ms", "the default", ms / variant_ms});
  };
  add_variant("  votes by global atomics", {.shared_votes = false});
  add_variant("  votes by shared-memory atomics", {.shared_votes = true});
  add_variant("  directions from a table", {.fast_trigonometry = false});
  add_variant("  directions by fast trigonometry", {.fast_trigonometry = true});
  for (const int block : {128, 256, 512})
    add_variant(fmt::format("  blocks of {}", block), {.tile_block = block});
#endif
}

void circles(Session& session) {
  const bool on_gpu = has_gpu(session);
  time_circles(session, 256, 256, 0.1, on_gpu);
  time_circles(session, 1920, 1080, 0.5, on_gpu);
}

void orb(Session& session) {
  Image picture = test::with_noise(test::draw_leaves(1920, 1080, 2), 2, 2);
  const test::Homography view = test::change_of_view(picture.layout(), 10, 0.9, 10);
  const auto cpu = make_cpu_vision();
  const Features other = cpu->find_features(test::warped(picture, view).view(), {});

  const auto their_orb = cv::ORB::create(2000);
  std::vector<cv::KeyPoint> their_keypoints;
  cv::Mat their_descriptors;
  const double opencv_ms = median_ms(5, [&] {
    their_orb->detectAndCompute(as_mat(picture), cv::noArray(), their_keypoints, their_descriptors);
  });
  cv::Mat other_descriptors(static_cast<int>(other.descriptors.size()), sizeof(Descriptor), CV_8U);
  std::memcpy(other_descriptors.data, other.descriptors.data(), other_descriptors.total());
  std::vector<cv::DMatch> their_matches;
  const double opencv_match_ms = median_ms(5, [&] {
    cv::BFMatcher(cv::NORM_HAMMING, true).match(their_descriptors, other_descriptors, their_matches);
  });

  const auto time = [&](Vision& vision, const ImageView& frame, const std::string& name, int repeats) {
    Features features;
    std::vector<Match> matches;
    const double ms = median_ms(repeats, [&] { features = vision.find_features(frame, {}); });
    const double match_ms =
        median_ms(repeats, [&] { matches = vision.match(features.descriptors, other.descriptors); });
    const auto is_right = [&](const Match& match) {
      const Keypoint& from = features.keypoints[match.first];
      const PixelPosition to = test::transformed(view, {from.x_px, from.y_px});
      return std::hypot(to.x_px - other.keypoints[match.second].x_px,
                        to.y_px - other.keypoints[match.second].y_px) < 3;
    };
    require(features.keypoints.size() == 2000 && other.keypoints.size() == 2000,
            "there are not 2000 features");
    require(std::ranges::count_if(matches, is_right) > 600, "too few matches are right");
    const auto target = [&](double most_ms) {
      return name == "CUDA" ? std::optional(most_ms) : std::nullopt;
    };
    session.add(beside_opencv("1920x1080, 8 levels, 2000 features, " + name, ms, opencv_ms, target(0.5)));
    session.add(beside_opencv("2000 against 2000 matched, " + name, match_ms, opencv_match_ms, target(0.05)));
    return ms;
  };
  time(*cpu, picture.view(), "CPU", 15);
  if (!has_gpu(session)) return;
#ifdef SHEETLIGHT_HAS_CUDA
  const PinnedPicture pinned(picture);
  const double ms = time(*gpu::make_cuda_vision({}), pinned.view(), "CUDA", 301);
  const std::vector<Descriptor> expected = cpu->find_features(picture.view(), {}).descriptors;
  for (const int block : {128, 256, 512}) {
    const auto tuned = gpu::make_cuda_vision({.tile_block = block});
    Features features;
    const double variant_ms = median_ms(301, [&] { features = tuned->find_features(pinned.view(), {}); });
    require(std::ranges::equal(std::as_bytes(std::span(features.descriptors)),
                               std::as_bytes(std::span(expected))),
            "the back ends' descriptors differ");
    session.add(
        {fmt::format("  features, blocks of {}", block), variant_ms, "ms", "the default", ms / variant_ms});
  }
  const std::size_t match_count = cpu->match(expected, other.descriptors).size();
  for (const bool tensor : {true, false}) {
    const auto tuned = gpu::make_cuda_vision({.tensor_cores = tensor});
    const auto match = [&] {
      require(tuned->match(expected, other.descriptors).size() == match_count, "the matches");
    };
    session.add(
        {tensor ? "  matched by tensor cores" : "  matched by counting bits", median_ms(301, match), "ms"});
  }
#endif
}

const Registration kCircles("vision-circles", circles);
const Registration kOrb("vision-orb", orb);

}  // namespace
}  // namespace sheetlight::bench
