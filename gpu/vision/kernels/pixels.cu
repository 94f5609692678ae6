#include "gpu/vision/kernels/common.cuh"

namespace sheetlight::gpu {
namespace {

using namespace vision;

__global__ void take_brightness(ImageView picture, GreyPixels mono) {
  const int x = thread_x();
  const int y = thread_y();
  if (x < mono.width && y < mono.height) writable_row(mono, y)[x] = brightness_at(picture, x, y);
}

/// Four 8-bit or two 16-bit samples at once.
__device__ std::uint32_t packed_difference(std::uint32_t a, std::uint32_t b, const DifferenceWork& work) {
  if (work.full_scale == 255) return work.absolute ? __vabsdiffu4(a, b) : __vsubus4(a, b);
  const std::uint32_t mask = static_cast<std::uint32_t>(work.full_scale) * 0x10001U;
  return work.absolute ? __vabsdiffu2(a & mask, b & mask) : __vsubus2(a & mask, b & mask);
}

/// A thread for each 16 bytes.
__global__ void subtract_runs(const __grid_constant__ DifferenceWork work) {
  const std::size_t first = (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x) * sizeof(uint4);
  if (first + sizeof(uint4) <= work.bytes) {
    const uint4 a = *reinterpret_cast<const uint4*>(work.a + first);
    const uint4 b = *reinterpret_cast<const uint4*>(work.b + first);
    *reinterpret_cast<uint4*>(work.result + first) = {
        packed_difference(a.x, b.x, work), packed_difference(a.y, b.y, work),
        packed_difference(a.z, b.z, work), packed_difference(a.w, b.w, work)};
    return;
  }
  for (std::size_t i = first; i < work.bytes; i += 2) {
    const bool pair = i + 1 < work.bytes;
    const auto load = [&](const std::uint8_t* run) {
      return run[i] | (pair ? std::uint32_t{run[i + 1]} << 8 : 0U);
    };
    const std::uint32_t result = packed_difference(load(work.a), load(work.b), work);
    work.result[i] = static_cast<std::uint8_t>(result);
    if (pair) work.result[i + 1] = static_cast<std::uint8_t>(result >> 8);
  }
}

/// A thread for each sample. Neighbours share words, so each sets only its own bits.
__global__ void subtract_samples(ImageView a, ImageView b, bool absolute, std::uint32_t* result) {
  const int i = thread_x();
  const int y = thread_y();
  if (i >= samples_per_row(a) || y >= a.height) return;
  const std::int64_t bit = a.stride_bits * y + i * (bits_per_pixel(a.format) / samples_per_pixel(a.format));
  int field = difference_of(row_sample(a, i, y), row_sample(b, i, y), absolute);
  if (a.format == PixelFormat::Mono10Packed || a.format == PixelFormat::Mono12Packed) {
    const int low_bits = bit_depth(a.format) - 8;
    const int low = field & ((1 << low_bits) - 1);
    field = bit % 8 == 0 ? field >> low_bits | low << 8 : low | field >> low_bits << 4;
  }
  const std::uint64_t bits = static_cast<std::uint64_t>(field) << (bit % 32);
  atomicOr(result + bit / 32, static_cast<std::uint32_t>(bits));
  if (bits >> 32 != 0) atomicOr(result + bit / 32 + 1, static_cast<std::uint32_t>(bits >> 32));
}

/// A block for each row.
__global__ void __launch_bounds__(kBlock)
    sum_change(ImageView a, ImageView b, int threshold, unsigned long long* sums) {
  __shared__ unsigned totals[2];
  if (threadIdx.x < 2) totals[threadIdx.x] = 0;
  __syncthreads();
  const int y = static_cast<int>(blockIdx.x);
  int levels = 0;
  int changed = 0;
  for (int i = static_cast<int>(threadIdx.x); i < samples_per_row(a); i += kBlock) {
    const int difference = difference_of(row_sample(a, i, y), row_sample(b, i, y), true);
    levels += difference;
    changed += int{difference > threshold};
  }
  levels = warp_sum(levels);
  changed = warp_sum(changed);
  const unsigned lane = threadIdx.x % 32;
  if (lane < 2) atomicAdd(totals + lane, static_cast<unsigned>(lane == 0 ? levels : changed));
  __syncthreads();
  if (threadIdx.x < 2) atomicAdd(sums + threadIdx.x, totals[threadIdx.x]);
}

/// A thread follows one sample through the batch, so the sums are read and written once for all its pictures.
__global__ void accumulate(ImageView picture, std::size_t pitch_bytes, int count, SampleSums sums) {
  const int i = thread_x();
  const int y = thread_y();
  if (i >= samples_per_row(picture) || y >= picture.height) return;
  const std::size_t at = static_cast<std::size_t>(y) * samples_per_row(picture) + i;
  unsigned sum = 0;
  std::uint64_t squares = 0;
  unsigned minimum = sums.minimum[at];
  unsigned maximum = sums.maximum[at];
#pragma unroll 4
  for (int n = 0; n < count; ++n, picture.data += pitch_bytes) {
    const auto value = static_cast<unsigned>(row_sample(picture, i, y));
    sum += value;
    squares += value * value;
    minimum = min(minimum, value);
    maximum = max(maximum, value);
  }
  sums.sum[at] += sum;
  sums.squares[at] += squares;
  sums.minimum[at] = static_cast<std::uint16_t>(minimum);
  sums.maximum[at] = static_cast<std::uint16_t>(maximum);
}

__global__ void make_texels(ImageView picture, std::uint32_t* texels, int pitch_texels) {
  const int x = thread_x();
  const int y = thread_y();
  if (x >= picture.width || y >= picture.height) return;
  const Rgb colour = colour_at(picture, x, y);
  texels[y * pitch_texels + x] = static_cast<std::uint32_t>(colour.r | colour.g << 8 | colour.b << 16);
}

__global__ void sample_texture(cudaTextureObject_t texture, int width, int height, const Vector2* positions,
                               std::size_t count, std::uint32_t* texels) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const Vector2 position = positions[i];
  // The hardware keeps a weight to eight bits, which holds one fraction but not the product of two. So it
  // blends along the rows only.
  const float x = static_cast<float>(texture_coordinate(position.x, width) + 128) / 256;
  const int y = texture_coordinate(position.y, height);
  const float4 upper = tex2D<float4>(texture, x, static_cast<float>(y >> 8) + 0.5F);
  const float4 lower = tex2D<float4>(texture, x, static_cast<float>(y >> 8) + 1.5F);
  const auto level = [down = static_cast<float>(y & 255) / 256](float above, float below) {
    return static_cast<std::uint32_t>((above + down * (below - above)) * 255 + 0.5F);
  };
  texels[i] = level(upper.x, lower.x) | level(upper.y, lower.y) << 8 | level(upper.z, lower.z) << 16;
}

unsigned blocks_for(std::size_t threads, int block) {
  return static_cast<unsigned>((threads + block - 1) / block);
}

dim3 sample_grid(const ImageLayout& layout) { return pixel_grid(samples_per_row(layout), layout.height); }

}  // namespace

void launch_brightness(const ImageView& picture, const GreyPixels& mono, const Stream& stream) {
  take_brightness<<<pixel_grid(mono.width, mono.height), kPixelBlock, 0, stream.get()>>>(picture, mono);
  check_launch("making a picture grey");
}

void launch_difference(const DifferenceWork& work, int block, const Stream& stream) {
  const std::size_t threads = (work.bytes + sizeof(uint4) - 1) / sizeof(uint4);
  subtract_runs<<<blocks_for(threads, block), static_cast<unsigned>(block), 0, stream.get()>>>(work);
  check_launch("subtracting pictures");
}

void launch_sample_difference(const ImageView& a, const ImageView& b, bool absolute, std::uint32_t* result,
                              const Stream& stream) {
  subtract_samples<<<sample_grid(a), kPixelBlock, 0, stream.get()>>>(a, b, absolute, result);
  check_launch("subtracting pictures");
}

void launch_change(const ImageView& a, const ImageView& b, int threshold, unsigned long long* sums,
                   const Stream& stream) {
  sum_change<<<static_cast<unsigned>(a.height), kBlock, 0, stream.get()>>>(a, b, threshold, sums);
  check_launch("comparing pictures");
}

void launch_accumulation(const ImageView& first, std::size_t pitch_bytes, int count, const SampleSums& sums,
                         const Stream& stream) {
  accumulate<<<sample_grid(first), kPixelBlock, 0, stream.get()>>>(first, pitch_bytes, count, sums);
  check_launch("summing pictures");
}

void launch_texels(const ImageView& picture, std::uint32_t* texels, int pitch_texels, const Stream& stream) {
  make_texels<<<pixel_grid(picture.width, picture.height), kPixelBlock, 0, stream.get()>>>(picture, texels,
                                                                                           pitch_texels);
  check_launch("making a texture");
}

void launch_sampling(cudaTextureObject_t texture, int width, int height, const Vector2* positions,
                     std::size_t count, std::uint32_t* texels, const Stream& stream) {
  sample_texture<<<blocks_for(count, kBlock), kBlock, 0, stream.get()>>>(texture, width, height, positions,
                                                                         count, texels);
  check_launch("sampling a texture");
}

}  // namespace sheetlight::gpu
