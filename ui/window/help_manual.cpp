#include <QCoreApplication>
#include <QDesktopServices>
#include <QFile>
#include <QLineEdit>
#include <QListWidget>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

#include "ui/widgets/parts.hpp"
#include "ui/widgets/side_window.hpp"
#include "ui/window/help.hpp"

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

/// The pages in the order of the manual's own index, under its headings.
void list_pages(QListWidget& contents) {
  static const QRegularExpression entry(R"(^## (.+)$|^- \[(.+?)\]\((.+?\.md)\))",
                                        QRegularExpression::MultilineOption);
  for (const QRegularExpressionMatch& found : entry.globalMatch(manual_text("README.md"))) {
    const QString heading = found.captured(1);
    auto* item = new QListWidgetItem(heading.isEmpty() ? found.captured(2) : heading, &contents);
    item->setData(Qt::UserRole, found.captured(3));
    if (heading.isEmpty()) continue;
    QFont bold = contents.font();
    bold.setBold(true);
    item->setFont(bold);
    item->setForeground(colour(Colour::Accent));
    item->setFlags(Qt::NoItemFlags);
  }
}

}  // namespace

void show_manual(QWidget* parent, const QString& page) {
  link_manual();
  auto* contents = named("manual_contents", new QListWidget);
  contents->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  contents->setWordWrap(true);
  list_pages(*contents);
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
  show_side_window(parent, "manual", Help::tr("Sheetlight manual"), {1040, 680},
                   row({with_width(column({search, contents}), 30), pages}, 0, 10));
  pages->open(page.section('#', 0, 0), page.section('#', 1));
}

}  // namespace sheetlight::ui
