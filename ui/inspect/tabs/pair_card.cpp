#include "ui/inspect/tabs/pair_card.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QPushButton>
#include <QSpinBox>
#include <array>

#include "core/measure/kinds/kinds.hpp"
#include "ui/inspect/tabs/scan_choice.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

struct PairMethod {
  Words label;
  bool datums = false;
  std::array<const MeasureKind*, 3> kinds{};  ///< The last serves for any further pair.
};

std::vector<PairMethod> pair_methods() {
  const MeasureKind* face = &kinds::plane();
  const MeasureKind* hole = &kinds::hole();
  const MeasureKind* edge = &kinds::line();
  const MeasureKind* ball = &kinds::sphere();
  return {{Words("Places")},
          {Words("Balls"), false, {ball, ball, ball}},
          {Words("Holes"), false, {hole, hole, hole}},
          {Words("Datums: face, two holes"), true, {face, hole, hole}},
          {Words("Datums: face, two edges"), true, {face, edge, edge}},
          {Words("Datums: face, edge, hole"), true, {face, edge, hole}},
          {Words("Datums: three faces"), true, {face, face, face}}};
}

}  // namespace

struct PairCard::Clicking {
  QAbstractButton* button;
  Scan moving;
  Scan fixed;
  bool merge;
  AlignmentGuide guide;
};

PairCard::PairCard(const Workbench& bench)
    : bench_(bench),
      fixed_(new ScanChoice(bench, tr("Click the scan that stays in place"))),
      method_(named("pairs_method", make_choice({}))),
      count_(named("pairs_count", new QSpinBox)),
      turned_over_(named("pairs_turned_over", new QCheckBox(tr("The part was turned over")))) {
  for (const PairMethod& method : pair_methods()) method_->addItem(to_qt(method.label.text()), method.datums);
  count_->setRange(3, 12);
  turned_over_->setToolTip(
      tr("As the first datum, click a face in one scan, and in the other the table that it lay on"));
  QPushButton* apply = named("pairs_align", make_button(tr("Align"), "pick"));
  QPushButton* merge = named("pairs_merge", make_button(tr("Align and join"), "plus"));
  apply->setToolTip(tr("Click on the selected scan, and then the same on the other"));
  merge->setToolTip(tr("The same, and makes one scan of the two, such as a part's top and bottom"));
  auto* section = named("pairs_section", new Section(tr("Align by pairs or datums"), false));
  section->add(tr("Onto"), fixed_, tr("The scan or model that stays in place"));
  section->add(tr("By"), method_,
               tr("Balls, holes and datums are fitted, so they are far more exact than a click"));
  section->add(tr("Pairs"), count_);
  section->add(turned_over_);
  section->add(row({apply, merge}));
  lay_out(this, QBoxLayout::TopToBottom, 0, 0, {section});

  const auto follow_method = [this, section] {
    show_form_row(*section->form(), count_, !method_->currentData().toBool());
    show_form_row(*section->form(), turned_over_, method_->currentData().toBool());
  };
  connect(method_, &QComboBox::currentIndexChanged, this, follow_method);
  follow_method();
  for (QPushButton* button : {apply, merge}) {
    button->setCheckable(true);
    connect(button, &QPushButton::clicked, this, [=, this] { begin(button, button == merge); });
    connect(button, &QPushButton::toggled, this, [this](bool on) {
      if (!on) show_hidden_again();
    });
    bench_.follow(this, [this, button] {
      set_unavailable(button, bench_.document.scans().size() < 2 ? tr("Aligning needs a second scan.")
                                                                 : bench_.obstacle());
    });
  }
}

void PairCard::begin(QAbstractButton* button, bool merge) {
  const bool wanted = button->isChecked();
  bench_.pointer.cancel();
  if (!wanted) return;
  bench_.banner.clear();
  const PairMethod method = pair_methods().at(static_cast<std::size_t>(method_->currentIndex()));
  AlignmentGuide guide{.datums = method.datums, .turned_over = method.datums && turned_over_->isChecked()};
  for (int i = 0; i < (method.datums ? 3 : count_->value()); ++i) {
    const MeasureKind* kind = method.kinds.at(static_cast<std::size_t>(std::min(i, 2)));
    guide.pairs.push_back({{kind}, {kind}});
  }
  ask_on(std::make_shared<Clicking>(
             Clicking{button, *bench_.document.selected(), *fixed_->chosen(), merge, guide}),
         true);
}

void PairCard::ask_on(const std::shared_ptr<Clicking>& clicking, bool on_moving) {
  const Scan& scan = on_moving ? clicking->moving : clicking->fixed;
  std::vector<FeaturePair>& pairs = clicking->guide.pairs;
  QStringList prompts;
  for (const FeaturePair& pair : pairs) {
    const MeasureKind* kind = pair.moving.kind;
    const QString what = kind != nullptr ? to_qt(kind->places.at(0).text())
                         : on_moving     ? tr("Click a place")
                                         : tr("Click the same place");
    prompts << tr("%1, %2 of %3: %4")
                   .arg(to_qt(scan.name), QString::number(prompts.size() + 1), QString::number(pairs.size()),
                        what);
  }
  const auto done = [this, clicking, on_moving](const std::vector<Pick>& picks) {
    for (std::size_t i = 0; i < picks.size(); ++i) {
      FeaturePair& pair = clicking->guide.pairs[i];
      (on_moving ? pair.moving : pair.fixed).at_mm = picks[i].point_mm;
    }
    on_moving ? ask_on(clicking, false) : align(*clicking);
  };
  bench_.pointer.ask(clicking->button, prompts, done, pairs.back().moving.kind == &kinds::hole());
  // Each is clicked alone, since the two may lie in each other.
  for (const Scan& other : std::vector(bench_.document.scans())) {
    if (other.id != scan.id && other.visible) hidden_.push_back(other.id);
    bench_.document.set_visible(other.id, other.id == scan.id);
  }
}

void PairCard::show_hidden_again() {
  for (const ScanId id : std::exchange(hidden_, {})) bench_.document.set_visible(id, true);
}

void PairCard::align(const Clicking& clicking) {
  const auto work = [clicking, backend = bench_.inspector.backend()](const Progress& progress) {
    Workpiece piece{clicking.moving.name, *clicking.moving.cloud};
    const GuidedAlignment found =
        align_guided(piece, *clicking.fixed.cloud, clicking.fixed.name, clicking.guide, *backend(), progress);
    if (clicking.merge) {
      Workpiece moved = std::exchange(piece, {clicking.fixed.name, *clicking.fixed.cloud});
      found.turned_over ? join_sides(piece, std::move(moved), progress) : merge_scan(piece, moved);
    }
    return std::pair(std::move(piece), found.rms_mm);
  };
  bench_.task.run(tr("Aligning"), work, [this, clicking](std::pair<Workpiece, double> result) {
    auto& [piece, rms_mm] = result;
    if (clicking.merge) {
      bench_.derive({clicking.moving.id, clicking.fixed.id}, tr("%1, joined").arg(to_qt(clicking.fixed.name)),
                    std::move(piece.cloud), tr("Merge"));
    } else {
      bench_.replace(clicking.moving, std::move(piece.cloud), tr("Align"));
    }
    bench_.tell(tr("Aligned: the pairs agree to %1 mm RMS.").arg(number_text(rms_mm, 3)), piece.warnings);
  });
}

}  // namespace sheetlight::ui
