#include "ui/pages/start_page.hpp"

#include <QAbstractButton>
#include <QFileInfo>
#include <QLabel>
#include <QPainter>

#include "ui/widgets/parts.hpp"

namespace sheetlight::ui {
namespace {

class Card final : public QAbstractButton {
 public:
  Card(const QString& icon_name, const QString& title, QString detail) : detail_(std::move(detail)) {
    setIcon(ui::icon(icon_name, Colour::Accent));
    setText(title);
    setAccessibleDescription(detail_);
    setCursor(Qt::PointingHandCursor);
    setAttribute(Qt::WA_Hover);
    setFixedSize(fontMetrics().height() * 17, 100 + fontMetrics().height() * 5);
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const bool lit = underMouse() || hasFocus();
    painter.setPen(QPen(colour(lit ? Colour::Accent : Colour::Border), lit ? 1.5 : 1));
    painter.setBrush(colour(isDown() ? Colour::Field : Colour::Panel));
    painter.drawRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 10, 10);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour(Colour::Accent, 32));
    painter.drawRoundedRect(QRectF(20, 20, 44, 44), 9, 9);
    icon().paint(&painter, QRect(29, 29, 26, 26));

    const QRect words = rect().adjusted(20, 78, -20, -12);
    painter.setPen(colour(Colour::MutedText));
    painter.drawText(words.adjusted(0, fontMetrics().height() * 7 / 4, 0, 0), Qt::TextWordWrap, detail_);
    QFont bold = font();
    bold.setBold(true);
    bold.setPointSizeF(bold.pointSizeF() * 1.15);
    painter.setFont(bold);
    painter.setPen(colour(Colour::Text));
    painter.drawText(words, text());
  }

 private:
  QString detail_;
};

class Emblem final : public QWidget {
 public:
  Emblem() { setFixedSize(76, 76); }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    application_icon().paint(&painter, rect());
  }
};

}  // namespace

StartPage::StartPage() : recent_(column({}, 0, 0)) {
  auto* name = make_label(tr("Sheetlight"));
  QFont large = name->font();
  large.setPointSizeF(large.pointSizeF() * 2.6);
  name->setFont(large);
  auto* motto = make_label(tr("From a line of laser light to millimetres you can trust."), Role::Muted);
  motto->setWordWrap(false);
  QWidget* heading = row({new Emblem, column({nullptr, name, motto, nullptr}, 0, 2), nullptr}, 0, 16);
  heading->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);

  auto* demo = named("start_demo",
                     new Card("demo", tr("Scan the demo rig"),
                              tr("Watch a simulated machined part being scanned. No hardware is needed.")));
  auto* line =
      named("start_line", new Card("run", tr("Run the demo line"),
                                   tr("Parts come by on a belt and are judged. Every fifth is bad.")));
  connect(line, &Card::clicked, this, &StartPage::line_chosen);
  auto* camera =
      named("start_camera", new Card("camera", tr("Connect a camera"),
                                     tr("GigE Vision, USB3 Vision or a webcam, with or without a stage.")));
  auto* file =
      named("start_file", new Card("folder", tr("Open a file"),
                                   tr("A project, a cloud, a recording or a video. Or drop one here.")));
  connect(demo, &Card::clicked, this, &StartPage::demo_chosen);
  connect(camera, &Card::clicked, this, &StartPage::camera_chosen);
  connect(file, &Card::clicked, this, &StartPage::file_chosen);

  QWidget* content = column({heading, row({demo, line, camera, file}, 0, 16), recent_}, 0, 28);
  QBoxLayout* layout =
      lay_out(this, QBoxLayout::TopToBottom, 24, 0, {nullptr, row({nullptr, content, nullptr})});
  layout->setStretch(0, 4);
  layout->addStretch(5);
}

void StartPage::set_recent(const QStringList& names) {
  constexpr int kShown = 5;
  for (QWidget* old : recent_->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
    old->hide();
    old->deleteLater();
  }
  if (names.isEmpty()) return;
  auto* heading = make_label(tr("Recent"), Role::Heading);
  heading->setContentsMargins(4, 0, 0, 6);
  recent_->layout()->addWidget(heading);
  for (const QString& name : names.mid(0, kShown)) {
    const QFileInfo file(name);
    const QString shown =
        fontMetrics().elidedText(name, Qt::ElideMiddle, fontMetrics().height() * 44).replace("&", "&&");
    QToolButton* entry =
        make_tool(file.isDir() ? "folder" : (file.isAbsolute() ? "file" : "camera"), shown, name);
    connect(entry, &QToolButton::clicked, this, [this, name] { emit recent_chosen(name); });
    recent_->layout()->addWidget(entry);
  }
}

void StartPage::paintEvent(QPaintEvent* /*event*/) {
  QPainter(this).fillRect(rect(), colour(Colour::Window));
}

}  // namespace sheetlight::ui
