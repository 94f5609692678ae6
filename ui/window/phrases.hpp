#pragma once

namespace sheetlight::ui {

/// From now on the library's phrases go through the application's translators, in the empty context, and
/// name the window's controls where they would name a command's options.
void translate_phrases();

}  // namespace sheetlight::ui
