// The rest of find_line_peaks() for the columns that a Band outlines, in loops that the compiler vectorises.
#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>

#include "core/profile/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/profile/cpu/outline_columns.cpp"
#include <hwy/foreach_target.h>

#include "core/profile/cpu/outline_band.hpp"

HWY_BEFORE_NAMESPACE();
namespace sheetlight::cpu::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR
namespace {

/// Measures neighbouring columns together, one ridge of each at a time.
template <class Level>
class ColumnGroup {
 public:
  static constexpr int kLanes = Band<Level>::kLanes;

  /// `levels` has the tile's rows, `stride` apart.
  ColumnGroup(const FrameSignal& frame, LineRange columns, const TileRidges& ridges, const PeakRules& rules,
              int threshold, const LineLimits* limits, const Level* levels, std::ptrdiff_t stride,
              const std::uint8_t* upcoming)
      : frame_(frame),
        columns_(columns),
        ridges_(ridges),
        rules_(rules),
        threshold_(threshold),
        limits_(limits),
        levels_(levels),
        stride_(stride),
        scale_(AnyLine{frame, 0, 0}.scale()),
        upcoming_(upcoming),
        upcoming_end_(upcoming != nullptr ? upcoming + frame.image.size_bytes() : nullptr) {}

  /// For the columns from `x` of the tile.
  HWY_INLINE void find_best(int x, Peak* peaks) {
    Round found;
    measure(x, ridges_.best_height.data() + x, ridges_.best_block.data() + x, found);
    if (coloured()) {
      // A weaker ridge takes its place if that one has clipped.
      for (int i = 0; i < kLanes; ++i)
        found.settled[i] &=
            static_cast<int>(found.marks[i] >> 16) | int{ridges_.raw_maxima[x + i] < rules_.saturation};
    }
    for (int i = 0; i < kLanes; ++i) {
      const auto kept =
          static_cast<std::uint32_t>(-(found.settled[i] & int{found.state(i) == PeakState::Selected}));
      found.position[i] = kept != 0 ? found.position[i] : 0;
      found.sizes[i] &= kept;
      found.marks[i] &= kept;
    }
    found.write_all(peaks + x);
  }

  HWY_INLINE void find_several(int x, Peak* peaks) {
    Round rounds[kMaxPeaks];
    int fresh[kMaxPeaks][kLanes];
    int settled[kLanes];
    const auto heights = [&](int rank) {
      return ridges_.ranked_height.data() + rank * ridges_.block_step + x;
    };
    for (int i = 0; i < kLanes; ++i) settled[i] = int{heights(kMaxPeaks)[i] < threshold_};
    int count = 0;
    for (; count < kMaxPeaks; ++count) {
      Round& now = rounds[count];
      const std::uint16_t* height = heights(count);
      if (!measure(x, height, ridges_.ranked_block.data() + count * ridges_.block_step + x, now)) break;
      for (int i = 0; i < kLanes; ++i) {
        settled[i] &= now.settled[i] | int{height[i] < threshold_};
        fresh[count][i] = now.settled[i];
      }
      for (int earlier = 0; earlier < count; ++earlier) {
        const Round& then = rounds[earlier];
        for (int i = 0; i < kLanes; ++i) {
          const int same = then.spans(i, now.position[i]) | now.spans(i, then.position[i]);
          fresh[count][i] &= 1 - (fresh[earlier][i] & same);
        }
      }
    }
    int slots[kLanes] = {};
    for (int round = 0; round < count; ++round) {
      int any = 0;
      for (int i = 0; i < kLanes; ++i) any |= fresh[round][i] &= settled[i];
      for (int i = 0; any != 0 && i < kLanes; ++i) {
        if (fresh[round][i] != 0) rounds[round].write(i, peaks[(x + i) * kMaxPeaks + slots[i]++]);
      }
    }
  }

 private:
  using Outlines = typename Band<Level>::Outlines;
  static constexpr std::uint16_t kNoBlock = 0xFFFF;

  /// A peak for each column, where it is settled.
  struct Round {
    int settled[kLanes];
    float position[kLanes];
    std::uint32_t sizes[kLanes];  ///< This and the next are the bytes of a Peak.
    std::uint32_t marks[kLanes];
    float first[kLanes];
    float last[kLanes];

    [[nodiscard]] PeakState state(int i) const { return static_cast<PeakState>(marks[i] >> 8 & 0xFF); }
    [[nodiscard]] int spans(int i, float at) const { return int{at > first[i]} & int{at < last[i]}; }
    HWY_INLINE void write_all(Peak* peaks) const {
      const hn::CappedTag<std::uint32_t, kLanes> words;
      for (int i = 0; i < kLanes; i += static_cast<int>(hn::Lanes(words))) {
        hn::StoreInterleaved3(
            hn::BitCast(words, hn::LoadU(hn::RebindToFloat<decltype(words)>(), position + i)),
            hn::LoadU(words, sizes + i), hn::LoadU(words, marks + i), words,
            reinterpret_cast<std::uint32_t*>(peaks + i));
      }
    }
    void write(int i, Peak& peak) const {
      static_assert(offsetof(Peak, width_16ths) == 6 && offsetof(Peak, state) == 9 &&
                    offsetof(Peak, saturated) == 10 && sizeof(Peak) == 12);
      const std::uint32_t tail[] = {sizes[i], marks[i]};
      peak.position_px = position[i];
      std::memcpy(reinterpret_cast<std::uint8_t*>(&peak) + offsetof(Peak, intensity), tail, sizeof(tail));
    }
  };

  /// The peaks of one band.
  struct Centres {
    int sound[kLanes];
    int saturated[kLanes];
    int moment[kLanes];
    float offset[kLanes];  ///< From the top.
  };

  [[nodiscard]] bool coloured() const { return sizeof(Level) > 1 && is_colour(frame_.image.format); }
  /// Whether the levels themselves show where the sensor has clipped.
  [[nodiscard]] bool levels_are_raw() const {
    return !coloured() && frame_.laser_off == nullptr && frame_.ignored == nullptr;
  }

  /// False when no column has a ridge.
  HWY_INLINE bool measure(int x, const std::uint16_t* heights, const std::uint16_t* blocks, Round& found) {
    Outlines out;
    std::uint16_t waiting[kLanes];
    for (int i = 0; i < kLanes; ++i) {
      waiting[i] = blocks[i] | (heights[i] >= threshold_ ? std::uint16_t{0} : kNoBlock);
      out.ridge[i] = static_cast<Level>(heights[i]);
    }
    found = {};
    for (bool any = false;; any = true) {
      std::uint16_t origin = kNoBlock;
      for (const std::uint16_t block : waiting) origin = std::min(origin, block);
      if (origin == kNoBlock) {
        if (any && limits_ != nullptr) keep_within_limits(limits_ + x, blocks, found);
        return any;
      }
      std::uint16_t last_block = 0;
      for (int i = 0; i < kLanes; ++i) {
        const auto block = static_cast<std::uint16_t>(waiting[i] - origin);
        const std::uint16_t taken = block < kBandBlocks ? kNoBlock : 0;
        out.block[i] = static_cast<Level>(block | ~taken);
        last_block = std::max(last_block, static_cast<std::uint16_t>(block & taken));
        waiting[i] |= taken;
      }
      const int origin_y = origin * kBlockPx;
      Band<Level> band(levels_ + x, stride_, frame_.image.height, origin_y, upcoming_, upcoming_end_);
      if (band.outline(last_block + 1, {coloured(), rules_.ambient * scale_}, out)) {
        Centres centres;
        find_centres(out, x, origin_y, centres);
        if (rules_.detector == Detector::GaussianFit) fit_gaussians(band, out, x, centres);
        if (rules_.detector == Detector::ZeroCrossing) cross_zero(band, out, centres);
        grade(out, centres, origin_y, found);
      }
      upcoming_ = band.upcoming();
    }
  }

  static HWY_INLINE void keep_within_limits(const LineLimits* limits, const std::uint16_t* blocks,
                                            Round& found) {
    static_assert(offsetof(LineLimits, first_px) == 0 && offsetof(LineLimits, last_px) == 4 &&
                  sizeof(LineLimits) == 16);
    const hn::CappedTag<float, kLanes> floats;
    float first_px[kLanes];
    float last_px[kLanes];
    for (int i = 0; i < kLanes; i += static_cast<int>(hn::Lanes(floats))) {
      hn::Vec<decltype(floats)> first, last, third, fourth;
      hn::LoadInterleaved4(floats, &limits[i].first_px, first, last, third, fourth);
      hn::StoreU(first, floats, first_px + i);
      hn::StoreU(last, floats, last_px + i);
    }
    for (int i = 0; i < kLanes; ++i) {
      const BlockMaxima<Level> line{nullptr, 0, INT32_MAX, first_px[i], last_px[i]};
      found.settled[i] &= int{blocks[i] >= line.first_block()} & int{blocks[i] < line.end_block()} &
                          int{found.position[i] >= first_px[i]} & int{found.position[i] <= last_px[i]};
    }
  }

  HWY_INLINE void find_centres(const Outlines& out, int x, int origin_y, Centres& centres) const {
    constexpr std::uint32_t kSumMask = std::numeric_limits<typename Band<Level>::Sum>::max();
    const int least_height = threshold_ * scale_;
    const int saturation = rules_.saturation;
    for (int i = 0; i < kLanes; ++i) {
      const std::uint32_t mass = out.mass[i];
      // The sum of weight x (last - row), which is exact as long as it cannot wrap around. Words never do.
      const std::uint32_t about_last =
          (out.running_mass[i] - mass * static_cast<std::uint32_t>(out.end - out.last[i])) & kSumMask;
      centres.sound[i] = int{out.outlined[i] != 0} &
                         int{mass * static_cast<std::uint32_t>(out.last[i] - out.first[i]) <= kSumMask} &
                         int{2 * (out.top[i] - out.ambient[i]) >= least_height};
      centres.saturated[i] = int{out.block_top[i] >= saturation};
      centres.moment[i] =
          static_cast<int>(mass * static_cast<std::uint32_t>(out.last[i] - out.top_at[i]) - about_last);
      centres.offset[i] =
          static_cast<float>(centres.moment[i]) / static_cast<float>(greater(static_cast<int>(mass), 1));
    }
    if (levels_are_raw()) return;
    int any = 0;
    for (int i = 0; i < kLanes; ++i)
      any |= centres.saturated[i] = centres.sound[i] & int{ridges_.raw_maxima[x + i] >= saturation};
    for (int i = 0; any != 0 && i < kLanes; ++i) {
      if (centres.saturated[i] != 0)
        centres.saturated[i] =
            int{frame_.channels(columns_.first + x + i, origin_y + out.top_at[i], false).own >= saturation};
    }
  }

  /// gaussian_fit().
  void fit_gaussians(const Band<Level>& band, const Outlines& out, int x, Centres& centres) const {
    using Fits = GaussianFits<kLanes>;
    const int clipped = levels_are_raw() ? rules_.saturation : INT32_MAX;
    if (!levels_are_raw() && !coloured()) {
      for (int i = 0; i < kLanes; ++i) centres.sound[i] &= int{ridges_.raw_maxima[x + i] < rules_.saturation};
    }
    Fits fits{};
    int first[kLanes], last[kLanes], top_at[kLanes], ambient[kLanes], height[kLanes];
    float span[kLanes], centre[kLanes];
    for (int i = 0; i < kLanes; ++i) {
      first[i] = centres.sound[i] != 0 ? out.first[i] : INT32_MAX;
      // NOLINTBEGIN(bugprone-signed-char-misuse): they are rows, and may be negative.
      last[i] = out.last[i];
      top_at[i] = out.top_at[i];
      // NOLINTEND(bugprone-signed-char-misuse)
      ambient[i] = out.ambient[i];
      height[i] = greater(out.top[i] - out.ambient[i], 1);
      span[i] = Fits::span(out.first[i], out.last[i]);
      centre[i] = centres.offset[i];
    }
    for (int row = out.begin; row <= out.end; ++row) {
      const Level* values = band.levels_in(row);
      int levels[kLanes], counts[kLanes];
      int any = 0;
      for (int i = 0; i < kLanes; ++i) {
        levels[i] = values[i] - ambient[i];
        counts[i] = int{row >= first[i]} & int{row <= last[i]} & Fits::takes(levels[i], height[i]) &
                    int{values[i] < clipped};
        any |= counts[i];
      }
      if (any == 0) continue;
      for (int i = 0; i < kLanes; ++i)
        fits.add(i, (static_cast<float>(row - top_at[i]) - centre[i]) / span[i], levels[i], height[i],
                 counts[i]);
    }
    for (int i = 0; i < kLanes; ++i) centres.offset[i] = fits.top(i, span[i], centre[i]);
  }

  /// zero_crossing(), where that lies no more than one pixel beside the centre of gravity's.
  static void cross_zero(const Band<Level>& band, const Outlines& out, Centres& centres) {
    constexpr int kPlaces = 4;
    int at[kLanes];
    int slopes[kPlaces][kLanes] = {};  // from at - 1 on
    for (int i = 0; i < kLanes; ++i) {
      const float offset = centres.sound[i] != 0 ? centres.offset[i] : 0;
      const int whole = static_cast<int>(offset);
      at[i] = out.top_at[i] + whole - int{static_cast<float>(whole) > offset};
    }
    for (int row = out.begin; row <= out.end; ++row) {
      const Level* values = band.levels_in(row);
      for (int i = 0; i < kLanes; ++i) {
        const int inside = centres.sound[i] & int{row >= out.first[i]} & int{row <= out.last[i]};
        const int level = greater(values[i] - out.ambient[i], 0) & -inside;
        const int width = out.fall[i] - out.rise[i] + 3;
        for (int place = 0; place < kPlaces; ++place) {
          const int k = row - (at[i] + place - 1);
          const int tap = greater(lesser(greater(k, -k), width - greater(k, -k)), 0);
          slopes[place][i] += (k < 0 ? -tap : tap) * level;
        }
      }
    }
    for (int i = 0; i < kLanes; ++i) {
      const int step = slopes[1][i] < 0 ? -1 : int{slopes[2][i] > 0};
      const int here = slopes[1 + step][i];
      const int next = slopes[2 + step][i];
      centres.sound[i] &= int{here >= 0} & int{next <= 0} & int{here != next} & int{at[i] > out.first[i]} &
                          int{at[i] < out.last[i]};
      centres.offset[i] = static_cast<float>(at[i] + step - out.top_at[i]) +
                          static_cast<float>(here) / static_cast<float>(here - next);
    }
  }

  HWY_INLINE void grade(const Outlines& out, const Centres& centres, int origin_y, Round& found) const {
    const PeakRules rules = rules_;
    const int threshold = threshold_ * scale_;
    const int scale_bits = scale_ / 2;  // of 1, 2 or 4
    for (int i = 0; i < kLanes; ++i) {
      const int height = greater(out.top[i] - out.ambient[i], 1);
      const PeakExtent extent{.top_at = out.top_at[i],
                              .top = height,
                              .rise = out.rise[i],
                              .fall = greater(out.fall[i], out.rise[i]),
                              .tilt = out.tilt[i],
                              .mass = greater(static_cast<int>(out.mass[i]) & -centres.sound[i], 1),
                              .moment = centres.moment[i]};
      const PeakGrade grade = grade_peak(extent, centres.saturated[i] != 0, rules, threshold);
      const int sound = centres.sound[i] & int{grade.width_16ths <= 16 * kLongestPlainRun};
      const int state = static_cast<int>(PeakState::Rejected) - grade.acceptable;
      static_assert(static_cast<int>(PeakState::Rejected) - 1 == static_cast<int>(PeakState::Selected));
      // Each column is in one band only, and the others add nothing to it.
      const auto bits = [&](int value) { return static_cast<std::uint32_t>(value & -sound); };
      const float position = static_cast<float>(origin_y + extent.top_at) + centres.offset[i];
      found.settled[i] |= sound;
      found.sizes[i] |= bits(lesser(height >> scale_bits, rules.full_scale)) | bits(grade.width_16ths) << 16;
      found.marks[i] |= bits(grade.confidence | state << 8 | centres.saturated[i] << 16);
      found.position[i] += sound != 0 ? position : 0;
      found.first[i] += static_cast<float>((origin_y + out.first[i]) & -sound);
      found.last[i] += static_cast<float>((origin_y + out.last[i]) & -sound);
    }
  }

  const FrameSignal& frame_;
  const LineRange columns_;
  const TileRidges& ridges_;
  const PeakRules rules_;
  const int threshold_;
  const LineLimits* const limits_;
  const Level* const levels_;
  const std::ptrdiff_t stride_;
  const int scale_;
  const std::uint8_t* upcoming_;
  const std::uint8_t* const upcoming_end_;
};

}  // namespace
#endif

void outline_columns_simd([[maybe_unused]] const FrameSignal& frame, LineRange columns,
                          [[maybe_unused]] const TileRidges& ridges, const PeakRules& rules,
                          [[maybe_unused]] int threshold, [[maybe_unused]] const LineLimits* limits,
                          Peak* peaks, [[maybe_unused]] const std::uint8_t* upcoming) {
  std::memset(static_cast<void*>(peaks), 0,
              static_cast<std::size_t>(columns.count * rules.peaks_per_line) * sizeof(Peak));
#if HWY_TARGET != HWY_SCALAR
  const auto find_in = [&]<class Level>(const Level* levels, std::ptrdiff_t stride) HWY_ATTR {
    ColumnGroup<Level> group(frame, columns, ridges, rules, threshold, limits, levels, stride, upcoming);
    constexpr int kLanes = ColumnGroup<Level>::kLanes;
    for (int done = 0; done < columns.count && columns.count >= kLanes; done += kLanes) {
      const int x = lesser(done, columns.count - kLanes);
      rules.peaks_per_line == 1 ? group.find_best(x, peaks) : group.find_several(x, peaks);
    }
  };
  if (!frame.plain_mono8()) return find_in(ridges.values.data(), ridges.block_step);
  find_in(frame.image.data + columns.first, static_cast<std::ptrdiff_t>(frame.image.stride_bytes()));
#endif
}

}  // namespace sheetlight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheetlight::cpu {

HWY_EXPORT(outline_columns_simd);

void outline_columns(const FrameSignal& frame, LineRange columns, const TileRidges& ridges,
                     const PeakRules& rules, int threshold, const LineLimits* limits, Peak* peaks,
                     const std::uint8_t* upcoming) {
  HWY_DYNAMIC_DISPATCH(outline_columns_simd)(frame, columns, ridges, rules, threshold, limits, peaks,
                                             upcoming);
}

}  // namespace sheetlight::cpu
#endif
