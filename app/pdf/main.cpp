// Reads a report's HTML from the standard input, and answers with its pages as PDF.
#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QFile>
#include <QGuiApplication>
#include <QLocale>
#include <QPainter>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgRenderer>
#include <QTextDocument>
#include <QTextTable>
#include <cstdio>

#include "core/base/helper_program.hpp"

namespace {

/// The width that a browser gives a report, which is scaled to the paper.
constexpr int kPageWidthPx = 960;
constexpr int kFooterPx = 30;
constexpr double kPaperMarginMm = 14;
/// Pixels of a drawing for each of the layout's: 330 to the inch.
constexpr double kDrawingScale = 2.5;

QImage drawn(QString svg, int width_px) {
  // A browser takes these for granted within HTML.
  svg.replace(" href=", " xlink:href=");
  svg.insert(4, R"( xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink")");
  QSvgRenderer renderer(svg.toUtf8());
  const QSizeF shape = renderer.viewBoxF().size();
  if (shape.isEmpty()) return {};
  QImage picture((shape * (kDrawingScale * width_px / shape.width())).toSize(), QImage::Format_RGB32);
  picture.fill(Qt::white);
  QPainter painter(&picture);
  painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
  renderer.render(&painter);
  return picture;
}

/// Qt's rich text has no inline SVG, so each drawing becomes a picture of the document.
QString with_drawings_as_pictures(QString html, QTextDocument& document) {
  const QRegularExpression stated_width(R"re(^<svg[^>]* width="(\d+)")re");
  for (qsizetype begin = 0; (begin = html.indexOf("<svg", begin)) >= 0; ++begin) {
    const qsizetype end = html.indexOf("</svg>", begin);
    if (end < 0) break;
    const QString svg = html.mid(begin, end + 6 - begin);
    const QRegularExpressionMatch stated = stated_width.match(svg);
    const int width_px = stated.hasMatch() ? qMin(stated.captured(1).toInt(), kPageWidthPx) : kPageWidthPx;
    const QImage picture = drawn(svg, width_px);
    const QString name = QString("drawing:%1").arg(begin);
    document.addResource(QTextDocument::ImageResource, QUrl(name), picture);
    html.replace(begin, svg.size(),
                 QString(R"(<img src="%1" width="%2" height="%3">)")
                     .arg(name)
                     .arg(width_px)
                     .arg(qRound(picture.height() / kDrawingScale)));
  }
  return html;
}

/// It takes no table's width from a style sheet either.
void widen_tables(QTextDocument& document) {
  for (QTextFrame* frame : document.rootFrame()->childFrames()) {
    auto* table = qobject_cast<QTextTable*>(frame);
    if (table == nullptr) continue;
    QTextTableFormat format = table->format();
    format.setWidth(QTextLength(QTextLength::PercentageLength, 100));
    format.setCellSpacing(0);
    // Only a list of results is this long, and each of its pages needs the heading.
    constexpr int kMostRowsWithoutHeading = 8;
    if (table->rows() > kMostRowsWithoutHeading) format.setHeaderRowCount(1);
    table->setFormat(format);
  }
}

QByteArray pages_of(QTextDocument& document) {
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  QPdfWriter writer(&buffer);
  const QString title = document.metaInformation(QTextDocument::DocumentTitle);
  writer.setTitle(title);
  writer.setCreator("Sheetlight");
  const bool letter = QLocale::system().measurementSystem() == QLocale::ImperialUSSystem;
  writer.setPageSize(QPageSize(letter ? QPageSize::Letter : QPageSize::A4));
  writer.setPageMargins(QMarginsF() + kPaperMarginMm, QPageLayout::Millimeter);
  const double scale = static_cast<double>(writer.width()) / kPageWidthPx;
  const QSizeF body(kPageWidthPx, writer.height() / scale - kFooterPx);
  document.setPageSize(body);

  QPainter painter(&writer);
  for (int page = 0; page < document.pageCount(); ++page) {
    if (page > 0) writer.newPage();
    painter.save();
    painter.scale(scale, scale);
    painter.setFont(document.defaultFont());
    painter.setPen(Qt::darkGray);
    const QRectF footer(0, body.height(), body.width(), kFooterPx);
    painter.drawText(footer.adjusted(0, 0, -body.width() / 5, 0), Qt::AlignBottom, title);
    painter.drawText(footer, Qt::AlignBottom | Qt::AlignRight,
                     QString("Page %1 of %2").arg(page + 1).arg(document.pageCount()));
    painter.translate(0, -page * body.height());
    document.drawContents(&painter, QRectF(QPointF(0, page * body.height()), body));
    painter.restore();
  }
  painter.end();
  return buffer.data();
}

}  // namespace

int main(int argc, char** argv) {
  // The pages must not depend on a desktop, or on whether there is one.
  qputenv("QT_QPA_PLATFORM", "offscreen");
  for (const char* name : {"QT_QPA_PLATFORMTHEME", "QT_SCALE_FACTOR", "DISPLAY"}) qunsetenv(name);
  QGuiApplication::setDesktopSettingsAware(false);
  const QGuiApplication application(argc, argv);
  QFont font("DejaVu Sans");
  font.setPixelSize(12);
  QGuiApplication::setFont(font);

  QFile request;
  QFile answer;
  if (!request.open(stdin, QIODevice::ReadOnly) ||
      !answer.open(sheetlight::kHelperAnswerDescriptor, QIODevice::WriteOnly))
    return 2;
  QTextDocument document;
  document.setDocumentMargin(0);
  document.setUseDesignMetrics(true);
  document.setHtml(with_drawings_as_pictures(QString::fromUtf8(request.readAll()), document));
  widen_tables(document);
  const QByteArray pdf = pages_of(document);
  return answer.write(pdf) == pdf.size() && answer.flush() ? 0 : 1;
}
