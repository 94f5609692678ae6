#include "gpu/vision/kernels/common.cuh"

namespace sheetlight::gpu {
namespace {

using namespace vision;

constexpr int kTile = 32;
constexpr int kOuter = kTile + 4;  // with the halo that a 3x3 filter and a 3x3 comparison read
constexpr int kInner = kTile + 2;
constexpr int kFitWarps = 4;
constexpr unsigned kLargestTileBlock = 512;

__global__ void halve(GreyPixels finer, GreyPixels mono) {
  const int x = thread_x();
  const int y = thread_y();
  if (x < mono.width && y < mono.height)
    writable_row(mono, y)[x] = halved(finer.row(2 * y), finer.row(2 * y + 1), x);
}

/// Finds a tile's edges and compacts them in shared memory, so that whole warps vote.
template <bool InShared>
__global__ void __launch_bounds__(kLargestTileBlock)
    vote(const __grid_constant__ CirclePlan plan, const __grid_constant__ CircleWork work,
         const __grid_constant__ Tiles tiles) {
  constexpr int kReach = kTile + 2 * kVotesPerEdge;
  __shared__ std::uint8_t pixels[kOuter * kOuter];
  __shared__ std::int16_t strengths[kInner * kInner];
  __shared__ std::uint16_t edges[kTile * kTile];
  __shared__ std::uint32_t near_cells[InShared ? 2 * kReach * kReach : 1];
  __shared__ int edge_count;

  const Tiles::Place place = tiles.of_this_block();
  const Band band = plan.bands[place.picture];
  const GreyPixels mono = plan.levels[band.level];
  const int left = place.column * kTile;
  const int top = place.row * kTile;
  const int thread = static_cast<int>(threadIdx.x);
  const int block = static_cast<int>(blockDim.x);
  const auto gradient_at = [&](int x, int y) { return sobel(pixels + (y + 2) * kOuter + x + 2, kOuter); };

  if (thread == 0) edge_count = 0;
  for (int i = thread; i < kOuter * kOuter; i += block) {
    pixels[i] = mono.row(min(max(top + i / kOuter - 2, 0),
                             mono.height - 1))[min(max(left + i % kOuter - 2, 0), mono.width - 1)];
  }
  __syncthreads();
  for (int i = thread; i < kInner * kInner; i += block) {
    strengths[i] = static_cast<std::int16_t>(edge_strength(gradient_at(i % kInner - 1, i / kInner - 1)));
  }
  __syncthreads();
  for (int i = thread; i < kTile * kTile; i += block) {
    const int x = i % kTile;
    const int y = i / kTile;
    const std::int16_t* strength = strengths + (y + 1) * kInner + x + 1;
    if (*strength >= plan.min_strength && left + x >= 2 && top + y >= 2 && left + x < mono.width - 2 &&
        top + y < mono.height - 2 && is_ridge(strength, kInner, gradient_at(x, y))) {
      edges[atomicAdd(&edge_count, 1)] = static_cast<std::uint16_t>(i);
    }
  }
  __syncthreads();
  if (edge_count == 0) return;

  const int side = (kTile >> band.cell_shift) + 2 * kVotesPerEdge;
  const int near_left = (left >> band.cell_shift) - kVotesPerEdge;
  const int near_top = (top >> band.cell_shift) - kVotesPerEdge;
  const auto add = [&](int x, int y, int dark, std::uint32_t votes) {
    if (x < 0 || y < 0 || x >= band.cells_x || y >= band.cells_y) return;
    atomicAdd(work.cells[place.picture] + (dark * band.cells_y + y) * band.cells_x + x, votes);
  };
  if constexpr (InShared) {
    for (int i = thread; i < 2 * side * side; i += block) near_cells[i] = 0;
    __syncthreads();
  }
  for (int i = thread; i < 2 * edge_count; i += block) {
    const int dark = i >= edge_count ? 1 : 0;
    if (!plan.wanted[dark]) continue;
    const int pixel = edges[i - dark * edge_count];
    const Edge edge = make_edge(left + pixel % kTile, top + pixel / kTile,
                                gradient_at(pixel % kTile, pixel / kTile), band.cell_shift);
    for (int distance = 1; distance <= kVotesPerEdge; ++distance) {
      const int x = edge.cell_x(distance, dark);
      const int y = edge.cell_y(distance, dark);
      if constexpr (InShared) {
        atomicAdd(near_cells + (dark * side + y - near_top) * side + x - near_left, edge.vote);
      } else {
        add(x, y, dark, edge.vote);
      }
    }
  }
  if constexpr (InShared) {
    __syncthreads();
    for (int i = thread; i < 2 * side * side; i += block) {
      if (near_cells[i] != 0)
        add(near_left + i % side, near_top + i / side % side, i / (side * side), near_cells[i]);
    }
  }
}

/// blockIdx.y is the polarity.
__global__ void __launch_bounds__(kLargestTileBlock)
    pick_peaks(const __grid_constant__ CirclePlan plan, const __grid_constant__ CircleWork work,
               const __grid_constant__ Tiles tiles) {
  __shared__ std::uint32_t cells[kOuter * kOuter];
  __shared__ std::int16_t scores[kInner * kInner];

  const int dark = static_cast<int>(blockIdx.y);
  if (!plan.wanted[dark]) return;
  const Tiles::Place place = tiles.of_this_block();
  const Band band = plan.bands[place.picture];
  const int left = place.column * kTile;
  const int top = place.row * kTile;
  const int thread = static_cast<int>(threadIdx.x);
  const int block = static_cast<int>(blockDim.x);
  const auto inside = [&](int x, int y) { return x >= 0 && y >= 0 && x < band.cells_x && y < band.cells_y; };

  for (int i = thread; i < kOuter * kOuter; i += block) {
    const int x = left + i % kOuter - 2;
    const int y = top + i / kOuter - 2;
    cells[i] = inside(x, y) ? work.cells[place.picture][(dark * band.cells_y + y) * band.cells_x + x] : 0;
  }
  __syncthreads();
  for (int i = thread; i < kInner * kInner; i += block) {
    const std::uint32_t* corner = cells + i / kInner * kOuter + i % kInner;
    std::uint32_t counters = 0;
    for (int cell = 0; cell < 9; ++cell) counters += corner[cell / 3 * kOuter + cell % 3];
    const bool real = inside(left + i % kInner - 1, top + i / kInner - 1);
    scores[i] = static_cast<std::int16_t>(real ? peak_score(counters, band.min_votes, plan.min_sides) : 0);
  }
  __syncthreads();
  for (int i = thread; i < kTile * kTile; i += block) {
    if (!is_local_best(scores + (i / kTile + 1) * kInner + i % kTile + 1, kInner)) continue;
    work.candidates[atomicAdd(&work.counters->candidates, 1)] = {
        static_cast<std::uint16_t>(left + i % kTile), static_cast<std::uint16_t>(top + i / kTile),
        static_cast<std::uint16_t>(place.picture), static_cast<std::uint16_t>(dark)};
  }
}

/// See outline.hpp.
struct WarpTeam {
  const Vector2* directions;  ///< Null asks for fast trigonometry.
  int lane;

  template <class F>
  __device__ void each(const F& f) const {
    __syncwarp();
    f(lane);
    __syncwarp();
  }
  template <class F>
  __device__ ConicSums sum(const F& f) const {
    ConicSums sums = f(lane);
#pragma unroll
    for (int half = kLanes / 2; half > 0; half /= 2) {
#pragma unroll
      for (float& term : sums.of) term += __shfl_xor_sync(kAllLanes, term, half);
    }
    return sums;
  }
  template <class F>
  __device__ int most(const F& f) const {
    const unsigned least_complement = warp_min(~static_cast<unsigned>(f(lane)));
    __syncwarp();
    return static_cast<int>(~least_complement);
  }
  __device__ Vector2 direction(int i) const {
    if (directions != nullptr) return directions[i];
    Vector2 way;
    __sincosf(static_cast<float>(i) * (6.2831853F / kOutlinePoints), &way.y, &way.x);
    return way;
  }
};

/// A warp for each candidate.
__global__ void __launch_bounds__(kFitWarps* kLanes)
    fit_candidates(const __grid_constant__ CirclePlan plan, const __grid_constant__ CircleWork work,
                   bool fast_trigonometry) {
  __shared__ Outline outlines[kFitWarps];
  const WarpTeam team{fast_trigonometry ? nullptr : work.directions, static_cast<int>(threadIdx.x)};
  const unsigned count = work.counters->candidates;
  for (unsigned i = threadIdx.y * gridDim.x + blockIdx.x; i < count; i += gridDim.x * kFitWarps) {
    const Candidate candidate = work.candidates[i];
    Circle circle;
    if (!fit_circle(team, outlines[threadIdx.y], plan, candidate, circle) || team.lane != 0) continue;
    const unsigned slot = atomicAdd(&work.counters->circles, 1);
    if (slot < work.circle_room) work.fitted[slot] = circle;
  }
}

/// A warp for each circle, which goes to the host in one write.
__global__ void __launch_bounds__(kFitWarps* kLanes) keep_distinct(const __grid_constant__ CircleWork work) {
  const unsigned found = work.counters->circles;
  if (blockIdx.x == 0 && threadIdx.x == 0 && threadIdx.y == 0) *work.circle_count = found;
  if (found > work.circle_room) return;
  for (unsigned i = threadIdx.y * gridDim.x + blockIdx.x; i < found; i += gridDim.x * kFitWarps) {
    bool beaten = false;
    for (unsigned j = threadIdx.x; j < found; j += kLanes) {
      beaten |= gives_way(work.fitted, static_cast<int>(i), static_cast<int>(j));
    }
    beaten = __any_sync(kAllLanes, beaten) != 0;
    if (threadIdx.x < sizeof(Circle) / sizeof(std::uint32_t)) {
      reinterpret_cast<std::uint32_t*>(work.distinct + i)[threadIdx.x] =
          beaten ? 0 : reinterpret_cast<const std::uint32_t*>(work.fitted + i)[threadIdx.x];
    }
  }
}

/// A small picture cannot fill the device, so its tiles get more threads each and finish sooner.
unsigned tile_block(unsigned tiles, int asked) {
  if (asked != 0) return static_cast<unsigned>(asked);
  const cudaDeviceProp& device = device_properties();
  const auto threads = static_cast<unsigned>(device.multiProcessorCount * device.maxThreadsPerMultiProcessor);
  unsigned block = kLargestTileBlock;
  while (block > 128 && block * tiles > threads) block /= 2;
  return block;
}

}  // namespace

void launch_halving(const GreyPixels& finer, const GreyPixels& mono, const Stream& stream) {
  halve<<<pixel_grid(mono.width, mono.height), kPixelBlock, 0, stream.get()>>>(finer, mono);
  check_launch("halving a picture");
}

void launch_votes(const CirclePlan& plan, const CircleWork& work, bool in_shared, int block,
                  const Stream& stream) {
  Tiles tiles;
  for (int i = 0; i < plan.band_count; ++i) {
    const GreyPixels& mono = plan.levels[plan.bands[i].level];
    tiles.add(divide_up(mono.width, kTile), divide_up(mono.height, kTile));
  }
  (in_shared ? vote<true>
             : vote<false>)<<<tiles.total(), tile_block(tiles.total(), block), 0, stream.get()>>>(plan, work,
                                                                                                  tiles);
  check_launch("voting for circles");
}

void launch_peaks(const CirclePlan& plan, const CircleWork& work, int block, const Stream& stream) {
  Tiles tiles;
  for (int i = 0; i < plan.band_count; ++i) {
    tiles.add(divide_up(plan.bands[i].cells_x, kTile), divide_up(plan.bands[i].cells_y, kTile));
  }
  pick_peaks<<<dim3(tiles.total(), 2), tile_block(2 * tiles.total(), block), 0, stream.get()>>>(plan, work,
                                                                                                tiles);
  check_launch("picking circles");
}

void launch_fits(const CirclePlan& plan, const CircleWork& work, bool fast_trigonometry,
                 const Stream& stream) {
  static const unsigned blocks = resident_blocks(fit_candidates, kFitWarps * kLanes);
  const dim3 block(kLanes, kFitWarps);
  fit_candidates<<<blocks, block, 0, stream.get()>>>(plan, work, fast_trigonometry);
  keep_distinct<<<blocks, block, 0, stream.get()>>>(work);
  check_launch("fitting circles");
}

}  // namespace sheetlight::gpu
