#include "ui/wizard/wizard_page.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QStackedWidget>

#include "ui/widgets/controls.hpp"
#include "ui/widgets/text.hpp"
#include "ui/wizard/panels/board_panel.hpp"
#include "ui/wizard/panels/capture_panel.hpp"
#include "ui/wizard/panels/method_panel.hpp"
#include "ui/wizard/panels/parts/layout.hpp"
#include "ui/wizard/panels/picture_panel.hpp"
#include "ui/wizard/panels/save_panel.hpp"
#include "ui/wizard/panels/verify_panel.hpp"
#include "ui/wizard/rig_tools.hpp"
#include "ui/wizard/step_list.hpp"

namespace sheetlight::ui {
namespace {

using calibration::Session;
using calibration::Step;
using calibration::StepState;

constexpr int kRailWidthPx = 170;
constexpr int kPanelWidthPx = 330;

Step after(Step step, int count) { return static_cast<Step>(static_cast<int>(step) + count); }

}  // namespace

class WizardPage::Parts {
 public:
  Parts(WizardPage& page, std::shared_ptr<Backend> backend, Path session_file)
      : flow(std::move(backend), std::move(session_file), &page), page_(page) {
    lay_out();
    connect_flow();
    connect_buttons();
    if (flow.can_resume()) {
      resume_->show_message(Banner::Kind::Information, tr("A calibration was left unfinished."));
      resume_->offer(tr("Resume"), [this] { flow.resume(); });
    }
    picture_->set_pattern(board_->pattern());
    refresh();
  }
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  /// The panels refer to the flow, so they go first.
  ~Parts() {
    flow.blockSignals(true);
    qDeleteAll(page_.findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
  }

  void set_rig(const std::optional<Rig>& rig, const Path& path) {
    current_rig_ = rig;
    board_->set_current_rig(rig);
    tools_->set_current_rig(rig);
    rig_path_ = path;
    refresh();
  }

  void offer_scans(const RefineChoices& scans) { tools_->offer_scans(scans); }

  WizardFlow flow;

 private:
  void lay_out() {
    auto* rail = new QVBoxLayout;
    steps_->setFixedWidth(kRailWidthPx);
    tools_->setFixedWidth(kRailWidthPx);
    rail->addWidget(steps_);
    rail->addStretch();
    rail->addWidget(tools_);

    for (QWidget* panel :
         std::initializer_list<QWidget*>{make_scrolling(board_), capture_, make_scrolling(verify_),
                                         make_scrolling(save_panel_), make_scrolling(method_)}) {
      panels_->addWidget(panel);
    }
    auto* body = new QHBoxLayout;
    body->setSpacing(14);
    body->addWidget(picture_, 1);
    body->addWidget(panels_);

    auto* footer = new QHBoxLayout;
    footer->addWidget(new TaskBar(flow.task()), 100);
    footer->addStretch(1);
    for (const auto& [button, name] : {std::pair{back_, "wizard_back"},
                                       {skip_, "wizard_skip"},
                                       {next_, "wizard_next"},
                                       {save_, "wizard_save"},
                                       {finish_, "wizard_finish"}}) {
      button->setObjectName(name);
      button->setMinimumWidth(100);
      footer->addWidget(button);
    }
    resume_->setObjectName("wizard_resume");
    mismatch_->setObjectName("wizard_mismatch");
    banner_->setObjectName("wizard_banner");
    title_->setObjectName("wizard_title");

    auto* column = new QVBoxLayout;
    column->setSpacing(6);
    column->addWidget(title_);
    column->addWidget(instructions_);
    middle_->setLayout(body);
    body->setContentsMargins(0, 0, 0, 0);
    column->addWidget(middle_, 1);
    column->addSpacing(4);
    column->addLayout(footer);
    auto* row = new QHBoxLayout(&page_);
    row->setContentsMargins(12, 12, 14, 12);
    row->setSpacing(18);
    row->addLayout(rail);
    row->addLayout(column, 1);
  }

  void connect_flow() {
    connect(&flow, &WizardFlow::changed, &page_, [this] { refresh(); });
    connect(&flow, &WizardFlow::message, banner_, &Banner::show_message);
    connect(&flow.task(), &Task::busy_changed, banner_, [this](bool busy) {
      if (busy && banner_->kind() == Banner::Kind::Error) banner_->clear();
    });
    connect(&flow, &WizardFlow::saved, &page_, [this](const Rig& rig, const Path& path) {
      banner_->show_message(Banner::Kind::Success, tr("Saved the rig as %1.").arg(path_text(path)));
      set_rig(rig, path);
      emit page_.rig_saved(rig, path);
    });
    connect(board_, &BoardPanel::board_changed, &page_, [this] {
      picture_->set_pattern(board_->pattern());
      refresh();
    });
    connect(tools_, &RigTools::start_angle_found, &page_, &WizardPage::start_angle_found);
    connect(board_, &BoardPanel::print_requested, tools_, &RigTools::ask_to_print);
    connect(capture_, &CapturePanel::view_chosen, picture_, &PicturePanel::show_view);
    connect(picture_, &PicturePanel::live_requested, capture_, &CapturePanel::clear_choice);
  }

  void connect_buttons() {
    connect(back_, &QPushButton::clicked, &page_, [this] {
      Step step = after(flow.session().step(), -1);
      while (flow.session().obstacle(step)) step = after(step, -1);
      flow.go_to(step);
    });
    connect(skip_, &QPushButton::clicked, &page_, [this] { flow.go_to(flow.session().next_step()); });
    connect(next_, &QPushButton::clicked, &page_, [this] {
      if (awaits_confirmation()) flow.edit([](Session& session) { session.confirm_table(); });
      flow.go_to(flow.session().next_step());
    });
    connect(save_, &QPushButton::clicked, save_panel_, &SavePanel::save);
    connect(finish_, &QPushButton::clicked, &page_, &WizardPage::finished);
  }

  [[nodiscard]] bool awaits_confirmation() const {
    return flow.session().step() == Step::Motion &&
           flow.session().state(Step::Motion) == StepState::Unconfirmed;
  }

  [[nodiscard]] QString why_not_next() const {
    const Step step = flow.session().step();
    if (flow.task().busy()) return tr("Wait for the work under way, or cancel it.");
    if (step == Step::Board) return board_->problem();
    if (awaits_confirmation() || flow.session().state(step) == StepState::Done) return {};
    if (flow.session().state(step) == StepState::Failed) {
      return tr("The rig failed its verification. Calibrate it again, or skip this step.");
    }
    if (flow.session().current_state() == StepState::Done)
      return tr("Another laser is not solved yet. Choose it in the list, and solve or clear its views.");
    if (flow.session().step_is_by_method()) return tr("Solve first.");
    return step == Step::Verify ? tr("Scan the artefact first, or skip this step.")
                                : tr("Capture views and solve first.");
  }

  void show_mismatch() {
    QString text;
    if (flow.camera_changed()) {
      text = tr("This calibration is of the camera %1, but the one connected is %2.")
                 .arg(to_qt(flow.session().camera().label()), to_qt(flow.watcher()->camera().label()));
    } else if (current_rig_ && flow.source()) {
      text = to_qt(camera_mismatch(*current_rig_, flow.source()->info()));
    }
    if (text == std::exchange(mismatch_text_, text)) return;
    mismatch_->show_message(Banner::Kind::Warning, text);
    if (flow.camera_changed()) mismatch_->offer(tr("Start again"), [this] { tools_->ask_to_start_again(); });
  }

  /// Over the picture they hide no control.
  void float_banners_over(QWidget& host) {
    for (Banner* banner : {resume_, mismatch_, banner_}) {
      if (banner->parentWidget() != &host) banner->float_over(host);
    }
  }

  void refresh() {
    const Session& session = flow.session();
    const Step step = session.step();
    const bool idle = !flow.task().busy();
    const bool last = step == Step::Save;
    const bool done = session.state(step) == StepState::Done;
    if (step != std::exchange(shown_step_, step)) {
      banner_->clear();
      save_panel_->propose(rig_path_);
      if (flow.watcher()) capture_->clear_choice();
    }
    if (flow.mode() != std::exchange(shown_mode_, flow.mode()) && flow.watcher()) capture_->clear_choice();
    if (!flow.can_resume() || session.unsaved()) resume_->clear();
    show_mismatch();
    title_->setText(StepList::title(step));
    instructions_->setText(steps_->instructions());
    const bool by_method = session.step_is_by_method();
    picture_->setVisible(!last && !by_method);
    float_banners_over(picture_->isHidden() ? *middle_ : *picture_);
    panels_->setCurrentIndex(step == Step::Board ? 0 : by_method ? 4 : takes_views(step) ? 1 : last ? 3 : 2);
    panels_->setMinimumWidth(kPanelWidthPx);
    panels_->setMaximumWidth(last || by_method ? QWIDGETSIZE_MAX : kPanelWidthPx);
    for (QWidget* widget :
         std::initializer_list<QWidget*>{steps_, tools_, panels_, back_, skip_, save_, resume_, mismatch_}) {
      widget->setEnabled(idle);
    }

    back_->setVisible(step != Step::Board);
    skip_->setVisible(step > Step::Camera && !last && !done && !awaits_confirmation());
    next_->setVisible(!last);
    next_->setText(awaits_confirmation() ? tr("Confirm") : tr("Next"));
    set_unavailable(next_, why_not_next());
    save_->setVisible(last);
    if (last) lead_with(*save_, "save", !done);
    finish_->setVisible(last && done && !session.rig().lasers.empty() &&
                        session.state(Step::Motion) == StepState::Done);
    if (session.unsaved() != std::exchange(unsaved_, session.unsaved()))
      emit page_.unsaved_work_changed(unsaved_);
  }

  WizardPage& page_;
  std::optional<Rig> current_rig_;
  Path rig_path_;
  Step shown_step_ = Step::Board;
  WizardFlow::Mode shown_mode_ = WizardFlow::Mode::Folders;
  QString mismatch_text_;
  bool unsaved_ = false;
  StepList* steps_ = new StepList(flow);
  RigTools* tools_ = new RigTools(flow);
  QLabel* title_ = make_label({}, Role::Title);
  QLabel* instructions_ = make_label({}, Role::Muted);
  Banner* resume_ = new Banner(&page_);
  Banner* mismatch_ = new Banner(&page_);
  Banner* banner_ = new Banner(&page_);
  PicturePanel* picture_ = new PicturePanel(flow);
  QWidget* middle_ = new QWidget;
  QStackedWidget* panels_ = new QStackedWidget;
  BoardPanel* board_ = new BoardPanel(flow);
  CapturePanel* capture_ = new CapturePanel(flow);
  VerifyPanel* verify_ = new VerifyPanel(flow);
  MethodPanel* method_ = new MethodPanel(flow);
  SavePanel* save_panel_ = new SavePanel(flow);
  QPushButton* back_ = make_button(tr("Back"), "back");
  QPushButton* skip_ = make_button(tr("Skip"));
  QPushButton* next_ = make_button(tr("Next"), "next", Role::Primary);
  QPushButton* save_ = make_button(tr("Save the rig"), "save", Role::Primary);
  QPushButton* finish_ = make_button(tr("Go on to scan"), "scan", Role::Primary);
};

WizardPage::WizardPage(std::shared_ptr<Backend> backend, Path session_file, QWidget* parent)
    : QWidget(parent), parts_(std::make_unique<Parts>(*this, std::move(backend), std::move(session_file))) {}

WizardPage::~WizardPage() = default;

void WizardPage::set_source(std::shared_ptr<FrameSource> source) {
  parts_->flow.set_source(std::move(source));
}

void WizardPage::use_demo() { parts_->flow.use_demo(); }

void WizardPage::set_stage(std::shared_ptr<Stage> stage) { parts_->flow.set_stage(std::move(stage)); }

void WizardPage::set_stripe_options(const std::optional<ProfileOptions>& options) {
  parts_->flow.set_stripe_options(options);
}

void WizardPage::set_rig(const std::optional<Rig>& rig, const Path& path) { parts_->set_rig(rig, path); }

void WizardPage::offer_scans(const RefineChoices& scans) { parts_->offer_scans(scans); }

void WizardPage::set_active(bool active) { parts_->flow.set_active(active); }

bool WizardPage::has_unsaved_work() const { return parts_->flow.session().unsaved(); }

}  // namespace sheetlight::ui
