#pragma once

#include <QColor>

class QWidget;

/// The window's look. Everything in `ui` is for the GUI thread unless it says otherwise.
namespace sheetlight::ui {

enum class Theme { Light, Dark };

enum class Colour {
  Window,  ///< Behind everything.
  Panel,   ///< Side panels and cards.
  Field,   ///< Inputs, lists and plots.
  Canvas,  ///< Behind pictures and the 3D view.
  Border,
  Text,
  MutedText,
  Accent,
  OnAccent,  ///< Text on Accent, Pass or Fail.
  Pass,
  Warning,
  Fail,
  Laser,
};

/// How a widget is dressed. Prefer these to style sheets, which do not follow the theme.
enum class Role {
  Plain,
  Title,    ///< A page's or step's name.
  Heading,  ///< A group's name.
  Muted,    ///< A hint under a control.
  Figure,   ///< A large number.
  Pass,     ///< Text in the colour of that name, as are the next two.
  Warning,
  Fail,
  PassBadge,  ///< A large verdict on a coloured ground, as are the next two.
  WarningBadge,
  FailBadge,
  Primary,  ///< The one button that leads on.
  Card,     ///< A QFrame with a border and the Panel colour.
};

/// Restyles the application. Every widget repaints, so ask for colour() while painting and keep none.
void apply_theme(Theme theme);
Theme current_theme();

QColor colour(Colour name);
QColor colour(Colour name, int alpha);

void set_role(QWidget* widget, Role role);

}  // namespace sheetlight::ui
