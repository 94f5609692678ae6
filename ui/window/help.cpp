#include "ui/window/help.hpp"

#include <QCoreApplication>
#include <QDesktopServices>
#include <QDialog>
#include <QDir>
#include <QFile>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QMenuBar>
#include <QRegularExpression>
#include <QScreen>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

#include "ui/widgets/parts.hpp"

// A static library's resources must be asked for, from outside any namespace.
static void link_manual() { Q_INIT_RESOURCE(manual); }

namespace sheetlight::ui {
namespace {

struct Help {
  Q_DECLARE_TR_FUNCTIONS(Help)
};

constexpr const char* kManualFolder = ":/manual/";
constexpr int kManualPictureWidthPx = 680;

/// As links name a heading: "testing-a-rig".
QString anchor_of(const QString& heading) {
  static const QRegularExpression punctuation("[^\\w -]");
  return heading.toLower().remove(punctuation).replace(' ', '-');
}

QString manual_text(const QString& page) {
  QFile file(kManualFolder + page);
  return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

void dress_tables(QTextDocument& document) {
  for (QTextFrame* frame : document.rootFrame()->childFrames()) {
    auto* table = qobject_cast<QTextTable*>(frame);
    if (table == nullptr) continue;
    QTextTableFormat format = table->format();
    format.setBorderCollapse(true);
    format.setBorder(1);
    format.setBorderBrush(colour(Colour::Border));
    format.setCellPadding(5);
    format.setTopMargin(6);
    format.setBottomMargin(10);
    table->setFormat(format);
  }
}

class ManualPages final : public QTextBrowser {
 public:
  explicit ManualPages(QListWidget& contents) : contents_(contents) {
    setOpenLinks(false);
    document()->setDocumentMargin(18);
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
      if (!link.isRelative()) {
        QDesktopServices::openUrl(link);
        return;
      }
      const QUrl target = QUrl("/" + page_).resolved(link);
      open(target.path().mid(1), target.fragment());
    });
    connect(&contents_, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
      if (item != nullptr && item->data(Qt::UserRole) != page_) open(item->data(Qt::UserRole).toString());
    });
  }

  void open(const QString& page, const QString& anchor = {}) {
    const QString text = page.endsWith(".md") ? manual_text(page) : QString();
    if (text.isEmpty()) return;
    page_ = page;
    document()->setMarkdown(text, QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                      QTextDocument::MarkdownNoHTML);
    dress_tables(*document());
    moveCursor(QTextCursor::Start);
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
      if (block.blockFormat().headingLevel() == 0) continue;
      QTextCursor heading(block);
      QTextBlockFormat spaced;
      spaced.setTopMargin(16);
      spaced.setBottomMargin(6);
      heading.mergeBlockFormat(spaced);
      if (anchor_of(block.text()) != anchor) continue;
      moveCursor(QTextCursor::End);  // so that the heading ends up at the top
      setTextCursor(heading);
    }
    for (int i = 0; i < contents_.count(); ++i) {
      if (contents_.item(i)->data(Qt::UserRole) == page) contents_.setCurrentRow(i);
    }
  }

  QVariant loadResource(int /*type*/, const QUrl& name) override {
    const QImage picture(kManualFolder + QUrl("/" + page_).resolved(name).path().mid(1));
    return picture.width() > kManualPictureWidthPx
               ? picture.scaledToWidth(kManualPictureWidthPx, Qt::SmoothTransformation)
               : picture;
  }

 private:
  QListWidget& contents_;
  QString page_;
};

/// Replaces an earlier one of that name.
void open_help_window(QWidget* parent, const char* name, const QString& title, QSize size, QWidget* body) {
  delete parent->findChild<QDialog*>(name);
  auto* window = named(name, new QDialog(parent));
  window->setAttribute(Qt::WA_DeleteOnClose);
  window->setWindowTitle(title);
  lay_out(window, QBoxLayout::TopToBottom, kPanelMargin, 0, {body});
  window->resize(size.boundedTo(parent->screen()->availableSize() * 0.9));
  window->show();
}

QString key_row(const QString& keys, const QString& meaning) {
  return QString("<tr><td><b>%1</b></td><td>%2</td></tr>").arg(keys.toHtmlEscaped(), meaning.toHtmlEscaped());
}

QString key_rows(const QMenu& menu) {
  QString rows;
  for (const QAction* action : menu.actions()) {
    if (action->menu() != nullptr) rows += key_rows(*action->menu());
    if (!action->shortcut().isEmpty())
      rows += key_row(action->shortcut().toString(QKeySequence::NativeText), action->iconText());
  }
  return rows;
}

QString key_table(const QString& heading, const QString& rows) {
  return rows.isEmpty() ? rows
                        : QString(R"(<h3>%1</h3><table cellpadding="3">%2</table>)").arg(heading, rows);
}

}  // namespace

void show_manual(QWidget* parent, const QString& page) {
  link_manual();
  auto* contents = named("manual_contents", new QListWidget);
  contents->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  contents->setWordWrap(true);
  for (const char* folder : {"", "formats/"}) {
    for (const QString& file : QDir(QString(kManualFolder) + folder).entryList({"*.md"})) {
      auto* item = new QListWidgetItem(manual_text(folder + file).section('\n', 0, 0).mid(2));
      item->setData(Qt::UserRole, folder + file);
      contents->insertItem(folder + file == page ? 0 : contents->count(), item);
    }
  }
  auto* pages = named("manual_pages", new ManualPages(*contents));
  auto* search = named("manual_search", new QLineEdit);
  search->setPlaceholderText(Help::tr("Search the manual"));
  search->setClearButtonEnabled(true);
  QObject::connect(search, &QLineEdit::textChanged, contents, [contents](const QString& words) {
    for (int i = 0; i < contents->count(); ++i) {
      QListWidgetItem* item = contents->item(i);
      item->setHidden(!manual_text(item->data(Qt::UserRole).toString()).contains(words, Qt::CaseInsensitive));
    }
  });
  const auto find_next = [pages, search] {
    if (search->text().isEmpty() || pages->find(search->text())) return;
    pages->moveCursor(QTextCursor::Start);
    pages->find(search->text());
  };
  QObject::connect(search, &QLineEdit::returnPressed, pages, find_next);
  QObject::connect(contents, &QListWidget::itemClicked, pages, find_next);
  open_help_window(parent, "manual", Help::tr("Sheetlight manual"), {1040, 680},
                   row({with_width(column({search, contents}), 30), pages}, 0, 10));
  pages->open(page);
}

void show_keys(QWidget* parent, const QMenuBar& menus) {
  QStringList tables;
  for (const QAction* menu : menus.actions()) tables << key_table(menu->iconText(), key_rows(*menu->menu()));
  const QString mouse =
      key_table(Help::tr("In the 3D view"),
                key_row(Help::tr("Drag"), Help::tr("Orbit")) +
                    key_row(Help::tr("Right drag"), Help::tr("Pan")) +
                    key_row(Help::tr("Wheel"), Help::tr("Zoom")) +
                    key_row(Help::tr("Click"), Help::tr("Read a point")) +
                    key_row(Help::tr("Double click"), Help::tr("Orbit about a point")) +
                    key_row(Help::tr("Esc"), Help::tr("Put the tool down")) +
                    key_row(Help::tr("Del"), Help::tr("Delete what the lasso holds"))) +
      key_table(Help::tr("In a picture"), key_row(Help::tr("Wheel"), Help::tr("Zoom to the pixel")) +
                                              key_row(Help::tr("Double click"), Help::tr("Fit")));
  auto* text = named("keys_text", new QTextBrowser);
  text->setHtml(
      QString(R"(<table width="100%" cellpadding="8"><tr><td>%1</td><td>%2</td><td>%3</td></tr></table>)")
          .arg(tables.mid(0, 3).join(QString()), tables.mid(3).join(QString()), mouse));
  open_help_window(parent, "keys", Help::tr("Keys and mouse"), {860, 600}, text);
}

}  // namespace sheetlight::ui
