#include "ui/widgets/verdict_look.hpp"

#include <QCoreApplication>

#include "core/inspect/inspection.hpp"
#include "ui/widgets/style/icons.hpp"

namespace sheetlight::ui {

QString word_for(PartVerdict verdict) {
  return verdict == PartVerdict::Pass   ? QCoreApplication::translate("Verdict", "PASS")
         : verdict == PartVerdict::Fail ? QCoreApplication::translate("Verdict", "FAIL")
                                        : QCoreApplication::translate("Verdict", "INVALID");
}

Colour colour_of(PartVerdict verdict) {
  return verdict == PartVerdict::Pass   ? Colour::Pass
         : verdict == PartVerdict::Fail ? Colour::Fail
                                        : Colour::Warning;
}

QIcon icon_of(PartVerdict verdict, Colour tint) {
  return icon(verdict == PartVerdict::Pass   ? "check"
              : verdict == PartVerdict::Fail ? "error"
                                             : "warning",
              tint);
}

}  // namespace sheetlight::ui
