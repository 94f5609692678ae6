#include "ui/pages/connect/connect_page.hpp"

#include <QDir>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QTabWidget>

#include "ui/pages/connect/camera_panel.hpp"
#include "ui/pages/connect/feature_tree.hpp"
#include "ui/pages/connect/stage_panel.hpp"
#include "ui/pages/stripe_view.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/picture_view.hpp"

namespace sheetlight::ui {
namespace {

/// People type an address or a device without its prefix.
QString camera_name(const QString& typed) {
  if (names_camera(typed.toStdString())) return typed;
  return (typed.startsWith('/') ? "v4l2:" : "gige:") + typed;
}

}  // namespace

ConnectPage::ConnectPage(Session& session, CameraSearch search, bool remember)
    : session_(session), search_(std::move(search)) {
  auto* stripe = new StripeView(session_);
  stripe->picture().setObjectName("connect_picture");
  auto* tabs = named("connect_tabs", new QTabWidget);
  auto* camera = new CameraPanel(session_, stripe->picture());
  auto* stage = new StagePanel(session_, stripe->picture(), remember);
  tabs->addTab(make_scrolling(camera), tr("Camera"));
  tabs->addTab(new FeatureTree(session_), tr("Features"));
  tabs->addTab(make_scrolling(stage), tr("Stage"));
  QWidget* side = column({tabs});
  side->layout()->setContentsMargins(0, 6, 0, 0);
  lay_out(this, QBoxLayout::LeftToRight, 0, 0,
          {with_width(make_scrolling(make_sources()), 34), rule(Qt::Vertical), stripe, rule(Qt::Vertical),
           with_width(side, 42)})
      ->setStretch(2, 1);

  for (const QString& device : QDir("/dev").entryList({"video*"}, QDir::System)) {
    add_camera("v4l2:/dev/" + device, tr("Webcam"));
  }
  connect(&task_, &Task::failed, banner_, &Banner::show_error);
  connect(&session_, &Session::state_changed, this, &ConnectPage::follow_session);
  connect(&session_, &Session::source_changed, this, [this] {
    if (!session_.source() || session_.source()->camera() == nullptr) return;
    encoder_->setText(to_qt(session_.settings().source.encoder_chunk));
    encoder_bits_->show_value(session_.settings().source.encoder_bits);
  });
  follow_session();
}

QWidget* ConnectPage::make_sources() {
  cameras_ = named("camera_list", new QListWidget);
  cameras_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  cameras_->setFixedHeight(fontMetrics().height() * 8);
  cameras_->hide();
  QPushButton* search = named("camera_search", make_button(tr("Search for cameras"), "refresh"));
  search->setToolTip(tr("Ask every network interface and the USB bus for GenICam cameras"));
  address_ = named("camera_address", new QLineEdit);
  address_->setPlaceholderText(tr("192.168.0.20"));
  address_->setAccessibleName(tr("Address"));
  address_->setToolTip(tr("A GigE camera's address, genicam:ID, or a webcam's device"));
  QPushButton* open = named("camera_connect", make_button(tr("Connect"), {}, Role::Primary));
  encoder_ = named("encoder_chunk", new QLineEdit);
  encoder_->setPlaceholderText(tr("None"));
  auto* more = new Section(tr("Encoder"), false);
  more->add(
      tr("Chunk"), encoder_,
      tr("The chunk that carries the count, such as CounterValue or Triggerinputcounter. It is read from the next connection."));
  encoder_bits_ = named("encoder_bits", new NumberBox(2, 64, 0, tr("bits")));
  encoder_bits_->setValue(sheetlight::SourceOptions().encoder_bits);
  more->add(tr("Width"), encoder_bits_, tr("The width at which the count wraps around, in bits"));
  banner_ = named("connect_banner", new Banner);

  connect(search, &QPushButton::clicked, this, &ConnectPage::search_cameras);
  connect(&task_, &Task::busy_changed, search, &QWidget::setDisabled);
  connect(cameras_, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
    if (item != nullptr) address_->setText(item->data(Qt::UserRole).toString());
  });
  connect(cameras_, &QListWidget::itemActivated, this, &ConnectPage::connect_camera);
  connect(address_, &QLineEdit::returnPressed, this, &ConnectPage::connect_camera);
  connect(open, &QPushButton::clicked, this, &ConnectPage::connect_camera);

  choosers_ = column({make_label(tr("Camera"), Role::Heading), search, new TaskBar(task_), cameras_,
                      make_label(tr("Or give its address:"), Role::Muted), row({address_, open}), more,
                      make_other_sources(), banner_});
  return column({make_present_source(), choosers_, nullptr}, kPanelMargin, 14);
}

QWidget* ConnectPage::make_other_sources() {
  QPushButton* demo = named("connect_demo", make_button(tr("Demo rig"), "demo"));
  demo->setToolTip(tr("A simulated camera, laser and machined part"));
  QPushButton* folder = make_button(tr("Folder of pictures…"), "folder");
  QPushButton* file = make_button(tr("Recording or video…"), "record");
  const auto choose = [this](const Path& path) {
    if (!path.empty()) emit source_chosen({.name = path_text(path)});
  };
  connect(demo, &QPushButton::clicked, this, [choose] { choose("demo"); });
  connect(folder, &QPushButton::clicked, this,
          [=, this] { choose(ask_folder(this, tr("Open a folder of pictures"))); });
  connect(file, &QPushButton::clicked, this,
          [=, this] { choose(ask_recording(this, tr("Open a recording or a video"))); });
  QWidget* others = column({make_label(tr("Without a camera"), Role::Heading), demo, folder, file});
  others->layout()->setContentsMargins(0, 8, 0, 0);
  return others;
}

QWidget* ConnectPage::make_present_source() {
  present_ = named("present_source", make_label({}));
  present_->setMinimumWidth(60);
  QToolButton* disconnect = keeping_room(named("disconnect", make_tool("close", {}, tr("Disconnect"))));
  connect(disconnect, &QToolButton::clicked, &session_, &Session::close);
  disconnect_ = disconnect;
  auto* card = new QFrame;
  set_role(card, Role::Card);
  lay_out(card, QBoxLayout::LeftToRight, 10, 4, {present_, disconnect_})->setStretch(0, 1);
  return card;
}

void ConnectPage::add_known_cameras(const QStringList& names) {
  for (const QString& name : names) {
    if (names_camera(name.toStdString())) add_camera(name, {});
  }
}

void ConnectPage::add_camera(const QString& name, const QString& description) {
  QListWidgetItem* item = nullptr;
  for (int i = 0; i < cameras_->count(); ++i) {
    if (cameras_->item(i)->data(Qt::UserRole) == name) item = cameras_->item(i);
  }
  if (item != nullptr && description.isEmpty()) return;
  if (item == nullptr) item = new QListWidgetItem(icon("camera"), {}, cameras_);
  item->setText((description.isEmpty() ? tr("Recent") : description) + "\n" + name);
  item->setData(Qt::UserRole, name);
  cameras_->show();
}

void ConnectPage::search_cameras() {
  banner_->clear();
  task_.run(
      tr("Searching"), [search = search_](const Progress&) { return search(); },
      [this](const std::vector<CameraIdentity>& found) {
        for (const CameraIdentity& camera : found) {
          add_camera(to_qt(camera.source), to_qt(camera.vendor + " " + camera.model + " " + camera.serial));
        }
        if (found.empty()) {
          banner_->show_message(Banner::Kind::Warning,
                                tr("No camera answered. Check its power and cable, or give its address."));
        }
      });
}

void ConnectPage::connect_camera() {
  const QString typed = address_->text().trimmed();
  if (typed.isEmpty()) {
    banner_->show_message(Banner::Kind::Information, tr("Type the camera's address, or search for it."));
    return;
  }
  banner_->clear();
  emit source_chosen(
      {.name = camera_name(typed),
       .adjust = [typed_in = encoder_->isModified(), chunk = encoder_->text().trimmed().toStdString(),
                  bits = qRound(encoder_bits_->value())](ScanSettings& settings) {
         // An empty field that nobody has touched must not erase what is remembered.
         if (chunk.empty() && !typed_in) return;
         settings.source.encoder_chunk = chunk;
         settings.source.encoder_bits = bits;
       }});
}

void ConnectPage::follow_session() {
  const Session::State state = session_.state();
  const QString busy = session_.scanning() ? tr("Stop the scan first.") : QString();
  set_unavailable(choosers_, busy);
  set_unavailable(disconnect_, busy);
  disconnect_->setVisible(state != Session::State::Disconnected);
  set_role(present_, session_.source() ? Role::Pass : Role::Muted);
  const QString name = session_.connection().name;
  const QString shown = names_camera(name.toStdString()) ? name : QDir(name).dirName();
  if (state == Session::State::Disconnected) {
    present_->setText(tr("Nothing is connected"));
  } else {
    present_->setText((session_.source() ? tr("Connected to %1") : tr("Connecting to %1…")).arg(shown));
  }
}

}  // namespace sheetlight::ui
