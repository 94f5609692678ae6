#include "calibration/solve/observations.hpp"

#include <atomic>
#include <variant>

#include "calibration/boards/board_stripe.hpp"
#include "core/base/limits.hpp"
#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/pictures/pictures.hpp"

namespace sheetlight::calibration {
namespace {

using Outcome = std::variant<View, RejectedView>;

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
  return view;
}

/// `look` gives a picture's view, or throws the reason why there is none.
Observations observe(const std::vector<Path>& pictures, const Board& board, const Progress& progress,
                     const std::function<View(std::size_t)>& look) {
  std::vector<Outcome> outcomes(pictures.size());
  std::atomic<int> done = 0;
  parallel_for(pictures.size(), [&](std::size_t i) {
    progress.report(phrase("Finding the board"), done / static_cast<double>(pictures.size()));
    const std::string name = pictures[i].string();
    const auto rejected = [&](std::string_view reason) {
      if (reason.starts_with(name + ": ")) reason.remove_prefix(name.size() + 2);
      return RejectedView{name, std::string(reason)};
    };
    try {
      View view = look(i);
      view.name = name;
      view.index = static_cast<int>(i);
      outcomes[i] = std::move(view);
    } catch (const InputError& error) {
      outcomes[i] = rejected(error.what());
    } catch (const FileError& error) {
      outcomes[i] = rejected(error.what());
    }
    ++done;
  });
  Observations observations{.board = board};
  for (Outcome& outcome : outcomes) {
    if (auto* view = std::get_if<View>(&outcome)) {
      observations.views.push_back(std::move(*view));
    } else {
      observations.rejected.push_back(std::get<RejectedView>(std::move(outcome)));
    }
  }
  return observations;
}

}  // namespace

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
    views.push(std::move(json));
  }
  Json rejected = Json::array();
  for (const RejectedView& view : observations.rejected) {
    rejected.push(Json::object({{"name", view.name}, {"reason", view.reason}}));
  }
  return Json::object({{"board", observations.board.spec()}, {"views", views}, {"rejected", rejected}});
}

Observations observations_from_json(const Json& json) {
  Observations observations;
  try {
    observations.board = Board::parse(json["board"].text());
  } catch (const UsageError&) {
    json["board"].reject(phrase("a board such as chess:9x6:25"));
  }
  for (const Json& view : json["views"].items())
    observations.views.push_back(view_from(view, observations.board));
  if (!json.has("rejected")) return observations;
  for (const Json& view : json["rejected"].items()) {
    observations.rejected.push_back({view["name"].text(), view["reason"].text()});
  }
  return observations;
}

Observations observe_boards(const std::vector<Path>& pictures, const Board& board,
                            const DetectOptions& options, const Progress& progress) {
  return observe(pictures, board, progress, [&](std::size_t i) {
    Detection detection = detect_board(read_picture(pictures[i]).view(), board, options);
    if (!detection.found()) throw InputError(detection.reason);
    return View{.board = std::move(detection.view)};
  });
}

Observations observe_stripes(const std::vector<Path>& pictures, const std::vector<Path>& twins,
                             const Board& board, const DetectOptions& options, const Progress& progress) {
  if (!twins.empty() && twins.size() != pictures.size()) {
    throw InputError(
        phrase("there are {} stripe pictures but {} board pictures; give one of each for every pose",
               pictures.size(), twins.size()));
  }
  return observe(pictures, board, progress, [&](std::size_t i) {
    const Image picture = read_picture(pictures[i]);
    Image twin = twins.empty() ? Image() : read_picture(twins[i]);
    if (twin.bytes() == picture.bytes()) twin = {};
    const ImageView lit = twin.empty() ? picture.view() : twin.view();
    const Detection detection = detect_board(lit, board, options);
    if (!detection.found() && !twin.empty()) {
      throw InputError(phrase("in its board picture {}, {}", twins[i].filename().string(), detection.reason));
    }
    if (detection.fault == DetectionFault::TooDark) {
      throw InputError(phrase("too dark to see the board"),
                       remedy("give a lit picture of each pose with {}", setting::kBoardPictures));
    }
    BoardStripe stripe = find_board_stripe(picture.view(), twin.empty() ? nullptr : &lit, board, detection);
    if (!stripe.found()) throw InputError(stripe.reason);
    return View{.board = std::move(stripe.view), .stripe_px = std::move(stripe.pixels)};
  });
}

}  // namespace sheetlight::calibration
