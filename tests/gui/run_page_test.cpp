#include "ui/run/run_page.hpp"

#include <QAbstractButton>
#include <QMenuBar>
#include <QTest>
#include <QTreeWidget>

#include "tests/gui/operator.hpp"
#include "tests/support/hands.hpp"
#include "ui/run/boards.hpp"
#include "ui/run/part_picture.hpp"

namespace sheetlight::test {
namespace {

class RunGui : public Operator {
 protected:
  ui::Station& station() { return window->findChild<ui::RunPage*>()->station(); }

  void wait_for_no_dialog() {
    wait_until("the dialog to close", [&] { return window->findChild<QWidget*>("run_dialog") == nullptr; });
  }

  void stop_line() {
    click("run_start");
    wait_until("the line to stop", [&] { return !station().status().busy() && !station().busy(); });
  }
};

TEST_F(RunGui, MakesAJobLocksItRunsTheDemoLineAndOpensAReject) {
  open_window();
  review("start-with-line");
  click("step_run");
  review("run-empty");
  window->show_page(ui::Page::Start);
  click("start_line");
  wait_until("the demo line", [&] { return station().status().state == LineState::Running; });
  EXPECT_EQ(window->page(), ui::Page::Run);
  stop_line();

  station().set_paced(false);
  click("run_new");
  click("run_dialog_ok");
  EXPECT_CONTAINS(text_of("run_dialog_banner"), "ive the job a name");
  fill_in(find("job_name"), "Bracket");
  fill_in(find("next_serial"), "B-001");
  review("run-job");
  pick_file(folder / "bracket.job", [&] { click("run_dialog_ok"); });
  wait_until("the job", [&] { return station().job() && station().job()->name == "Bracket"; });
  wait_for_no_dialog();
  EXPECT_EQ(read_job(folder / "bracket.job").next_serial, "B-001");

  click("run_lock");
  fill_in(find("lock_name"), "Ada");
  fill_in(find("lock_password"), "sesame");
  fill_in(find("lock_again"), "sesame");
  review("run-lock");
  click("run_dialog_ok");
  wait_for_no_dialog();
  for (const char* name : {"run_new", "run_open", "run_change", "run_plc", "step_calibrate"})
    EXPECT_FALSE(find(name).isEnabled()) << name;
  EXPECT_FALSE(window->menuBar()->isEnabled());
  press(QKeySequence("Ctrl+2"));
  EXPECT_EQ(window->page(), ui::Page::Run);

  // A barcode reader types wherever the focus is.
  QTest::keyClicks(QApplication::focusWidget(), "4");
  QTest::keyClicks(QApplication::focusWidget(), "006381333931\r");
  click("run_start");
  wait_until("the first reject", [&] { return station().counts().failed > 0; });
  stop_line();
  EXPECT_EQ(station().parts().at(0)->trace.serial, "4006381333931");
  EXPECT_EQ(station().parts().at(1)->trace.serial, "B-001");
  EXPECT_EQ(text_of("run_failed"), std::to_string(station().counts().failed));
  EXPECT_CONTAINS(text_of("run_verdict"), "STOPPED\n");
  const std::vector<PartVerdict>& tiles = find<ui::VerdictRow>("run_tiles").verdicts();
  EXPECT_EQ(tiles.at(0), station().parts().back()->verdict);
  wait_until("the line's frames", [&] {
    return text_of("status_frames") == ui::count_text(station().status().frames).toStdString() + " frames";
  });
  EXPECT_GT(station().status().frames, 1000);

  auto& parts = find<QTreeWidget>("run_parts");
  const QTreeWidgetItem* reject = parts.findItems("FAIL", Qt::MatchExactly, 2).last();
  parts.scrollToItem(reject);
  QTest::mouseClick(parts.viewport(), Qt::LeftButton, {}, {20, parts.visualItemRect(reject).center().y()});
  auto& picture = find<ui::PartPicture>("run_picture");
  wait_until("the reject's picture", [&] { return !picture.busy(); });
  EXPECT_CONTAINS(text_of("run_verdict"), "FAIL\nStep is too large: 6.2");
  EXPECT_CONTAINS(text_of("run_verdict"), "Earlier part 5");
  EXPECT_EQ(picture.marks().at(0).what, "Step");
  EXPECT_EQ(find("run_trend_check").property("currentText"), "Step: Height, mm");
  review("run-reject");

  click("run_lock");
  type("lock_password", "guess");
  wait_until("the refusal", [&] { return text_of("run_dialog_banner").ends_with("not the password"); });
  type("lock_password", "sesame");
  wait_for_no_dialog();
  click("run_change");
  wait_until("the job's form", [&] { return window->findChild<QWidget*>("job_name") != nullptr; });
  fill_in(find("min_height_mm"), "2");
  click("run_dialog_ok");
  wait_until("the changed job",
             [&] { return station().job()->parts.min_height_mm == 2 && !station().parts().empty(); });
  wait_for_no_dialog();
  std::string changes;
  for (const LineEvent& event : station().history()->events(20))
    changes += event.by + " " + event.what + "\n";
  EXPECT_CONTAINS(changes,
                  "Ada locked the line\nAda gave a wrong password\nAda unlocked the line\n"
                  "Ada changed the job Bracket: min_height_mm from 1.0 to 2.0\n");

  click("run_statistics");
  save_screenshots(find("run_statistics_dialog"), "run-statistics");
  find("run_statistics_dialog").close();
  pick_file(folder / "all.csv", [&] { click("run_export"); });
  wait_until("the table", [&] { return std::filesystem::exists(folder / "all.csv"); });
  EXPECT_CONTAINS(read_file(folder / "all.csv"), ",B-004,,fail,Step,Bracket,");

  reject = parts.findItems("FAIL", Qt::MatchExactly, 2).last();
  QTest::mouseClick(parts.viewport(), Qt::LeftButton, {}, {20, parts.visualItemRect(reject).center().y()});
  wait_until("the reject's picture", [&] { return !picture.busy(); });
  click("run_inspect");
  EXPECT_EQ(window->page(), ui::Page::Inspect);
  EXPECT_EQ(window->document().selected()->name, "Part 5");
  EXPECT_GT(window->document().selected()->cloud->size(), 100'000U);
}

TEST_F(RunGui, OpensAJobThatIsDropped) {
  write_job(folder / "belt.job", {.name = "Belt",
                                  .source = "demo:belt",
                                  .plan = read_plan(source_path("resources/plans/demo-part.json"))});
  open_window();
  drop({folder / "belt.job"});
  wait_until("the job", [&] { return station().job() != nullptr; });
  EXPECT_EQ(window->page(), ui::Page::Run);
  EXPECT_EQ(text_of("run_state"), "Belt");
}

TEST_F(RunGui, AFaultIsShownAndALockedLineOpensAgain) {
  write_job(folder / "gone.job", {.name = "Gone",
                                  .source = folder / "gone.slrec",
                                  .plan = read_plan(source_path("resources/plans/demo-part.json"))});
  open_window({.remember = true});
  click("step_run");
  pick_file(folder / "gone.job", [&] { click("run_open"); });
  click("run_plc");
  fill_in(find("modbus"), "0");
  review("run-plc");
  click("run_dialog_ok");
  wait_for_no_dialog();
  click("run_start");
  wait_until("the fault", [&] { return text_of("run_verdict").starts_with("FAULT\ncannot read"); });
  review("run-fault");
  station().set_locked(true, {}, "sesame", {}, {});
  wait_until("the lock", [&] { return station().locked(); });

  open_window({.remember = true});
  wait_until("the locked line", [&] { return station().locked(); });
  EXPECT_EQ(window->page(), ui::Page::Run);
  EXPECT_CONTAINS(text_of("run_state"), "Modbus at 127.0.0.1:");
  station().set_locked(false, {}, "sesame", {}, {});
  wait_until("the unlocking", [&] { return !station().locked(); });
}

}  // namespace
}  // namespace sheetlight::test
