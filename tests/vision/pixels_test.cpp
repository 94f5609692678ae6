#include <algorithm>
#include <cmath>
#include <limits>

#include "core/image/pixel_access.hpp"
#include "tests/support/files.hpp"
#include "tests/vision/backends.hpp"
#include "tests/vision/scenes/scenes.hpp"

namespace sheetlight::test {
namespace {

std::vector<int> samples_of(const ImageView& picture) {
  std::vector<int> samples;
  for (int y = 0; y < picture.height; ++y) {
    if (bits_per_pixel(picture.format) == 24) {
      samples.insert(samples.end(), picture.row(y), picture.row(y) + 3 * picture.width);
    } else {
      for (int x = 0; x < picture.width; ++x) samples.push_back(sample_at(picture, x, y));
    }
  }
  return samples;
}

void expect_exact_differences(Vision& vision, const ImageView& a, const ImageView& b) {
  std::vector<int> absolute = samples_of(a);
  std::vector<int> saturating = absolute;
  const std::vector<int> second = samples_of(b);
  const double level = full_scale(a.format) / 255.0;
  double sum = 0;
  double changed = 0;
  for (std::size_t i = 0; i < second.size(); ++i) {
    absolute[i] = std::abs(absolute[i] - second[i]);
    saturating[i] = std::max(saturating[i] - second[i], 0);
    sum += absolute[i];
    changed += absolute[i] > 60 * level ? 1 : 0;
  }
  EXPECT_EQ(samples_of(vision.difference(a, b, Difference::Absolute).view()), absolute);
  Image in_place(a);
  vision.subtract(in_place.view(), b, Difference::Saturating, in_place.data());
  EXPECT_EQ(samples_of(in_place.view()), saturating);
  const PictureChange change = vision.change(a, b, 60);
  EXPECT_NEAR(change.mean_levels, sum / level / static_cast<double>(second.size()), 1e-9);
  EXPECT_NEAR(change.changed_share, changed / static_cast<double>(second.size()), 1e-12);
}

using Differences = OnEachVision;
INSTANTIATE_ON_EACH_BACKEND(Differences);

TEST_P(Differences, AreExactInEveryFormatSizeAndPadding) {
  for (const PixelFormat format : kPixelFormats) {
    for (const auto& [width, height] : {std::pair(1, 1), {3, 5}, {16, 2}, {131, 17}}) {
      for (const auto& [padding_a, padding_b] : {std::pair(0, 0), {3, 3}, {0, 5}}) {
        SCOPED_TRACE(testing::Message() << name_of(format) << ' ' << width << " +" << padding_b);
        expect_exact_differences(*vision,
                                 random_picture(ImageLayout::of(width, height, format, padding_a), 1).view(),
                                 random_picture(ImageLayout::of(width, height, format, padding_b), 2).view());
      }
    }
  }
}

TEST_P(Differences, AreExactInLargePictures) {
  for (const PixelFormat format : {PixelFormat::Mono8, PixelFormat::Mono10p, PixelFormat::Mono12}) {
    const ImageLayout layout = ImageLayout::of(1021, 607, format);
    expect_exact_differences(*vision, random_picture(layout, 3).view(), random_picture(layout, 4).view());
  }
}

TEST_P(Differences, RefusePicturesThatDiffer) {
  const Image a(8, 6, PixelFormat::Mono8);
  const Image b(8, 7, PixelFormat::Mono8);
  EXPECT_CONTAINS(error_of([&] { vision->difference(a.view(), b.view(), Difference::Absolute); }),
                  "8x7 Mono8, but the first is 8x6");
}

TEST_P(Differences, TellAStillBoardFromOneThatMovesByHalfAPixel) {
  std::vector<Dot> dots = dot_grid(200, 150, 8);
  const Image board = draw_dots(400, 300, dots);
  for (Dot& dot : dots) dot.x_px += 0.5;
  const Image before = with_noise(board, 3, 1);
  EXPECT_TRUE(vision->change(before.view(), with_noise(board, 3, 2).view()).still());
  EXPECT_FALSE(vision->change(before.view(), with_noise(draw_dots(400, 300, dots), 3, 2).view()).still());
}

#ifdef SHEETLIGHT_HAS_CUDA
using PinnedDifferences = OnBothBackends;

TEST_F(PinnedDifferences, AreExactAtAnyAlignment) {
  const ImageLayout layout = ImageLayout::of(333, 77, PixelFormat::Mono8);
  const Image a = random_picture(layout, 5);
  const Image b = random_picture(layout, 6);
  const gpu::PinnedBuffer<std::uint8_t> memory(3 * 32768);
  for (const int offset : {0, 1}) {
    std::uint8_t* first = memory.data() + offset;
    std::ranges::copy(a.bytes(), first);
    std::ranges::copy(b.bytes(), first + 32768);
    cuda->subtract({layout, first}, {layout, first + 32768}, Difference::Absolute, first + 65536);
    EXPECT_EQ(samples_of({layout, first + 65536}),
              samples_of(cpu->difference(a.view(), b.view(), Difference::Absolute).view()));
  }
}
#endif

/// Streams the pictures in uneven groups, and compares with two passes in double precision.
void expect_true_statistics(Vision& vision, const std::vector<Image>& pictures) {
  std::vector<ImageView> views;
  std::vector<std::vector<int>> samples;
  for (const Image& picture : pictures) {
    views.push_back(picture.view());
    samples.push_back(samples_of(picture.view()));
  }
  const auto statistics = vision.make_statistics();
  for (std::size_t done = 0, group = 1; done < views.size(); done += group, group = group * 3 % 1000) {
    statistics->add(std::span(views).subspan(done, std::min(group, views.size() - done)));
    if (done == 1) statistics->result();
  }
  const PixelStatistics result = statistics->result();
  ASSERT_EQ(result.count, std::ssize(pictures));
  ASSERT_EQ(result.mean.size(), samples[0].size());
  const auto count = static_cast<double>(pictures.size());
  for (std::size_t i = 0; i < result.mean.size(); ++i) {
    double sum = 0;
    double spread = 0;
    int lowest = 65535;
    int highest = 0;
    for (const auto& picture : samples) {
      sum += picture[i];
      lowest = std::min(lowest, picture[i]);
      highest = std::max(highest, picture[i]);
    }
    for (const auto& picture : samples) spread += (picture[i] - sum / count) * (picture[i] - sum / count);
    ASSERT_NEAR(result.mean[i], sum / count, 6e-8 * sum / count);
    ASSERT_NEAR(result.variance[i], spread / (count - 1), 6e-8 * spread / (count - 1));
    ASSERT_EQ(result.minimum[i], lowest);
    ASSERT_EQ(result.maximum[i], highest);
  }
}

using Statistics = OnEachVision;
INSTANTIATE_ON_EACH_BACKEND(Statistics);

TEST_P(Statistics, EqualDoublePrecisionOver10000Frames) {
  for (const PixelFormat format : {PixelFormat::Mono8, PixelFormat::Rgb8, PixelFormat::Mono16}) {
    std::vector<Image> pictures;
    for (unsigned i = 0; i < 10000; ++i) {
      pictures.push_back(random_picture(ImageLayout::of(19, 3, format), i));
      // Bright and steady, which a variance from sums in floating point gets wrong.
      pictures.back().data()[0] |= 0xFE;
      pictures.back().data()[1] = 0xFF;
    }
    expect_true_statistics(*vision, pictures);
  }
}

TEST_P(Statistics, ReadEveryFormatAndMixedPadding) {
  for (const PixelFormat format : kPixelFormats) {
    SCOPED_TRACE(name_of(format));
    std::vector<Image> pictures;
    for (int i = 0; i < 7; ++i) pictures.push_back(random_picture(ImageLayout::of(37, 5, format, i / 3), i));
    expect_true_statistics(*vision, pictures);
  }
}

TEST_P(Statistics, ReadPicturesThatLieSideBySide) {
  const ImageLayout layout = ImageLayout::of(7, 3, PixelFormat::Mono8);
  const Image slab = random_picture(ImageLayout::of(7, 3 * 1500, PixelFormat::Mono8), 2);
  std::vector<ImageView> views;
  const auto copies = make_cpu_vision()->make_statistics();
  for (int i = 0; i < 1500; ++i) {
    if (i % 1100 != 5)
      copies->add(Image(views.emplace_back(ImageView{layout, slab.view().row(3 * i)})).view());
  }
  const auto statistics = vision->make_statistics();
  statistics->add(views);
  EXPECT_EQ(statistics->result().mean, copies->result().mean);
  EXPECT_EQ(statistics->result().variance, copies->result().variance);
}

TEST_P(Statistics, AddNothingFromAGroupWithAWrongPicture) {
  const auto statistics = vision->make_statistics();
  EXPECT_EQ(statistics->result().count, 0);
  const Image good = random_picture(ImageLayout::of(9, 4, PixelFormat::Mono12p), 1);
  const Image wrong(9, 4, PixelFormat::Mono8);
  statistics->add(good.view());
  EXPECT_CONTAINS(error_of([&] { statistics->add(std::vector{good.view(), wrong.view()}); }), "9x4 Mono8");
  const PixelStatistics result = statistics->result();
  EXPECT_EQ(result.count, 1);
  EXPECT_EQ(std::ranges::max(result.variance), 0);
  EXPECT_EQ(samples_of(mean_picture(result).view()), samples_of(good.view()));
}

TEST_P(Statistics, MapHotAndNoisyPixelsButNotTheScene) {
  const Image scene = draw_dots(90, 70, {{.x_px = 60, .y_px = 40, .semi_major_px = 15, .level = 150}}, 20);
  const auto statistics = vision->make_statistics();
  for (unsigned i = 0; i < 30; ++i) {
    Image picture = with_noise(scene, 2, i);
    picture.row(0)[0] = picture.row(10)[10] = picture.row(10)[11] = 90;
    picture.row(50)[20] = i % 2 == 0 ? 0 : 40;
    statistics->add(picture.view());
  }
  DefectMap map = find_defects(statistics->result());
  EXPECT_EQ(map.hot, 3);
  EXPECT_EQ(map.noisy, 1);
  EXPECT_EQ(map.pixels.row(10)[11], DefectMap::kHot);
  EXPECT_EQ(map.pixels.row(50)[20], DefectMap::kNoisy);
}

using Sampling = OnEachVision;
INSTANTIATE_ON_EACH_BACKEND(Sampling);

TEST_P(Sampling, IsBilinearWithinOneLevel) {
  std::vector<PixelPosition> positions;
  for (int i = 0; i < 700; ++i) {
    positions.push_back(
        {static_cast<float>(i * 613 % (36 * 256)) / 256, static_cast<float>(i * 389 % (20 * 256)) / 256});
  }
  for (const PixelFormat format : kPixelFormats) {
    const Image picture = random_picture(ImageLayout::of(37, 21, format, 1), 7);
    vision->set_texture(Image(picture).view());
    std::vector<Rgb> colours(positions.size());
    vision->sample(positions, colours);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const int x = static_cast<int>(positions[i].x_px);
      const int y = static_cast<int>(positions[i].y_px);
      for (const auto channel : {&Rgb::r, &Rgb::g, &Rgb::b}) {
        const auto across = [&](int row) {
          return std::lerp(colour_at(picture.view(), x, row).*channel,
                           colour_at(picture.view(), x + 1, row).*channel, double{positions[i].x_px} - x);
        };
        ASSERT_NEAR(colours[i].*channel, std::lerp(across(y), across(y + 1), double{positions[i].y_px} - y),
                    1)
            << name_of(format) << " at " << i;
      }
    }
  }
}

TEST_P(Sampling, ClampsToThePictureAndIsBlackWithoutOne) {
  const std::vector<PixelPosition> positions{
      {-5, -1e30F}, {1e30F, 9}, {std::numeric_limits<float>::quiet_NaN(), 1}};
  std::vector<Rgb> colours(3, {1, 1, 1});
  vision->sample(positions, colours);
  EXPECT_EQ(colours[2].g, 0);
  Image picture = random_picture(ImageLayout::of(3, 2, PixelFormat::Mono8), 8);
  vision->set_texture(picture.view());
  vision->sample(positions, colours);
  EXPECT_EQ(colours[0].r, picture.row(0)[0]);
  EXPECT_EQ(colours[1].g, picture.row(1)[2]);
  EXPECT_EQ(colours[2].b, picture.row(1)[0]);
}

}  // namespace
}  // namespace sheetlight::test
