#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <set>

#include <opencv2/features2d.hpp>

#include "core/pictures/pictures.hpp"
#include "core/vision/orb/corners.hpp"
#include "tests/support/files.hpp"
#include "tests/vision/backends.hpp"
#include "tests/vision/scenes/scenes.hpp"

namespace sheetlight::test {
namespace {

bool agree(const Homography& b_from_a, PixelPosition a, PixelPosition b) {
  const PixelPosition expected = transformed(b_from_a, a);
  return std::hypot(expected.x_px - b.x_px, expected.y_px - b.y_px) < 3;
}

int right_matches(Vision& vision, const Image& a, const Image& b, const Homography& b_from_a) {
  const Features first = vision.find_features(a.view(), {});
  const Features second = vision.find_features(b.view(), {});
  int right = 0;
  for (const Match& match : vision.match(first.descriptors, second.descriptors)) {
    const Keypoint& from = first.keypoints[match.first];
    const Keypoint& to = second.keypoints[match.second];
    right += agree(b_from_a, {from.x_px, from.y_px}, {to.x_px, to.y_px}) ? 1 : 0;
  }
  return right;
}

cv::Mat as_mat(Image& picture) { return {picture.height(), picture.width(), CV_8U, picture.data()}; }

int opencv_right_matches(Image a, Image b, const Homography& b_from_a) {
  const auto orb = cv::ORB::create(2000);
  std::vector<cv::KeyPoint> keypoints[2];
  cv::Mat descriptors[2];
  orb->detectAndCompute(as_mat(a), cv::noArray(), keypoints[0], descriptors[0]);
  orb->detectAndCompute(as_mat(b), cv::noArray(), keypoints[1], descriptors[1]);
  std::vector<cv::DMatch> matches;
  cv::BFMatcher(cv::NORM_HAMMING, true).match(descriptors[0], descriptors[1], matches);
  int right = 0;
  for (const cv::DMatch& match : matches) {
    const cv::Point2f from = keypoints[0][match.queryIdx].pt;
    const cv::Point2f to = keypoints[1][match.trainIdx].pt;
    right += agree(b_from_a, {from.x, from.y}, {to.x, to.y}) ? 1 : 0;
  }
  return right;
}

void expect_as_good_as_opencv(Vision& vision, const Image& a, const Image& b, const Homography& b_from_a,
                              const std::string& name) {
  const int own = right_matches(vision, a, b, b_from_a);
  const int theirs = opencv_right_matches(a, b, b_from_a);
  EXPECT_GE(own, 0.9 * theirs) << name;
  EXPECT_GT(theirs, 20) << name;
  testing::Test::RecordProperty(name, std::to_string(own) + " against " + std::to_string(theirs));
}

/// With few bits set, so that many distances are equal.
std::vector<Descriptor> sparse_descriptors(int count, unsigned seed) {
  std::vector<Descriptor> descriptors(static_cast<std::size_t>(count));
  const Image bytes = random_picture(ImageLayout::of(32, count, PixelFormat::Mono8), seed);
  for (int i = 0; i < count; ++i) {
    std::memcpy(descriptors[i].words, bytes.view().row(i), sizeof(Descriptor));
    for (std::uint32_t& word : descriptors[i].words) word &= 0x80010001;
  }
  return descriptors;
}

int hamming(const Descriptor& a, const Descriptor& b) {
  int distance = 0;
  for (int i = 0; i < 8; ++i) distance += std::popcount(a.words[i] ^ b.words[i]);
  return distance;
}

int nearest(const Descriptor& own, const std::vector<Descriptor>& others) {
  const auto best =
      std::ranges::min_element(others, {}, [&](const Descriptor& other) { return hamming(own, other); });
  return static_cast<int>(best - others.begin());
}

TEST(CornerScore, FindsTheCornersThatOpenCvDoes) {
  Image picture = with_noise(draw_leaves(120, 90, 1), 6, 1);
  std::vector<cv::KeyPoint> expected;
  cv::FAST(as_mat(picture), expected, 20, false);
  const auto score = [&](int x, int y) { return vision::corner_score(picture.row(y) + x, 120, 20); };
  std::size_t count = 0;
  for (int y = 3; y < 87; ++y) {
    for (int x = 3; x < 117; ++x) count += score(x, y) > 0 ? 1 : 0;
  }
  EXPECT_GT(count, 100U);
  EXPECT_EQ(count, expected.size());
  for (const cv::KeyPoint& corner : expected) EXPECT_GT(score(cvRound(corner.pt.x), cvRound(corner.pt.y)), 0);
}

using Orb = OnEachVision;
INSTANTIATE_ON_EACH_BACKEND(Orb);

TEST_P(Orb, FindsASquaresCornersFacingInward) {
  Image picture = draw_dots(121, 111, {}, 30);
  for (int y = 35; y <= 75; ++y) std::fill_n(picture.row(y) + 40, 41, 220);
  // Half a pixel's shift softens the edges, as a lens does.
  const Image soft = warped(picture, {1, 0, 0.5, 0, 1, 0.5, 0, 0, 1});
  const Features features = vision->find_features(soft.view(), {.levels = 1});
  std::set<std::pair<bool, bool>> quadrants;
  EXPECT_FALSE(features.capped);
  for (const Keypoint& corner : features.keypoints) {
    quadrants.emplace(corner.x_px < 60, corner.y_px < 55);
    EXPECT_NEAR(std::abs(corner.x_px - 60.5), 20, 3);
    EXPECT_NEAR(std::abs(corner.y_px - 55.5), 20, 3);
    const double inward_deg = std::atan2(55 - corner.y_px, 60 - corner.x_px) * 57.2958;
    EXPECT_NEAR(std::remainder(corner.angle_deg - inward_deg, 360), 0, 12);
  }
  EXPECT_EQ(quadrants.size(), 4U);
}

TEST_P(Orb, GivesAsManyAsAskedForInOrder) {
  const Features features = vision->find_features(draw_leaves(641, 479, 2).view(), {.max_features = 700});
  ASSERT_EQ(features.keypoints.size(), 700U);
  EXPECT_EQ(features.descriptors.size(), 700U);
  EXPECT_TRUE(features.capped);
  EXPECT_EQ(features.keypoints.back().level, 7);
  EXPECT_TRUE(std::ranges::is_sorted(features.keypoints, {},
                                     [](const Keypoint& k) { return std::pair(k.level, -k.response); }));
}

TEST_P(Orb, MatchesAsWellAsOpenCvOnSyntheticViews) {
  const Image picture = draw_leaves(640, 480, 3);
  const Homography view = change_of_view(picture.layout(), 70, 0.8, 25);
  expect_as_good_as_opencv(*vision, picture, with_noise(warped(picture, view), 3, 3), view, "leaves");
}

TEST_P(Orb, MatchesAsWellAsOpenCvOnGraffiti) {
  SKIP_WITHOUT_DATA("graffiti");
  const Image first = read_picture(data_path("graffiti/img1.png"));
  cv::Mat_<double> stored;
  cv::FileStorage(data_path("graffiti/H1to2p.xml").string(), cv::FileStorage::READ).getFirstTopLevelNode() >>
      stored;
  Homography truth{};
  std::copy(stored.begin(), stored.end(), truth.begin());
  expect_as_good_as_opencv(*vision, first, read_picture(data_path("graffiti/img2.png")), truth, "graffiti");
  for (const auto& [turn, scale, tilt] :
       {std::tuple(135, 100, 0), {30, 50, 0}, {10, 170, 0}, {20, 100, 40}, {60, 80, 50}}) {
    const Homography view = change_of_view(first.layout(), turn, scale / 100.0, tilt);
    expect_as_good_as_opencv(
        *vision, first, with_noise(warped(first, view), 3, 4), view,
        "turn" + std::to_string(turn) + "_scale" + std::to_string(scale) + "_tilt" + std::to_string(tilt));
  }
}

TEST_P(Orb, CopesWithBlankTinyAndCrowdedPictures) {
  EXPECT_TRUE(vision->find_features(draw_dots(300, 200, {}).view(), {}).keypoints.empty());
  for (const int width : {0, 1, 36, 37, 38, 45, 97}) {
    const Image noise = random_picture(ImageLayout::of(width, 61, PixelFormat::Mono8), 5);
    const Features features = vision->find_features(noise.view(), {.levels = 12, .min_contrast = 1});
    for (const Keypoint& keypoint : features.keypoints) {
      EXPECT_TRUE(keypoint.x_px >= 16 && keypoint.x_px < static_cast<float>(width - 16)) << width;
    }
  }
  // Thousands of corners, all equally strong.
  Image lattice = draw_dots(500, 400, {}, 0);
  for (int y = 0; y < 400; y += 4) {
    for (int x = 0; x < 500; x += 4) lattice.row(y)[x] = 255;
  }
  const Features few = vision->find_features(lattice.view(), {.max_features = 50, .levels = 1});
  ASSERT_EQ(few.keypoints.size(), 50U);
  EXPECT_TRUE(few.capped);
  EXPECT_EQ(few.keypoints.back().y_px, 20);
  EXPECT_EQ(vision->find_features(lattice.view(), {.max_features = 65535, .levels = 1}).keypoints.size(),
            116U * 91);
}

TEST_P(Orb, MatchesAreTheMutualNearest) {
  for (const auto& [first_count, second_count] : {std::pair(1, 1), {1, 70}, {333, 129}, {257, 511}}) {
    const std::vector<Descriptor> first = sparse_descriptors(first_count, 6);
    const std::vector<Descriptor> second = sparse_descriptors(second_count, 7);
    std::vector<std::array<int, 3>> expected;
    for (int i = 0; i < first_count; ++i) {
      const int j = nearest(first[i], second);
      if (nearest(second[j], first) == i) expected.push_back({i, j, hamming(first[i], second[j])});
    }
    std::vector<std::array<int, 3>> found;
    for (const Match& match : vision->match(first, second))
      found.push_back({match.first, match.second, match.distance});
    EXPECT_EQ(found, expected);
  }
  EXPECT_TRUE(vision->match({}, sparse_descriptors(3, 8)).empty());
  EXPECT_TRUE(vision->match(sparse_descriptors(3, 8), {}).empty());
}

TEST_P(Orb, MatchesOppositeDescriptorsAt256Bits) {
  const std::vector<Descriptor> zeros(1);
  std::vector<Descriptor> ones(1);
  std::ranges::fill(ones[0].words, 0xFFFFFFFF);
  const std::vector<Match> matches = vision->match(zeros, ones);
  ASSERT_EQ(matches.size(), 1U);
  EXPECT_EQ(matches[0].distance, 256);
}

using OrbTwins = OnBothBackends;

TEST_F(OrbTwins, GiveTheSameKeypointsAndBits) {
  const Image leaves = with_noise(draw_leaves(803, 601, 9), 4, 9);
  const Image noise = random_picture(ImageLayout::of(397, 290, PixelFormat::Bgr8, 5), 10);
  for (const Image* picture : {&leaves, &noise}) {
    const Features expected = cpu->find_features(picture->view(), {});
    const Features found = cuda->find_features(picture->view(), {});
    ASSERT_EQ(expected.keypoints.size(), 2000U);
    ASSERT_EQ(found.keypoints.size(), 2000U);
    for (std::size_t i = 0; i < 2000; ++i) {
      const Keypoint& a = found.keypoints[i];
      const Keypoint& b = expected.keypoints[i];
      ASSERT_TRUE(a.x_px == b.x_px && a.y_px == b.y_px && a.response == b.response && a.level == b.level)
          << i;
      ASSERT_NEAR(a.angle_deg, b.angle_deg, 0.001);
      ASSERT_EQ(hamming(found.descriptors[i], expected.descriptors[i]), 0) << i;
    }
  }
}

#ifdef SHEETLIGHT_HAS_CUDA
TEST_F(OrbTwins, MatchAlikeWithAndWithoutTensorCores) {
  const std::vector<Descriptor> first =
      cpu->find_features(draw_leaves(320, 240, 11).view(), {.max_features = 333}).descriptors;
  const std::vector<Descriptor> second =
      cpu->find_features(draw_leaves(320, 240, 12).view(), {.max_features = 517}).descriptors;
  const auto fields = [](const Match& match) {
    return std::tuple(match.first, match.second, match.distance);
  };
  const std::vector<Match> expected = cpu->match(first, second);
  ASSERT_GT(expected.size(), 50U);
  for (const bool tensor_cores : {true, false}) {
    const std::vector<Match> found =
        gpu::make_cuda_vision({.tensor_cores = tensor_cores})->match(first, second);
    EXPECT_TRUE(std::ranges::equal(found, expected, {}, fields, fields)) << tensor_cores;
  }
}
#endif

}  // namespace
}  // namespace sheetlight::test
