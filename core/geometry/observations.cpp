#include "core/geometry/observations.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/geometry/pose_json.hpp"

namespace sheetlight::calibration {
namespace {

Json flatten(const std::vector<Eigen::Vector2d>& pixels) {
  Json numbers = Json::array();
  for (const Eigen::Vector2d& pixel : pixels) {
    for (const double number : pixel) {
      numbers.push(number == std::round(number) ? Json(std::lround(number)) : Json(number));
    }
  }
  return numbers;
}

std::vector<Eigen::Vector2d> pixels_from(const Json& json) {
  const std::vector<double> numbers = json.numbers();
  const auto too_far = [](double number) { return std::abs(number) > 2 * limits::kPictureSidePx; };
  if (numbers.size() % 2 != 0 || std::ranges::any_of(numbers, too_far))
    json.reject(phrase("pairs of pixel coordinates"));
  std::vector<Eigen::Vector2d> pixels;
  for (std::size_t i = 0; i < numbers.size(); i += 2) pixels.emplace_back(numbers[i], numbers[i + 1]);
  return pixels;
}

View view_from(const Json& json, const Board& board) {
  View view{.name = json["name"].text(),
            .index = json["index"].integer_in(0, 1'000'000'000),
            .board = {.width = json["width"].integer_in(1, limits::kPictureSidePx),
                      .height = json["height"].integer_in(1, limits::kPictureSidePx),
                      .pixels = pixels_from(json["pixels"])}};
  if (json.has("ids")) {
    for (const Json& id : json["ids"].items())
      view.board.ids.push_back(id.integer_in(0, board.point_count() - 1));
  } else {
    for (int id = 0; id < board.point_count(); ++id) view.board.ids.push_back(id);
  }
  if (view.board.ids.size() != view.board.pixels.size()) {
    json["pixels"].reject(phrase("{} pairs of pixel coordinates", view.board.ids.size()));
  }
  if (json.has("stripe")) view.stripe_px = pixels_from(json["stripe"]);
  if (json.has("stripe_look")) view.stripe_look = stripe_look_from_json(json["stripe_look"]);
  if (json.has("base_from_flange")) view.flange_pose = pose_from_json(json["base_from_flange"]).matrix();
  return view;
}

}  // namespace

std::optional<StripeLook> usual_stripe(const Observations& observations) {
  std::vector<StripeLook> looks;
  for (const View& view : observations.views) {
    if (view.stripe_look) looks.push_back(*view.stripe_look);
  }
  if (looks.empty()) return std::nullopt;
  std::ranges::sort(looks, {}, &StripeLook::width_px);
  StripeLook usual{.width_px = looks[looks.size() / 2].width_px};
  for (const LaserColour colour : {LaserColour::Red, LaserColour::Green, LaserColour::Blue}) {
    if (4 * std::ranges::count(looks, colour, &StripeLook::colour) >= 3 * std::ssize(looks))
      usual.colour = colour;
  }
  return usual;
}

Json to_json(const Observations& observations) {
  Json views = Json::array();
  for (const View& view : observations.views) {
    Json json = Json::object({{"name", view.name},
                              {"index", view.index},
                              {"width", view.board.width},
                              {"height", view.board.height},
                              {"pixels", flatten(view.board.pixels)}});
    if (std::ssize(view.board.ids) != observations.board.point_count())
      json.set("ids", Json::array_of(view.board.ids));
    if (!view.stripe_px.empty()) json.set("stripe", flatten(view.stripe_px));
    if (view.stripe_look) json.set("stripe_look", to_json(*view.stripe_look));
    if (view.flange_pose) json.set("base_from_flange", pose_to_json(Eigen::Isometry3d(*view.flange_pose)));
    views.push(std::move(json));
  }
  Json rejected = Json::array();
  for (const RejectedView& view : observations.rejected) {
    rejected.push(Json::object({{"name", view.name}, {"reason", view.reason}}));
  }
  return Json::object({{"board", observations.board.spec()}, {"views", views}, {"rejected", rejected}});
}

Board board_from_json(const Json& json) {
  try {
    return Board::parse(json.text());
  } catch (const UsageError&) {
    json.reject(phrase("a board such as chess:9x6:25"));
  }
}

Observations observations_from_json(const Json& json) {
  Observations observations{.board = board_from_json(json["board"])};
  for (const Json& view : json["views"].items())
    observations.views.push_back(view_from(view, observations.board));
  if (!json.has("rejected")) return observations;
  for (const Json& view : json["rejected"].items()) {
    observations.rejected.push_back({view["name"].text(), view["reason"].text()});
  }
  return observations;
}

}  // namespace sheetlight::calibration
