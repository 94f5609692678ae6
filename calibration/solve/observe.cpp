#include "calibration/solve/observe.hpp"

#include <atomic>
#include <variant>

#include "calibration/boards/board_stripe.hpp"
#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/pictures/pictures.hpp"

namespace sheetlight::calibration {
namespace {

using Outcome = std::variant<View, RejectedView>;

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
    return View{
        .board = std::move(stripe.view), .stripe_px = std::move(stripe.pixels), .stripe_look = stripe.look};
  });
}

}  // namespace sheetlight::calibration
