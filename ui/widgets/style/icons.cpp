#include "ui/widgets/style/icons.hpp"

#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

// Q_INIT_RESOURCE, which keeps a static library's resources in the program, must be outside any namespace.
static void load_resources() { Q_INIT_RESOURCE(resources); }

namespace sheetlight::ui {
namespace {

/// Renders the SVG itself, so that no image plugin is needed and the colour can follow the theme.
class SvgIcon final : public QIconEngine {
 public:
  SvgIcon(QString resource, Colour tint) : resource_(std::move(resource)), tint_(tint) { load_resources(); }

  [[nodiscard]] QIconEngine* clone() const override { return new SvgIcon(resource_, tint_); }

  void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State state) override {
    const int side = std::min(area.width(), area.height());
    QRect square(0, 0, side, side);
    square.moveCenter(area.center());
    painter->drawPixmap(square, pixmap(square.size() * painter->device()->devicePixelRatioF(), mode, state));
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
    const bool disabled = mode == QIcon::Disabled;
    const QString ink = colour(disabled ? Colour::MutedText : tint_).name();
    const int side = std::min(size.width(), size.height());
    const QString key =
        QString("%1 %2 %3 %4 %5").arg(resource_, ink).arg(side).arg(size.width()).arg(disabled);
    QPixmap result;
    QFile file(resource_);
    if (side <= 0 || QPixmapCache::find(key, &result) || !file.open(QIODevice::ReadOnly)) return result;

    result = QPixmap(size.width(), side);  // what is wider than the square is a gap before a button's text
    result.fill(Qt::transparent);
    QPainter painter(&result);
    painter.setOpacity(disabled ? 0.55 : 1);
    QSvgRenderer(file.readAll().replace("currentColor", ink.toLatin1()))
        .render(&painter, QRectF(0, 0, side, side));
    painter.end();
    QPixmapCache::insert(key, result);
    return result;
  }

  QList<QSize> availableSizes(QIcon::Mode /*mode*/, QIcon::State /*state*/) override {
    return {{16, 16}, {32, 32}, {64, 64}, {128, 128}};
  }

 private:
  QString resource_;
  Colour tint_;
};

}  // namespace

QIcon icon(const QString& name, Colour tint) { return QIcon(new SvgIcon(":/icons/" + name + ".svg", tint)); }

QIcon application_icon() { return QIcon(new SvgIcon(":/sheetlight.svg", Colour::Text)); }

}  // namespace sheetlight::ui
