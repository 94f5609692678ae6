#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/json.hpp"
#include "core/cloud/point_cloud.hpp"

/// How CloudFacts follow their cloud through edits and files (docs/formats/clouds.md).
namespace sheetlight {

/// Notes that `count` frames were lost within `lost`. There are never more than 1000 ranges: after that a
/// range grows over the good frames up to the next loss.
void add_lost_frames(CloudFacts& facts, FrameRange lost, std::uint64_t count);

/// What holds of two clouds as one. Both must be relative to the same origin, and `frame_shift` is added to
/// the frame numbers of `second`.
CloudFacts merged(const CloudFacts& first, const CloudFacts& second, std::uint64_t frame_shift);

/// The same facts in other coordinates. `new_from_old` may also scale, equally in all directions.
CloudFacts moved(CloudFacts facts, const Eigen::Affine3d& new_from_old);

/// Only what is known, in true coordinates, for facts that are relative to `origin_mm`.
Json to_json(const CloudFacts& facts, const Eigen::Vector3d& origin_mm);
/// Throws InputError.
CloudFacts facts_from_json(const Json& json, const Eigen::Vector3d& origin_mm);

/// The same as short lines for a file's comments, each of the form `sheetlight KEY JSON`.
std::vector<std::string> fact_comments(const CloudFacts& facts, const Eigen::Vector3d& origin_mm);
bool is_fact_comment(std::string_view comment);
/// From such lines. Throws InputError.
CloudFacts facts_from_comments(std::span<const std::string> comments, const Eigen::Vector3d& origin_mm);

/// A line for people for each thing that is known.
std::vector<std::string> describe_facts(const CloudFacts& facts, const Eigen::Vector3d& origin_mm);

}  // namespace sheetlight
