#pragma once

namespace sheetlight {

/// A stripe that runs across the picture has a position in each column; one that runs down it, in each
/// row. Either is called a line.
enum class StripeDirection { Across, Down };

}  // namespace sheetlight
