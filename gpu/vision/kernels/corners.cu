#include "gpu/vision/kernels/common.cuh"

namespace sheetlight::gpu {
namespace {

using namespace vision;

/// A thread for each four pixels.
__global__ void shrink(GreyPixels finer, GreyPixels mono) {
  const int first = 4 * thread_x();
  const int y = thread_y();
  if (first >= mono.width || y >= mono.height) return;
  const std::uint8_t* upper = finer.row(finer_tenths(y) / 10);
  const std::uint8_t* lower = upper + finer.pitch;
  const int down = finer_tenths(y) % 10;
  const auto blended = [&](int x) { return upper[x] * (10 - down) + lower[x] * down; };
  std::uint32_t word = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int tenths = finer_tenths(min(first + i, mono.width - 1));
    word |= std::uint32_t{blend_columns(blended(tenths / 10), blended(tenths / 10 + 1), tenths % 10)}
            << (8 * i);
  }
  *reinterpret_cast<std::uint32_t*>(writable_row(mono, y) + first) = word;
}

// A tile yields the corners of 60x62 pixels. It scores one more on each side, and reads four more.
constexpr int kTileWidth = 60;
constexpr int kTileHeight = 62;
constexpr int kHalo = 4;
constexpr int kPitch = kTileWidth + 2 * kHalo;
constexpr int kRows = kTileHeight + 2 * kHalo;
constexpr int kFirstColumn = kCornerBorder / 4 * 4;
constexpr int kScored = (kTileWidth + 2) * (kTileHeight + 2);

/// Each test leaves few pixels, so the survivors are listed and the next test again fills whole warps.
template <int Block>
__global__ void __launch_bounds__(Block)
    find_corners(const __grid_constant__ FeaturePlan plan, const __grid_constant__ FeatureWork work,
                 const __grid_constant__ Tiles tiles) {
  __shared__ std::uint32_t pixel_words[kPitch * kRows / 4];
  __shared__ std::uint32_t score_words[kPitch * kRows / 4];
  __shared__ std::uint16_t listed[kScored];
  __shared__ std::int16_t corners[kScored];  // negative for a ring that is darker
  __shared__ int counts[3];
  __shared__ int first_slot;
  const auto* pixels = reinterpret_cast<const std::uint8_t*>(pixel_words);
  auto* scores = reinterpret_cast<std::uint8_t*>(score_words);

  const Tiles::Place place = tiles.of_this_block();
  const GreyPixels mono = plan.levels[place.picture];
  const int left = kFirstColumn + place.column * kTileWidth - kHalo;
  const int top = kCornerBorder + place.row * kTileHeight - kHalo;
  const int thread = static_cast<int>(threadIdx.x);
  const int threshold = plan.threshold;

  if (thread < 3) counts[thread] = 0;
  for (int i = thread; i < kPitch * kRows / 4; i += Block) {
    const std::uint8_t* row = mono.row(min(top + i / (kPitch / 4), mono.height - 1));
    pixel_words[i] =
        *reinterpret_cast<const std::uint32_t*>(row + min(left + i % (kPitch / 4) * 4, mono.pitch - 4));
    score_words[i] = 0;
  }
  __syncthreads();

  // A thread walks down part of one column, and lists what it found with a single atomic.
  constexpr int kWalk = 64 * (kTileHeight + 2) / Block;
  const int column = kHalo - 1 + thread % 64;
  const int first_row = kHalo - 1 + thread / 64 * kWalk;
  if (thread % 64 < kTileWidth + 2 && left + column <= mono.width - kCornerBorder &&
      top + first_row <= mono.height - kCornerBorder) {
    const int first = first_row * kPitch + column;
    unsigned passed = 0;
#pragma unroll
    for (int i = 0; i < kWalk; ++i)
      passed |= unsigned{may_be_corner(pixels + first + i * kPitch, kPitch, threshold)} << i;
    int slot = passed == 0 ? 0 : atomicAdd(counts, __popc(passed));
    for (; passed != 0; passed &= passed - 1) {
      listed[slot++] = static_cast<std::uint16_t>(first + (__ffs(static_cast<int>(passed)) - 1) * kPitch);
    }
  }
  __syncthreads();
  for (int i = thread; i < counts[0]; i += Block) {
    const int sign = corner_sign(pixels + listed[i], kPitch, threshold);
    if (sign != 0) corners[atomicAdd(counts + 1, 1)] = static_cast<std::int16_t>(sign * listed[i]);
  }
  __syncthreads();
  for (int i = thread; i < counts[1]; i += Block) {
    const int at = abs(corners[i]);
    scores[at] =
        static_cast<std::uint8_t>(arc_margin(pixels + at, kPitch, corners[i] < 0 ? -1 : 1) - threshold);
  }
  __syncthreads();
  for (int i = thread; i < counts[1]; i += Block) {
    const int at = abs(corners[i]);
    const int x = at % kPitch;
    const int y = at / kPitch;
    if (x >= max(kHalo, kCornerBorder - left) &&
        x < min(kHalo + kTileWidth, mono.width - kCornerBorder - left) && y >= kHalo &&
        y < min(kHalo + kTileHeight, mono.height - kCornerBorder - top) &&
        is_local_best(scores + at, kPitch)) {
      listed[atomicAdd(counts + 2, 1)] = static_cast<std::uint16_t>(at);
    }
  }
  __syncthreads();
  const int count = counts[2];
  if (count == 0) return;
  if (thread == 0) first_slot = atomicAdd(work.corner_counts + place.picture, count);
  __syncthreads();

  // Eight lanes for each corner, seven of which sum a row of Harris's window.
  for (int first = thread / 32 * 4; first < count; first += Block / 8) {
    const int i = first + thread % 32 / 8;
    const int at = listed[min(i, count - 1)];
    Structure structure;
    if (thread % 8 < 7) structure.add_row(pixels + at + (thread % 8 - 3) * kPitch, kPitch);
    for (int half = 4; half > 0; half /= 2) {
      structure.xx += __shfl_xor_sync(kAllLanes, structure.xx, half);
      structure.xy += __shfl_xor_sync(kAllLanes, structure.xy, half);
      structure.yy += __shfl_xor_sync(kAllLanes, structure.yy, half);
    }
    if (thread % 8 != 0 || i >= count) continue;
    work.corners[place.picture][first_slot + i] =
        corner_key(structure.response(), left + at % kPitch, top + at / kPitch);
  }
}

constexpr int kSelectBlock = 1024;
constexpr int kDigitBits = 11;

/// The sum of `value` over this thread and those before it.
__device__ int block_scan(int value, int* warp_totals) {
  const int lane = static_cast<int>(threadIdx.x % 32);
  const int warp = static_cast<int>(threadIdx.x / 32);
  for (int step = 1; step < 32; step *= 2) {
    const int earlier = __shfl_up_sync(kAllLanes, value, step);
    if (lane >= step) value += earlier;
  }
  if (lane == 31) warp_totals[warp] = value;
  __syncthreads();
  return value + warp_sum(lane < warp ? warp_totals[lane] : 0);
}

/// A block for each level. A radix selection raises a floor under the keys until little more than the quota
/// is left above it, which usually takes one digit.
__global__ void __launch_bounds__(kSelectBlock)
    shortlist_corners(const __grid_constant__ FeaturePlan plan, const __grid_constant__ FeatureWork work) {
  __shared__ int histogram[1 << kDigitBits];
  __shared__ int warp_totals[kSelectBlock / 32];
  __shared__ int counts[FeatureOptions::kMostLevels];
  __shared__ int quotas[FeatureOptions::kMostLevels];
  __shared__ int cut_digit, above_cut, through_cut, listed;

  const int level = static_cast<int>(blockIdx.x);
  const int thread = static_cast<int>(threadIdx.x);
  if (thread < plan.level_count) counts[thread] = work.corner_counts[thread];
  __syncthreads();
  if (thread == 0) {
    allot_features(plan, counts, quotas);
    listed = 0;
  }
  __syncthreads();
  const CornerKey* keys = work.corners[level];
  const int quota = quotas[level];
  const int count = quota == 0 ? 0 : counts[level];

  CornerKey floor = 0;
  int above = 0;  // keys beyond all that share the floor's known digits
  for (int kept = count, known = 63; kept > quota + kShortlistSlack;) {
    const int shift = max(known - kDigitBits, 0);
    histogram[2 * thread] = histogram[2 * thread + 1] = 0;
    __syncthreads();
#pragma unroll 4
    for (int i = thread; i < count; i += kSelectBlock) {
      const CornerKey key = keys[i];
      if (key >> known == floor >> known) atomicAdd(histogram + ((key - floor) >> shift), 1);
    }
    __syncthreads();
    const int digit = (1 << kDigitBits) - 1 - 2 * thread;
    const int higher = histogram[digit];
    const int lower = histogram[digit - 1];
    const int through = above + block_scan(higher + lower, warp_totals);
    const int before = through - higher - lower;
    if (before < quota && through >= quota) {
      const bool in_higher = before + higher >= quota;
      cut_digit = in_higher ? digit : digit - 1;
      above_cut = in_higher ? before : before + higher;
      through_cut = in_higher ? before + higher : through;
    }
    __syncthreads();
    floor |= static_cast<CornerKey>(cut_digit) << shift;
    above = above_cut;
    kept = through_cut;
    known = shift;
  }

  int first_feature = 0;
  int all_corners = 0;
  for (int i = 0; i < level; ++i) {
    first_feature += quotas[i];
    all_corners += counts[i];
  }
  const int first = first_feature + level * kShortlistSlack;
#pragma unroll 4
  for (int i = thread; i < count; i += kSelectBlock) {
    const CornerKey key = keys[i];
    if (key >= floor) work.shortlisted[first + atomicAdd(&listed, 1)] = key;
  }
  __syncthreads();
  if (thread != 0) return;
  work.shortlists[level] = {first, listed, quota, first_feature};
  if (level == plan.level_count - 1) *work.totals = {first_feature + quota, all_corners + counts[level]};
}

/// Shared memory limits the tiles on a multiprocessor, so a device with little of it needs larger blocks.
int fullest_corner_block() {
  static const int block =
      2 * resident_blocks(find_corners<512>, 512) > resident_blocks(find_corners<256>, 256) ? 512 : 256;
  return block;
}

}  // namespace

void launch_shrinking(const GreyPixels& finer, const GreyPixels& mono, const Stream& stream) {
  shrink<<<pixel_grid(divide_up(mono.width, 4), mono.height), kPixelBlock, 0, stream.get()>>>(finer, mono);
  check_launch("shrinking a picture");
}

void launch_corners(const FeaturePlan& plan, const FeatureWork& work, int block, const Stream& stream) {
  Tiles tiles;
  for (int level = 0; level < plan.level_count; ++level) {
    tiles.add(divide_up(plan.levels[level].width - kCornerBorder - kFirstColumn, kTileWidth),
              divide_up(plan.levels[level].height - 2 * kCornerBorder, kTileHeight));
  }
  if (block == 0) block = fullest_corner_block();
  const auto kernel =
      block == 128 ? find_corners<128> : (block == 256 ? find_corners<256> : find_corners<512>);
  kernel<<<tiles.total(), static_cast<unsigned>(block), 0, stream.get()>>>(plan, work, tiles);
  shortlist_corners<<<static_cast<unsigned>(plan.level_count), kSelectBlock, 0, stream.get()>>>(plan, work);
  check_launch("finding corners");
}

}  // namespace sheetlight::gpu
