#include "core/base/setting.hpp"

#include <algorithm>
#include <atomic>

namespace sheetlight {

namespace {

std::atomic<SettingNames> setting_names = SettingNames::Keys;

std::string as_control(const std::string& label) { return phrase("“{}”", label); }

}  // namespace

std::string Setting::key() const {
  std::string key(stored_as.empty() ? name : stored_as);
  std::ranges::replace(key, '-', '_');
  return key;
}

void name_settings_by(SettingNames names) { setting_names = names; }

std::string mention(const Setting& setting) {
  if (setting_names == SettingNames::Controls) return as_control(setting.label.text());
  if (setting_names == SettingNames::Flags) return fmt::format("--{}", setting.name);
  return fmt::format("`{}`", setting.key());
}

std::string mention(const SetTo& chosen) {
  const auto& [setting, word] = chosen;
  if (setting_names == SettingNames::Flags) return fmt::format("--{} {}", setting.name, word);
  if (setting_names == SettingNames::Keys) return fmt::format("`{}={}`", setting.key(), word);
  const auto choice = std::ranges::find(setting.choices, word, &SettingChoice::word);
  return as_control(phrase("{}: {}", setting.label.text(),
                           choice == setting.choices.end() ? std::string(word) : choice->label.text()));
}

std::string mention(const UserTask& task) {
  if (setting_names == SettingNames::Controls) return as_control(task.label.text());
  return fmt::format("sheetlight {}", task.command);
}

}  // namespace sheetlight
