#include "core/profile/colour_vote.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace sheetlight {
namespace {

/// A thin ridge has fallen off this far to each side, and is still there this many lines on.
constexpr int kThinPx = 5;
constexpr int kContinuedLines = 6;
constexpr std::int64_t kThinWeight = 256;
/// No line's vote counts for more, so a long pale stripe outvotes a few glaring things. A thin white ridge is
/// capped lower, since a room has many.
constexpr std::int64_t kLoudestThinVote = 24;
constexpr std::int64_t kLoudestWhiteVote = 12;
constexpr std::int64_t kLoudestWideVote = 64;
/// A colour with this many times the votes of any other is the laser's, however white its stripe looks.
constexpr std::int64_t kClearLead = 2;

/// A pale stripe on a wall of another colour barely leads, so this much tint needs no lead.
constexpr int kLeadSlack = 24;

/// White counts for little. A colour counts only as far as it leads both others, since the core of a bright
/// red stripe turns magenta, and is then a thinner blue line than the stripe is a red one.
int tint_at(const AnyLine& line, int at) {
  const FrameSignal::Channels light = line.frame.channels(line.x(at), line.y(at));
  if (line.frame.colour == LaserColour::White) return (light.own + light.others) / 24;
  if (light.tint() <= 0) return 0;
  FrameSignal rival = line.frame;
  rival.colour = rival.colour == LaserColour::Green ? LaserColour::Red : LaserColour::Green;
  const int one = rival.channels(line.x(at), line.y(at)).own;
  return std::clamp(2 * (light.own - std::max(one, light.others - one)) + kLeadSlack, 0, light.tint());
}

}  // namespace

/// How far a line's thinnest ridge that its neighbours continue stands out, in the tint of `frame.colour`.
std::int64_t ColourVote::thin_ridge(const AnyLine& line, const LineLimits* limits) {
  const auto length = static_cast<std::size_t>(line.length);
  thin_.assign(length, INT32_MAX);
  for (const int aside : {0, -kContinuedLines, kContinuedLines}) {
    const AnyLine near{line.frame, std::clamp(line.line + aside, 0, line.frame.line_count() - 1),
                       line.length};
    tints_.resize(length);
    contrasts_.resize(length);
    for (int at = 0; at < line.length; ++at) tints_[at] = tint_at(near, at);
    const auto contrast = [&](int at, const auto& level) {
      return level(at) -
             std::max(level(std::max(at - kThinPx, 0)), level(std::min(at + kThinPx, line.length - 1)));
    };
    // A laser adds light, so its own channel rises too. A coloured rim on white paper only takes some away.
    const auto own = [&](int at) { return near.frame.channels(near.x(at), near.y(at)).own; };
    for (int at = 0; at < line.length; ++at) {
      contrasts_[at] = contrast(at, [&](int i) { return tints_[i]; });
      if (contrasts_[at] > 0) contrasts_[at] = std::min(contrasts_[at], contrast(at, own));
    }
    // A stripe may slope by a pixel a line.
    for (int at = 0; at < line.length; ++at) {
      if (thin_[at] <= 0) continue;
      const auto begin = contrasts_.begin() + std::max(at - std::abs(aside), 0);
      thin_[at] = std::min(
          thin_[at],
          *std::max_element(begin, contrasts_.begin() + std::min(at + std::abs(aside) + 1, line.length)));
    }
  }
  const LineLimits own = limits != nullptr ? limits[line.line] : LineLimits{};
  int best = 0;
  for (int at = 0; at < line.length; ++at) {
    if (static_cast<float>(at) >= own.first_px && static_cast<float>(at) <= own.last_px)
      best = std::max(best, thin_[at]);
  }
  return best;
}

LaserColour ColourVote::add(FrameSignal frame, const LineLimits* limits, bool briefly) {
  constexpr std::array kColours{LaserColour::White, LaserColour::Red, LaserColour::Green, LaserColour::Blue};
  const int speaker = briefly ? turns_taken_++ % kSampledLines : -1;
  for (std::size_t i = 0; i < kColours.size(); ++i) {
    frame.colour = kColours[i];
    int number = 0;
    for_sampled_lines(frame, [&](const AnyLine& line) {
      if (speaker >= 0 && speaker != number++) return;
      // Any ridge counts a little, for a stripe that is too wide to be thin.
      const std::int64_t any = std::min<std::int64_t>(
          line_.read(line, limits, [&](int at) { return tint_at(line, at); }).next_ridge(1).height,
          kLoudestWideVote);
      const std::int64_t thin =
          std::min(thin_ridge(line, limits), i == 0 ? kLoudestWhiteVote : kLoudestThinVote);
      votes_[i] += (speaker < 0 ? 1 : kSampledLines) * (kThinWeight * thin * thin + any * any);
    });
  }
  std::array<std::size_t, 3> ranks{1, 2, 3};
  std::ranges::sort(ranks, std::greater(), [&](std::size_t i) { return votes_[i]; });
  const std::int64_t best = votes_[ranks[0]];
  const bool leads = best > kClearLead * votes_[ranks[1]] + kThinWeight * kSampledLines;
  return leads || best > votes_[0] ? kColours[ranks[0]] : LaserColour::White;
}

}  // namespace sheetlight
