#include "ui/window/phrases.hpp"

#include <QCoreApplication>

#include "core/base/setting.hpp"

namespace sheetlight::ui {

void translate_phrases() {
  set_translator([](std::string_view english) {
    return QCoreApplication::translate("", std::string(english).c_str()).toStdString();
  });
  name_settings_by(SettingNames::Controls);
}

}  // namespace sheetlight::ui
