#pragma once

class QWidget;

namespace sheetlight::ui {

class Document;
class Session;

/// Opens the profile tools on the session's live profile.
QWidget* make_live_tools_button(Document& document, Session& session);

}  // namespace sheetlight::ui
