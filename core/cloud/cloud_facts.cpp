#include "core/cloud/cloud_facts.hpp"

#include <algorithm>
#include <array>

#include "core/base/phrase.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight {
namespace {

/// Keeps a file's header, and the memory of a scan that never ends, small.
constexpr std::size_t kMostLostRanges = 1000;
/// Common PLY and PCD readers take lines of up to 1024 characters.
constexpr std::size_t kRangesInALine = 16;
constexpr std::size_t kRangesShown = 8;
constexpr std::string_view kCommentMark = "sheetlight ";

/// Two scans of one setup that were aligned differ by about this much; a part that was turned over, by more.
constexpr double kSameDirection = 0.002;
constexpr double kSameTableMm = 0.1;

/// In the order of CloudFrame.
constexpr std::array<std::string_view, 4> kFrameWords{"unknown", "camera", "table", "robot-base"};

void enter_range(std::vector<FrameRange>& ranges, FrameRange lost) {
  auto at = std::ranges::upper_bound(ranges, lost.first, {}, &FrameRange::first);
  if (at != ranges.begin() && (lost.first <= std::prev(at)->last + 1 || ranges.size() >= kMostLostRanges)) {
    --at;
  } else {
    at = ranges.insert(at, lost);
  }
  at->last = std::max(at->last, lost.last);
  const auto joins = [&](const FrameRange& next) {
    return next.first <= at->last + 1 || ranges.size() > kMostLostRanges;
  };
  while (at + 1 != ranges.end() && joins(at[1])) {
    at->last = std::max(at->last, at[1].last);
    ranges.erase(at + 1);
  }
}

CloudFacts in_true_coordinates(const CloudFacts& facts, const Eigen::Vector3d& origin_mm) {
  return moved(facts, Eigen::Affine3d(Eigen::Translation3d(origin_mm)));
}

Eigen::Vector3d direction_from_json(const Json& json) {
  const Eigen::Vector3d direction = vector_from_json(json);
  if (!(std::abs(direction.norm() - 1) < 1e-3)) json.reject(phrase("a direction of length 1"));
  return direction.normalized();
}

std::uint64_t count_from_json(const Json& json) {
  if (json.integer() < 0) json.reject(phrase("0 or more"));
  return static_cast<std::uint64_t>(json.integer());
}

std::string lost_frames_text(const CloudFacts& facts) {
  std::string list;
  for (std::size_t i = 0; i < std::min(facts.lost_frames.size(), kRangesShown); ++i) {
    const auto [first, last] = facts.lost_frames[i];
    list += (i == 0 ? "" : ", ") + (first == last ? std::to_string(first) : phrase("{} to {}", first, last));
  }
  return phrase("Frames lost: {} ({}{})", facts.lost_frame_count, list,
                facts.lost_frames.size() > kRangesShown ? ", ..." : "");
}

}  // namespace

void add_lost_frames(CloudFacts& facts, FrameRange lost, std::uint64_t count) {
  facts.lost_frame_count += count;
  enter_range(facts.lost_frames, lost);
}

CloudFacts merged(const CloudFacts& first, const CloudFacts& second, std::uint64_t frame_shift) {
  const auto parallel = [](const Eigen::Vector3d& a, const Eigen::Vector3d& b) {
    return (a - b).norm() < kSameDirection;
  };
  CloudFacts both = first;
  if (first.frame != second.frame) both.frame = CloudFrame::Unknown;
  if (!first.up || !second.up || !parallel(*first.up, *second.up)) both.up.reset();
  if (!first.table || !second.table || !parallel(first.table->normal(), second.table->normal()) ||
      std::abs(first.table->offset() - second.table->offset()) > kSameTableMm) {
    both.table.reset();
  }
  both.table_removed = first.table_removed && second.table_removed;
  both.space_time = first.space_time && second.space_time;
  if (first.rig_hash != second.rig_hash) both.rig_hash.clear();
  if (first.complete != false && second.complete != true) both.complete = second.complete;
  both.lost_frame_count += second.lost_frame_count;
  for (const FrameRange& lost : second.lost_frames)
    enter_range(both.lost_frames, {lost.first + frame_shift, lost.last + frame_shift});
  return both;
}

CloudFacts moved(CloudFacts facts, const Eigen::Affine3d& new_from_old) {
  if (facts.up) facts.up = (new_from_old.linear() * *facts.up).normalized();
  if (facts.table) {
    facts.table =
        Eigen::Hyperplane<double, 3>((new_from_old.linear() * facts.table->normal()).normalized(),
                                     new_from_old * facts.table->projection(Eigen::Vector3d::Zero()));
  }
  return facts;
}

Json to_json(const CloudFacts& facts, const Eigen::Vector3d& origin_mm) {
  Json json = Json::object();
  if (facts.frame != CloudFrame::Unknown)
    json.set("frame", kFrameWords[static_cast<std::size_t>(facts.frame)]);
  if (facts.up) json.set("up", Json::array_of(*facts.up));
  if (const auto table = in_true_coordinates(facts, origin_mm).table) {
    json.set("table", Json::object({{"normal", Json::array_of(Eigen::Vector3d(table->normal()))},
                                    {"distance_mm", 0 - table->offset()}}));
  }
  if (facts.table_removed) json.set("table_removed", true);
  if (!facts.rig_hash.empty()) json.set("rig_hash", facts.rig_hash);
  if (facts.complete) json.set("complete", *facts.complete);
  if (facts.space_time) json.set("space_time", true);
  if (facts.lost_frame_count > 0) {
    Json ranges = Json::array();
    for (const FrameRange& lost : facts.lost_frames) ranges.push(Json::array({lost.first, lost.last}));
    json.set("lost_frame_count", facts.lost_frame_count).set("lost_frames", ranges);
  }
  return json;
}

CloudFacts facts_from_json(const Json& json, const Eigen::Vector3d& origin_mm) {
  CloudFacts facts;
  if (json.has("frame")) {
    // A frame that a later version names is simply not known here.
    const auto* word = std::ranges::find(kFrameWords, json["frame"].text());
    if (word != kFrameWords.end()) facts.frame = static_cast<CloudFrame>(word - kFrameWords.begin());
  }
  if (json.has("up")) facts.up = direction_from_json(json["up"]);
  if (json.has("table"))
    facts.table.emplace(direction_from_json(json["table"]["normal"]), -json["table"]["distance_mm"].number());
  facts.table_removed = json.has("table_removed") && json["table_removed"].boolean();
  if (json.has("rig_hash")) facts.rig_hash = json["rig_hash"].text();
  if (json.has("complete")) facts.complete = json["complete"].boolean();
  facts.space_time = json.has("space_time") && json["space_time"].boolean();
  if (json.has("lost_frame_count")) facts.lost_frame_count = count_from_json(json["lost_frame_count"]);
  for (const Json& range : json.has("lost_frames") ? json["lost_frames"].items() : std::vector<Json>()) {
    const FrameRange lost{count_from_json(range.at(0)), count_from_json(range.at(1))};
    if (lost.last < lost.first) range.reject(phrase("a first and a last frame"));
    enter_range(facts.lost_frames, lost);
  }
  return in_true_coordinates(facts, -origin_mm);
}

std::vector<std::string> fact_comments(const CloudFacts& facts, const Eigen::Vector3d& origin_mm) {
  const Json json = to_json(facts, origin_mm);
  std::vector<std::string> lines;
  for (const std::string& key : json.keys()) {
    const auto add = [&](const Json& value) {
      lines.push_back(fmt::format("{}{} {}", kCommentMark, key, value.dump()));
    };
    const std::vector<Json> ranges = key == "lost_frames" ? json[key].items() : std::vector<Json>();
    if (ranges.empty()) add(json[key]);
    for (std::size_t i = 0; i < ranges.size(); i += kRangesInALine)
      add(Json::array_of(std::span(ranges).subspan(i, std::min(kRangesInALine, ranges.size() - i))));
  }
  return lines;
}

bool is_fact_comment(std::string_view comment) { return comment.starts_with(kCommentMark); }

CloudFacts facts_from_comments(std::span<const std::string> comments, const Eigen::Vector3d& origin_mm) {
  Json facts = Json::object();
  Json ranges = Json::array();
  for (const std::string& comment : comments) {
    const std::string rest = comment.substr(kCommentMark.size());
    const std::string key = rest.substr(0, rest.find(' '));
    const Json value = Json::parse(rest.substr(key.size()), key);
    if (key != "lost_frames") facts.set(key, value);
    for (const Json& range : key == "lost_frames" ? value.items() : std::vector<Json>()) ranges.push(range);
  }
  return facts_from_json(facts.set("lost_frames", ranges), origin_mm);
}

std::vector<std::string> describe_facts(const CloudFacts& facts, const Eigen::Vector3d& origin_mm) {
  const auto text = [](const Eigen::Vector3d& v) {
    return fmt::format("{:.6g}, {:.6g}, {:.6g}", v[0], v[1], v[2]);
  };
  std::vector<std::string> lines;
  if (facts.frame != CloudFrame::Unknown)
    lines.push_back(phrase("Frame: {}", kFrameWords[static_cast<std::size_t>(facts.frame)]));
  if (facts.up) lines.push_back(phrase("Up: {}", text(*facts.up)));
  if (const auto table = in_true_coordinates(facts, origin_mm).table)
    lines.push_back(phrase("Table: {:.4f} mm along {}", 0 - table->offset(), text(table->normal())));
  if (facts.table_removed) lines.push_back(phrase("The table's points were removed"));
  if (!facts.rig_hash.empty()) lines.push_back(phrase("Rig: {}", facts.rig_hash));
  if (facts.complete)
    lines.push_back(*facts.complete ? phrase("The scan ran to its end") : phrase("The scan was cut short"));
  if (facts.space_time) lines.push_back(phrase("Placed by space-time analysis"));
  if (facts.lost_frame_count > 0) lines.push_back(lost_frames_text(facts));
  return lines;
}

}  // namespace sheetlight
