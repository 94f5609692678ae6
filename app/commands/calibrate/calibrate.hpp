#pragma once

#include <memory>
#include <vector>

#include "app/cli/command.hpp"
#include "calibration/solve/solve.hpp"

/// What the calibrate commands share.
namespace sheetlight::cli {

/// The pictures of a board, and the board.
class BoardPictures {
 public:
  void describe(Arguments& arguments, const std::string& help);

  calibration::Observations observe_boards(Context& context) const;
  /// `twins` is empty, or names a board picture for each.
  calibration::Observations observe_stripes(Context& context, const std::vector<Path>& twins) const;

  /// For messages: the folder, or the first file.
  [[nodiscard]] const Path& origin() const { return paths_.front(); }

 private:
  [[nodiscard]] std::shared_ptr<Vision> vision(Context& context) const;

  std::vector<Path> paths_;
  calibration::Board board_;
};

void describe_output(Arguments& arguments, Path& output);

/// Writes the rig and reports, or throws the failure as an InputError that begins with `origin`.
Outcome conclude(const calibration::Result& result, const Path& origin, const Path& output, Context& context);

}  // namespace sheetlight::cli
