#pragma once

#include <cstdint>
#include <functional>

#include "acquisition/camera/loopback/loopback_camera.hpp"
#include "acquisition/simulator/demo.hpp"
#include "jobs/line/job.hpp"

/// A belt of small parts under a small camera, which is quick to render and to judge.
namespace sheetlight::test {

inline constexpr std::int64_t kFramesPerPart = 120;
inline constexpr double kPitchMm = 36;

enum class Flaw { None, WideHole, LowBoss, NoHole };

/// The flaw of each part, counted from 0; nothing leaves its place on the belt empty.
using BeltLoad = std::function<std::optional<Flaw>(std::int64_t part)>;

/// These parts, and then an empty belt.
BeltLoad load_of(std::vector<Flaw> flaws);

/// A plate of 30 by 20 mm with a hole and a boss. Each is shifted, turned and a few µm off in its own way.
sim::Scene small_part(std::int64_t number, Flaw flaw);

sim::Simulation small_belt(const BeltLoad& load);
/// The same belt, whose frames are rendered as the camera sends them.
LoopbackOptions belt_camera(const BeltLoad& load, double frames_per_s);
/// A recording of `parts` places on the belt.
void record_belt(const Path& path, const BeltLoad& load, std::int64_t parts);

/// Checks the hole's diameter, 8 mm, and then the boss's height, 3 mm. Without the anchor and the master that
/// `anchored` adds, it is judged faster.
Plan small_plan(bool anchored);
Job small_job(const std::string& source, bool anchored = false);

}  // namespace sheetlight::test
