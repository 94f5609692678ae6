#include "acquisition/recording/recorder.hpp"

#include <atomic>
#include <mutex>
#include <system_error>

#include "acquisition/recording/record_writer.hpp"
#include "acquisition/recording/recording.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/profile/profile_options.hpp"

namespace sheetlight {
namespace {

using recording::RecordHead;
using recording::RecordKind;

std::string describe(const SourceInfo& source, const RecordingHeader& header) {
  return Json::object({{"format", recording::kFormatName},
                       {"version", kRecordingVersion},
                       {"source", source.name},
                       {"knows_region", source.knows_region},
                       {"knows_position", source.knows_position},
                       {"sensor_width", source.sensor_width},
                       {"sensor_height", source.sensor_height},
                       {"camera", source.camera},
                       {"rig", header.rig.is_null() ? source.rig : header.rig},
                       {"scan", header.scan.is_null() ? source.scan : header.scan}})
      .dump();
}

class Recorder final : public SourceFilter {
 public:
  Recorder(std::shared_ptr<FrameSource> source, Path path, RecordingHeader header, RecorderOptions options)
      : SourceFilter(std::move(source)),
        path_(std::move(path)),
        header_(std::move(header)),
        options_(options) {}
  ~Recorder() override { close(); }

  void start(const std::shared_ptr<FrameAllocator>& allocator) override {
    close();
    SourceFilter::start(allocator);
    source_ = info();
    totals_ = {};
    shed_ = 0;
    described_ = false;
    paused_ = false;
    changed_options_.reset();
    writer_.emplace(path_, options_.queue_bytes);
  }

  Delivery next(Clock::duration timeout) override {
    if (!writer_) return SourceFilter::next(timeout);
    if (!source_.live && !writer_->wait_for_room(timeout)) return {};
    const bool paused = paused_;
    Delivery delivery = SourceFilter::next(timeout);
    // The scanner makes no points of a paused frame, but still uses a laser-off picture for later ones.
    if (paused && (!delivery.frame || delivery.frame->info.lighting == Lighting::Laser)) return delivery;
    if (delivery.frame && source_.live && !writer_->wait_for_room({})) shed(delivery);
    totals_.lost_before += delivery.lost;
    if (delivery.frame) keep(*delivery.frame);
    if (writer_->failure()) close();
    return delivery;
  }

  void stop() override {
    // The source first, since it may have lasers to switch off.
    SourceFilter::stop();
    close();
  }

  void set_paused(bool paused) override {
    paused_ = paused;
    SourceFilter::set_paused(paused);
  }

  void note_options(const ProfileOptions& options) override {
    changed_options_ = std::make_shared<ProfileOptions>(options);
    SourceFilter::note_options(options);
  }

  std::vector<std::string> take_warnings() override {
    std::vector<std::string> warnings = SourceFilter::take_warnings();
    const std::scoped_lock lock(warnings_mutex_);
    for (std::string& warning : std::exchange(warnings_, {})) warnings.push_back(std::move(warning));
    return warnings;
  }

 private:
  void keep(const Frame& frame) {
    if (!std::exchange(described_, true)) {
      const std::string text = describe(info(), header_);
      writer_->add({.kind = RecordKind::Description},
                   {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
    }
    RecordHead head = totals_;
    head.layout = frame.image.layout();
    head.info = frame.info;
    if (changed_options_) head.info.changed_options = changed_options_;
    writer_->add(head, {frame.image.data, frame.image.size_bytes()});
    if (head.counts()) ++totals_.frames_before;
  }

  void shed(Delivery& delivery) {
    if (delivery.frame->info.lighting != Lighting::Texture) ++delivery.lost.dropped;
    delivery.frame.reset();
    if (shed_++ > 0) return;
    warn(
        phrase("recording to {} cannot keep up with {}, so frames are being dropped; use a faster disk, "
               "a smaller region or a lower frame rate",
               path_.string(), source_.name));
  }

  void close() {
    if (!writer_) return;
    totals_.kind = RecordKind::End;
    if (described_) writer_->add(totals_, {});
    writer_->finish();
    if (const std::optional<std::string> failure = writer_->failure()) {
      const std::int64_t kept = writer_->pictures_written();
      warn(phrase(
          "{}; the scan itself is not affected, but {}", *failure,
          kept == 0 ? phrase("nothing was recorded") : phrase("the recording ends after {} frames", kept)));
    }
    if (shed_ > 0) {
      warn(phrase("{} frames were dropped because recording to {} fell behind", shed_, path_.string()));
    }
    writer_.reset();
  }

  void warn(std::string message) {
    const std::scoped_lock lock(warnings_mutex_);
    warnings_.push_back(std::move(message));
  }

  Path path_;
  RecordingHeader header_;
  RecorderOptions options_;
  SourceInfo source_;
  std::optional<recording::RecordWriter> writer_;
  RecordHead totals_;
  std::shared_ptr<const ProfileOptions> changed_options_;
  std::int64_t shed_ = 0;
  bool described_ = false;
  std::atomic<bool> paused_ = false;
  std::mutex warnings_mutex_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::shared_ptr<FrameSource> record(std::shared_ptr<FrameSource> source, Path path, RecordingHeader header,
                                    RecorderOptions options) {
  std::error_code no_such_file;
  if (std::filesystem::equivalent(source->info().name, path, no_such_file)) {
    throw UsageError(
        phrase("cannot record to {}: it is the source being scanned; choose another name", path.string()));
  }
  require_writable(path);
  return std::make_shared<Recorder>(std::move(source), std::move(path), std::move(header), options);
}

}  // namespace sheetlight
