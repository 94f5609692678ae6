#include <cmath>
#include <cstring>

#include <opencv2/imgproc.hpp>

#include "tests/bench/vision/timing.hpp"
#include "tests/vision/scenes/scenes.hpp"

#ifdef SHEETLIGHT_HAS_CUDA
#include "gpu/vision/kernels/launches.hpp"
#endif

namespace sheetlight::bench {
namespace {

constexpr ImageLayout kFullHd = ImageLayout::of(1920, 1080, PixelFormat::Mono8);
constexpr int kSequenceLength = 64;

bool same_bytes(const std::uint8_t* bytes, const cv::Mat& expected) {
  return std::memcmp(bytes, expected.data, expected.total()) == 0;
}

#ifdef SHEETLIGHT_HAS_CUDA
Row beside_ceiling(std::string work, double rate, const char* ceiling_name, double ceiling,
                   std::optional<double> least) {
  Row row{std::move(work), rate / 1e9, "GB/s", fmt::format("{}, {:.0f} GB/s", ceiling_name, ceiling / 1e9),
          rate / ceiling};
  if (least) {
    row.target = fmt::format(">= {}x", *least);
    row.met = rate >= *least * ceiling;
  }
  return row;
}

/// By the device's clock, without the wait.
double device_seconds(const gpu::Stream& stream, const std::function<void()>& enqueue) {
  constexpr int kRepeats = 20;
  const gpu::Event start(cudaEventDefault);
  const gpu::Event end(cudaEventDefault);
  enqueue();
  start.record(stream);
  for (int i = 0; i < kRepeats; ++i) enqueue();
  end.record(stream);
  end.synchronize();
  return end.ms_since(start) / 1000 / kRepeats;
}

void sweep_resident_differences(Session& session, const Image& a, const Image& b, const cv::Mat& expected) {
  constexpr std::size_t kPairs = 128;
  const std::size_t each = kFullHd.size_bytes();
  const std::size_t bytes = kPairs * each;
  const gpu::Stream stream;
  const gpu::DeviceBuffer<std::uint8_t> first(bytes);
  const gpu::DeviceBuffer<std::uint8_t> second(bytes);
  const gpu::DeviceBuffer<std::uint8_t> result(bytes);
  for (std::size_t i = 0; i < kPairs; ++i) {
    stream.upload(first.data() + i * each, a.bytes().data(), each);
    stream.upload(second.data() + i * each, b.bytes().data(), each);
  }
  const double copy_rate = 2 * static_cast<double>(bytes) / device_seconds(stream, [&] {
                             gpu::check(cudaMemcpyAsync(result.data(), first.data(), bytes,
                                                        cudaMemcpyDeviceToDevice, stream.get()),
                                        "copying");
                           });
  const auto rate_of = [&](int block, bool absolute) {
    stream.zero(result.data(), bytes);
    return 3 * static_cast<double>(bytes) / device_seconds(stream, [&] {
             gpu::launch_difference({first.data(), second.data(), result.data(), bytes, 255, absolute}, block,
                                    stream);
           });
  };
  const auto require_last = [&](const cv::Mat& truth) {
    Image last(kFullHd);
    stream.download(last.data(), result.data() + bytes - each, each);
    stream.synchronize();
    require(same_bytes(last.data(), truth), "a resident difference");
  };
  const int chosen = gpu::VisionTuning{}.difference_block;
  session.add(beside_ceiling("128 resident pairs, saturating", rate_of(chosen, false), "device copy",
                             copy_rate, 0.85));
  Image minuend = a;
  Image subtrahend = b;
  require_last(as_mat(minuend) - as_mat(subtrahend));
  for (int block = 64; block <= gpu::device_properties().maxThreadsPerBlock; block *= 2) {
    session.add(beside_ceiling(fmt::format("128 resident pairs, absolute, blocks of {}", block),
                               rate_of(block, true), "device copy", copy_rate,
                               block == chosen ? std::optional(0.85) : std::nullopt));
    require_last(expected);
  }
}
#endif

void differences(Session& session) {
  Image a = test::random_picture(kFullHd, 1);
  Image b = test::random_picture(kFullHd, 2);
  cv::Mat expected;
  const double opencv_ms = median_ms(51, [&] { cv::absdiff(as_mat(a), as_mat(b), expected); });
  const auto time = [&](Vision& vision, const ImageView& first, const ImageView& second,
                        std::uint8_t* result) {
    std::memset(result, 0, kFullHd.size_bytes());
    const double ms = median_ms(201, [&] { vision.subtract(first, second, Difference::Absolute, result); });
    require(same_bytes(result, expected), "a difference");
    return ms;
  };
  Image result(kFullHd);
  session.add(beside_opencv("a 1920x1080 pair, CPU",
                            time(*make_cpu_vision(), a.view(), b.view(), result.data()), opencv_ms));
  if (!has_gpu(session)) return;
#ifdef SHEETLIGHT_HAS_CUDA
  const PinnedPicture pinned[] = {PinnedPicture(a), PinnedPicture(b), PinnedPicture(result)};
  const auto time_tuned = [&](const gpu::VisionTuning& tuning) {
    return time(*gpu::make_cuda_vision(tuning), pinned[0].view(), pinned[1].view(), pinned[2].data());
  };
  session.add(beside_opencv("a 1920x1080 pair, CUDA", time_tuned({}), opencv_ms, 0.15));
  session.add(beside_opencv("  in mapped memory", time_tuned({.mapped_differences = true}), opencv_ms));
  session.add(beside_opencv("  by copies up and down", time_tuned({.mapped_differences = false}), opencv_ms));
  sweep_resident_differences(session, a, b, expected);
#endif
}

/// Seconds for each picture, while `views` stream through again and again.
double seconds_per_picture(Vision& vision, const std::vector<ImageView>& views, const cv::Mat& sum,
                           int repeats) {
  const auto statistics = vision.make_statistics();
  const double seconds = median_seconds(repeats, [&] { statistics->add(views); });
  PixelStatistics result = statistics->result();
  require(
      cv::norm(cv::Mat(sum.size(), CV_32F, result.mean.data()), sum / kSequenceLength, cv::NORM_INF) < 1e-4,
      "a mean");
  return seconds / kSequenceLength;
}

void statistics(Session& session) {
  std::vector<Image> pictures;
  std::vector<ImageView> views;
  for (unsigned i = 0; i < kSequenceLength; ++i)
    views.push_back(pictures.emplace_back(test::random_picture(kFullHd, i)).view());
  cv::Mat sum;
  const double opencv_ms = median_ms(1,
                                     [&] {
                                       sum = cv::Mat::zeros(kFullHd.height, kFullHd.width, CV_32F);
                                       cv::Mat squares = sum.clone();
                                       cv::Mat minimum = as_mat(pictures[0]).clone();
                                       cv::Mat maximum = minimum.clone();
                                       for (Image& picture : pictures) {
                                         cv::accumulate(as_mat(picture), sum);
                                         cv::accumulateSquare(as_mat(picture), squares);
                                         cv::min(minimum, as_mat(picture), minimum);
                                         cv::max(maximum, as_mat(picture), maximum);
                                       }
                                     }) /
                           kSequenceLength;
  session.add(beside_opencv("each 1920x1080 picture, CPU",
                            1000 * seconds_per_picture(*make_cpu_vision(), views, sum, 3), opencv_ms));
  if (!has_gpu(session)) return;
#ifdef SHEETLIGHT_HAS_CUDA
  const std::size_t each = kFullHd.size_bytes();
  const gpu::PinnedBuffer<std::uint8_t> pinned(kSequenceLength * each);
  for (std::size_t i = 0; i < views.size(); ++i) {
    views[i].data = pinned.data() + i * each;
    std::ranges::copy(pictures[i].bytes(), pinned.data() + i * each);
  }
  const gpu::Stream stream;
  const gpu::DeviceBuffer<std::uint8_t> target(pinned.size());
  const double upload_rate = static_cast<double>(pinned.size()) / device_seconds(stream, [&] {
                               stream.upload(target.data(), pinned.data(), pinned.size());
                             });
  const double seconds = seconds_per_picture(*gpu::make_cuda_vision({}), views, sum, 157);
  session.add(beside_opencv("each 1920x1080 picture, CUDA", 1000 * seconds, opencv_ms));
  session.add(beside_ceiling("10,000 of them, 64 at a time", static_cast<double>(each) / seconds,
                             "pinned upload", upload_rate, 0.9));
#endif
}

void sampling(Session& session) {
  Image picture = test::random_picture(ImageLayout::of(1920, 1080, PixelFormat::Rgb8), 3);
  cv::Mat map(1000, 1000, CV_32FC2);
  std::vector<PixelPosition> positions;
  for (int i = 0; i < 1'000'000; ++i) {
    // In 1/32 pixel, which is all that OpenCV resolves.
    const int row = i / 1000;
    positions.push_back({static_cast<float>(i % 1000 * 61) / 32, static_cast<float>(row * 33 + i % 29) / 32});
    map.at<cv::Vec2f>(i) = {positions.back().x_px, positions.back().y_px};
  }
  cv::Mat expected;
  const double opencv_ms = median_ms(5, [&] {
    cv::remap(cv::Mat(1080, 1920, CV_8UC3, picture.data()), expected, map, cv::noArray(), cv::INTER_LINEAR);
  });
  const auto time = [&](Vision& vision, const std::string& name) {
    std::vector<Rgb> colours(positions.size());
    vision.set_texture(picture.view());
    const double ms = median_ms(9, [&] { vision.sample(positions, colours); });
    require(cv::norm(cv::Mat(1000, 1000, CV_8UC3, colours.data()), expected, cv::NORM_INF) <= 1,
            "a sampled colour");
    session.add(beside_opencv("a million bilinear colours, " + name, ms, opencv_ms));
  };
  time(*make_cpu_vision(), "CPU");
  if (!has_gpu(session)) return;
#ifdef SHEETLIGHT_HAS_CUDA
  time(*gpu::make_cuda_vision({}), "CUDA");
#endif
}

const Registration kDifferences("vision-differences", differences);
const Registration kStatistics("vision-statistics", statistics);
const Registration kSampling("vision-sampling", sampling);

}  // namespace
}  // namespace sheetlight::bench
