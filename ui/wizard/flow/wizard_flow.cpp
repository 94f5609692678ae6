#include "ui/wizard/flow/wizard_flow.hpp"

#include "acquisition/sources/saved_pictures.hpp"
#include "acquisition/stage/stage.hpp"
#include "core/geometry/rig_file.hpp"
#include "jobs/calibrate/from_pictures.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

using calibration::Hint;
using calibration::Result;
using calibration::Session;
using calibration::Step;
using calibration::StepState;

constexpr int kPollMs = 30;
constexpr int kKeptPictureWidthPx = 1280;

void write_session(const Path& file, const Session& session) {
  std::error_code reported_by_write;
  if (!session.unsaved()) {
    std::filesystem::remove(file, reported_by_write);
    return;
  }
  std::filesystem::create_directories(file.parent_path(), reported_by_write);
  write_file(file, session.to_json().dump());
}

}  // namespace

WizardFlow::WizardFlow(std::shared_ptr<Backend> backend, Path session_file, QObject* parent)
    : QObject(parent),
      backend_(std::move(backend)),
      session_file_(std::move(session_file)),
      keeper_(std::make_unique<Task>()) {
  std::error_code absent;
  resumable_ = std::filesystem::exists(session_file_, absent);
  connect(&timer_, &QTimer::timeout, this, &WizardFlow::poll);
  connect(&task_, &Task::busy_changed, this, &WizardFlow::changed);
  connect(&task_, &Task::failed, this,
          [this](const QString& text) { emit message(Banner::Kind::Error, text); });
  connect(keeper_.get(), &Task::failed, this, [this](const QString& text) {
    emit message(Banner::Kind::Warning, tr("This calibration cannot be resumed later: %1").arg(text));
  });
}

WizardFlow::~WizardFlow() {
  blockSignals(true);
  light_laser(false);
  const bool pending = keeper_->busy();
  keeper_.reset();
  try {
    if (pending) write_session(session_file_, session_);
  } catch (const Error& error) {
    qWarning("%s", error.what());
  }
}

void WizardFlow::set_source(std::shared_ptr<FrameSource> source) {
  if (source && !source->info().live) source.reset();
  if (source == source_ && mode_ != Mode::Demo) return;
  source_ = std::move(source);
  use_bench(source_ ? Mode::Live : Mode::Folders, source_ ? make_live_bench(source_, backend_) : nullptr);
}

void WizardFlow::use_demo() {
  if (mode_ == Mode::Demo) return;
  source_.reset();
  use_bench(Mode::Demo, make_demo_bench());
}

void WizardFlow::use_bench(Mode mode, std::unique_ptr<Bench> bench) {
  const bool was_active = active_;
  set_active(false);
  const bool demo_changes = (mode == Mode::Demo) != (mode_ == Mode::Demo);
  mode_ = mode;
  watcher_ = bench ? std::make_shared<Watcher>(std::move(bench), backend_) : nullptr;
  sight_.reset();
  exposure_us_.reset();
  capturing_ = false;
  if (demo_changes && !session_.unsaved()) {
    session_ = Session();
    start_over();
  }
  set_active(was_active);
  emit sighted();
}

void WizardFlow::set_stage(std::shared_ptr<Stage> stage) {
  light_laser(false);
  stage_ = std::move(stage);
  emit changed();
}

void WizardFlow::set_active(bool active) {
  active_ = active;
  if (!active) light_laser(false);
  refresh();
  if (active) {
    timer_.start(kPollMs);
    return;
  }
  timer_.stop();
  if (mode_ != Mode::Live) return;
  if (session_.step() == Step::Verify) task_.cancel();
  watcher_->wait_until_idle();
}

bool WizardFlow::camera_changed() const {
  return watcher_ && session_.camera().contradicts(watcher_->camera());
}

void WizardFlow::edit(const std::function<void(Session&)>& change) {
  const bool was_unsaved = session_.unsaved();
  change(session_);
  if (was_unsaved || session_.unsaved()) keep_session();
  refresh();
}

void WizardFlow::keep_session() {
  // A try of the demo must not cost the user a real calibration that is waiting to be resumed.
  if (session_file_.empty() || (resumable_ && mode_ == Mode::Demo)) return;
  resumable_ = false;
  keeper_->run(
      {}, [file = session_file_, session = session_](const Progress&) { write_session(file, session); },
      [] {});
}

void WizardFlow::refresh() {
  if (watcher_) {
    const auto& views = session_.views().observations.views;
    cue_ = watcher_->set_cue(!active_ || session_.step() == Step::Save
                                 ? std::nullopt
                                 : std::optional(Cue{.goal = session_.capture_goal(),
                                                     .next_index = views.empty() ? 0 : views.back().index + 1,
                                                     .capturing = capturing_,
                                                     .solved = session_.views().report && !capturing_,
                                                     .reference = reference_,
                                                     .exposure_us = exposure_us_}));
  }
  emit changed();
}

void WizardFlow::start_over(Rig kept) {
  task_.cancel();
  light_laser(false);
  pictures_.clear();
  capturing_ = false;
  Session fresh(std::move(kept));
  if (mode_ == Mode::Demo) {
    fresh.set_board(demo_board(calibration::BoardKind::Chess));
    fresh.set_motion_options({.type = MotionType::Linear, .origin_height_mm = 0});
    reference_.nominal_mm = std::min(reference_.nominal_mm, kLargestDemoArtefactMm);
  } else {
    fresh.set_board(session_.board());
    if (!fresh.rig().robot) fresh.set_method(session_.method());
  }
  edit([&](Session& session) { session = std::move(fresh); });
}

void WizardFlow::resume() {
  task_.run(
      tr("Resuming"),
      [file = session_file_](const Progress&) { return Session::from_json(Json::read(file)); },
      [this](Session resumed) {
        resumable_ = false;
        session_ = std::move(resumed);
        pictures_.clear();
        begin_step();
      });
}

void WizardFlow::go_to(Step step) {
  if (task_.busy() || session_.obstacle(step)) return;
  edit([&](Session& session) { session.go_to(step); });
  begin_step();
}

void WizardFlow::select_laser(int laser) {
  edit([&](Session& session) { session.select_laser(laser); });
  begin_step();
}

void WizardFlow::begin_step() {
  light_laser(false);
  const Step step = session_.step();
  const StepState state = session_.current_state();
  const bool wanted = takes_views(step) && !session_.step_is_by_method() && state != StepState::Done &&
                      state != StepState::Unconfirmed;
  const auto count = std::ssize(session_.views().observations.views);
  const bool enough = count >= session_.recommended_views() || !session_.views().pictures.empty();
  set_capturing(wanted && !enough);
  if (wanted && enough) {
    solve();
  } else if (step > Step::Motion && session_.wants_joint_refinement()) {
    task_.run(
        tr("Refining everything together"),
        [rig = session_.rig()](const Progress& progress) { return calibration::solve_all(rig, progress); },
        [this](const Result& result) {
          edit([&](Session& session) { session.accept_joint(result); });
          if (!result.solved()) emit message(Banner::Kind::Warning, to_qt(result.failure));
          emit entered();
        });
  } else {
    emit entered();
  }
}

void WizardFlow::set_capturing(bool on) {
  capturing_ = on && watcher_ && !camera_changed();
  refresh();
}

void WizardFlow::poll() {
  std::optional<Sight> sight = watcher_ ? watcher_->take() : std::nullopt;
  if (!sight) return;
  if (!sight->failure.empty()) {
    sight_.reset();
    emit message(Banner::Kind::Error, to_qt(sight->failure));
  } else {
    sight_ = std::move(sight);
  }
  emit sighted();
  if (capturing_ && sight_ && sight_->look.hint == Hint::Ready) capture();
}

QString WizardFlow::capture_obstacle() const {
  if (!watcher_) return tr("Connect a camera to capture live.");
  if (camera_changed()) return tr("This calibration was begun with another camera.");
  if (!takes_views(session_.step()) || task_.busy() || !sight_ || sight_->cue != cue_ || !sight_->look.view) {
    return session_.step() == Step::Laser ? tr("The board and the stripe must be in view.")
                                          : tr("The board must be in view.");
  }
  return sight_->look.hint == Hint::SamePose ? tr("This pose is captured already.") : QString();
}

QString WizardFlow::picture_key(const std::string& view_name) const {
  const int laser = session_.step() == Step::Laser ? session_.laser() : 0;
  return QStringLiteral("%1 %2 %3").arg(static_cast<int>(session_.step())).arg(laser).arg(to_qt(view_name));
}

QImage WizardFlow::captured_picture(const std::string& view_name) const {
  return pictures_.value(picture_key(view_name));
}

void WizardFlow::capture() {
  if (!capture_obstacle().isEmpty()) return;
  edit([&](Session& session) {
    const QImage& picture = sight_->picture;
    pictures_[picture_key(session.add_view(*sight_->look.view, watcher_->camera()))] =
        picture.width() > kKeptPictureWidthPx ? picture.scaledToWidth(kKeptPictureWidthPx) : picture;
  });
  if (capturing_ && std::ssize(session_.views().observations.views) == session_.recommended_views()) {
    solve();
  } else if (const auto step = session_.motion_options().expected_step;
             step && stage_follows_ && session_.step() == Step::Motion) {
    ask_stage([&](Stage& stage) { stage.jog(*step); });
  }
}

void WizardFlow::load_folder(const Path& pictures, const Path& twins) {
  set_capturing(false);
  BoardPictures files{.board = session_.board(),
                      .paths = {std::filesystem::absolute(pictures)},
                      .with_stripe = session_.step() == Step::Laser};
  if (!twins.empty()) files.twins = {twins};
  task_.run(
      tr("Looking for the board"),
      [files, backend = backend_](const Progress& progress) {
        return observe_pictures(files, [&] { return backend; }, progress);
      },
      [this](ObservedPictures found) {
        edit([&](Session& session) {
          session.set_views(std::move(found.observations), std::move(found.files));
        });
        solve();
      });
}

void WizardFlow::solve() {
  set_capturing(false);
  task_.run(
      tr("Solving"),
      [session = session_](const Progress& progress) {
        Result result = require_solved(session.solve(progress));
        if (session.step() == Step::Camera) {
          // An unfinished calibration outlives its pictures.
          std::vector<Path> pictures = session.views().pictures;
          std::erase_if(pictures, [](const Path& picture) { return !std::filesystem::exists(picture); });
          stamp_from_pictures(result.rig, pictures);
        }
        return result;
      },
      [this](Result result) {
        // The demo's views are further apart than the frames of its scans.
        if (mode_ == Mode::Demo && session_.step() == Step::Motion && session_.views().pictures.empty()) {
          result.rig.motion->step = demo_step_mm();
        }
        edit([&](Session& session) { session.accept(result); });
        emit solved();
      });
}

void WizardFlow::set_exposure_us(double exposure_us) {
  exposure_us_ = exposure_us;
  refresh();
}

void WizardFlow::set_reference(const calibration::Reference& reference) {
  reference_ = reference;
  refresh();
}

void WizardFlow::ask_stage(const std::function<void(Stage&)>& request) {
  try {
    if (stage_) request(*stage_);
  } catch (const Error& error) {
    emit message(Banner::Kind::Error, to_qt(error.what()));
  }
}

void WizardFlow::light_laser(bool on) {
  if (on == laser_lit_) return;
  ask_stage([&](Stage& stage) {
    stage.set_lasers(on ? 1U << session_.laser() : 0U);
    laser_lit_ = on;
  });
  emit changed();
}

void WizardFlow::save(const Path& path) {
  task_.run(
      tr("Saving"), [path, rig = session_.rig()](const Progress&) { write_rig(path, rig); },
      [this, path] {
        edit([](Session& session) { session.mark_saved(); });
        emit saved(session_.rig(), path);
      });
}

}  // namespace sheetlight::ui
