#pragma once

/// The choices in finding a stripe, in plain C++17 for the kernels.
namespace sheetlight {

/// Sums of 16-bit levels over a peak this wide still fit 32 bits.
inline constexpr int kWidestPeakPx = 160;

enum class Detector { CentreOfGravity, GaussianFit, ZeroCrossing };

/// What to look for in a colour picture. Auto decides from the first frames.
enum class LaserColour { Auto, Red, Green, Blue, White };

/// Which of a line's peaks become points. First is the one nearest the top, or the left.
enum class PeakSelection { Brightest, First, Last, Continuity, All };

}  // namespace sheetlight
