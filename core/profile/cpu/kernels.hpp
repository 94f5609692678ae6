#pragma once

#include <cstdint>
#include <new>
#include <vector>

#include "core/profile/line/track_light.hpp"
#include "core/profile/profile_job.hpp"

/// The CPU's passes over a tile of lines, in SIMD with run-time dispatch.
namespace sheetlight::cpu {

struct LineRange {
  int first = 0;
  int count = 0;
};

/// A tile's arrays are padded to this many entries, so that no loop over them needs a tail.
inline constexpr int kPadding = 64;
constexpr int padded(int count) { return (count + kPadding - 1) / kPadding * kPadding; }

/// A vector that straddles two cache lines costs twice as much to store.
template <class Entry>
struct CacheLineAllocator {
  using value_type = Entry;
  static constexpr std::align_val_t kLineBytes{64};

  Entry* allocate(std::size_t count) {
    return static_cast<Entry*>(::operator new(count * sizeof(Entry), kLineBytes));
  }
  void deallocate(Entry* entries, std::size_t /*count*/) { ::operator delete(entries, kLineBytes); }
  bool operator==(const CacheLineAllocator&) const = default;
};
template <class Entry>
using AlignedVector = std::vector<Entry, CacheLineAllocator<Entry>>;

/// The ridges of a column that are ranked: one for each of its peaks, and one that shows whether there are
/// more.
inline constexpr int kRanks = kMaxPeaks + 1;

/// The block maxima and highest ridge of each line of a tile. Its memory is reused from tile to tile.
struct TileRidges {
  AlignedVector<std::uint16_t> maxima;
  AlignedVector<std::uint16_t> best_height;
  AlignedVector<std::uint16_t> best_block;  ///< Meaningful where the height reaches the threshold.
  /// From rank_ridges(): the same two for each rank, `block_step` apart.
  AlignedVector<std::uint16_t> ranked_height;
  AlignedVector<std::uint16_t> ranked_block;
  /// For a stripe across any picture but plain Mono8: AnyLine::value() of each pixel, in rows that lie
  /// `block_step` apart, and each column's highest AnyLine::raw().
  AlignedVector<std::uint16_t> values;
  AlignedVector<std::uint16_t> raw_maxima;
  AlignedVector<std::uint16_t> row;
  int line_step = 0;
  int block_step = 0;
  int blocks = 0;

  [[nodiscard]] BlockMaxima<std::uint16_t> line(int i) const {
    return {maxima.data() + i * line_step + kRidgeReach * block_step, block_step, blocks};
  }
};

/// Up to a block of rows, and a range of their columns.
struct PixelRows {
  int first_y = 0;
  int count = 0;
  int first_x = 0;
  int end_x = 0;
};

/// Padded arrays that begin with the first of those columns.
struct RowLevels {
  std::uint16_t* maxima;  ///< Set to each column's highest FrameSignal::search().
  std::uint16_t* values;  ///< AnyLine::value(), except that ignored pixels have their own.
  std::ptrdiff_t values_step;
  std::uint16_t* raw_maxima;  ///< Raised to each column's highest AnyLine::raw().
};

void read_rows(const FrameSignal& frame, PixelRows rows, RowLevels out);
/// Gives each ignored pixel of whole columns the value that AnyLine takes from its neighbours.
void bridge_ignored(const FrameSignal& frame, LineRange columns, std::uint16_t* values, int values_step);

void find_ridges(const FrameSignal& frame, LineRange lines, int threshold, TileRidges& ridges);
/// After find_ridges() for a stripe that runs across: each column's ridges in the order of next_ridge().
void rank_ridges(int columns, int threshold, TileRidges& ridges);

/// Writes `rules.peaks_per_line` peaks for each line of the range. `limits` is null, or those of its first
/// line. `upcoming` is null, or the pixels that this thread will read next, which are fetched into the cache
/// meanwhile.
void find_peaks(const FrameSignal& frame, LineRange lines, const PeakRules& rules, const StripeLevels& levels,
                const LineLimits* limits, Peak* peaks, const std::uint8_t* upcoming = nullptr);

/// The common case of find_peaks(), many columns at a time, for a stripe that runs across. A column that it
/// cannot settle, such as one whose peak is faint, very wide or out of its limits, is left with the state
/// None in its first peak. Several peaks to a column need the ridges ranked.
void outline_columns(const FrameSignal& frame, LineRange columns, const TileRidges& ridges,
                     const PeakRules& rules, int threshold, const LineLimits* limits, Peak* peaks,
                     const std::uint8_t* upcoming);

/// triangulate() for the peaks of a tile, with the points laid out as ProfileResults says. With a `passage`,
/// it is follow_peak().
TileCounts triangulate_tile(const ProfileJob& job, const FrameTask& task, LineRange lines, const Peak* peaks,
                            ScanPoint* points, const Passage* passage, const KeptPictures& pictures);

}  // namespace sheetlight::cpu
