#include "ui/profile/tool_palette.hpp"

#include <QApplication>
#include <QDrag>
#include <QMimeData>
#include <QMouseEvent>

#include "core/profile_tools/descriptions.hpp"
#include "ui/profile/profile_plot.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

class DraggedToolButton final : public QToolButton {
 public:
  explicit DraggedToolButton(const ProfileShapeInfo& shape) : shape_(shape.shape) {
    setObjectName("profile_" + to_qt(shape.name));
    setIcon(ui::icon("profile-" + to_qt(shape.name)));
    setIconSize({22, 22});
    setText(to_qt(shape.label.text()));
    setToolTip(ToolPalette::tr("%1. Drag it onto the profile, or click it to search all of it.")
                   .arg(to_qt(shape.summary.text())));
    setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setFocusPolicy(Qt::TabFocus);
  }

 protected:
  void mousePressEvent(QMouseEvent* event) override {
    pressed_at_ = event->pos();
    QToolButton::mousePressEvent(event);
  }
  void mouseMoveEvent(QMouseEvent* event) override {
    if (!isDown() || (event->pos() - pressed_at_).manhattanLength() < QApplication::startDragDistance())
      return;
    setDown(false);
    auto* carried = new QMimeData;
    carried->setData(ProfilePlot::kToolMimeType, QByteArray::number(static_cast<int>(shape_)));
    auto* drag = new QDrag(this);
    drag->setMimeData(carried);
    drag->setPixmap(icon().pixmap(iconSize()));
    drag->exec(Qt::CopyAction);
  }

 private:
  ProfileShape shape_;
  QPoint pressed_at_;
};

}  // namespace

ToolPalette::ToolPalette() {
  QBoxLayout* buttons = lay_out(this, QBoxLayout::LeftToRight, 0, 2, {});
  for (const ProfileShapeInfo& shape : profile_shapes_described()) {
    auto* button = new DraggedToolButton(shape);
    buttons->addWidget(button);
    connect(button, &QToolButton::clicked, this, [this, &shape] { emit chosen(shape.shape); });
  }
}

}  // namespace sheetlight::ui
