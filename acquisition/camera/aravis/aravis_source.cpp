#include "acquisition/camera/aravis/aravis_source.hpp"

#include <algorithm>
#include <array>

#include "acquisition/camera/aravis/automatic_modes.hpp"
#include "acquisition/camera/aravis/features.hpp"
#include "acquisition/camera/aravis/found_settings.hpp"
#include "acquisition/camera/aravis/stream.hpp"
#include "acquisition/camera/aravis/triggers.hpp"
#include "acquisition/camera/kept_settings.hpp"
#include "acquisition/camera/wire_format.hpp"
#include "core/base/phrase.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight::aravis {
namespace {

/// Whether the feature changes what the frames look like, or how they travel.
bool shapes_stream(const std::string& feature) {
  constexpr std::array kPrefixes = {"Width",           "Height",      "Offset", "Center",  "Binning",
                                    "Decimation",      "PixelFormat", "Chunk",  "GevSCPS", "TriggerMode",
                                    "AcquisitionMode", "UserSetLoad", "Reverse"};
  return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return feature.starts_with(prefix); });
}

class AravisSource final : public FrameSource, public CameraControl {
 public:
  AravisSource(const std::string& source, const CameraSettings& settings, EncoderChunk encoder,
               CameraPurpose purpose)
      : encoder_(std::move(encoder)),
        purpose_(purpose),
        connection_(std::make_shared<Connection>(source)),
        identity_(connection_->identity()),
        found_(FoundSettings::all(*connection_)) {
    if (encoder_.bits < 2 || encoder_.bits > 64) {
      throw UsageError(phrase("an encoder's count cannot have {} bits; give 2 to 64", encoder_.bits));
    }
    try {
      connection_->fit_packet_size();
      for (std::string& line : change(settings)) reception_.queue.warn(std::move(line));
      enable_encoder();
    } catch (const std::exception&) {
      leave_as_found();
      throw;
    }
  }

  AravisSource(const AravisSource&) = delete;
  AravisSource& operator=(const AravisSource&) = delete;
  ~AravisSource() override { leave_as_found(); }

  [[nodiscard]] SourceInfo info() const override {
    const std::scoped_lock lock(facts_mutex_);
    CameraSettings settings = state_.settings;
    settings.features = written_features_;
    return {.name = identity_.source,
            .live = true,
            .knows_region = true,
            .sensor_width = state_.sensor_width,
            .sensor_height = state_.sensor_height,
            .camera = to_json(identity_)
                          .set("settings", to_json(settings))
                          .set_if("real_frames_per_s", state_.real_frames_per_s)
                          .set_if("reverse_x", state_.reverse_x)
                          .set_if("reverse_y", state_.reverse_y)};
  }

  void start(const std::shared_ptr<FrameAllocator>& allocator) override {
    const std::scoped_lock lock(mutex_);
    stream_.reset();
    reception_.queue.clear();
    if (!connection_->probe()) connection_->mark_lost();
    Connection& connection = connected();
    allocator_ = allocator;
    reception_.frames = FrameCounter({.short_ids = connection.is_gige()});
    reception_.encoder = EncoderCounter(encoder_.bits);
    big_endian_ = sends_big_endian(identity_.model);
    if (purpose_ == CameraPurpose::Use) {
      for (std::string& line : switch_automatic_modes_off(
               connection, [this](const std::string& name) { return was_written(name); }))
        reception_.queue.warn(std::move(line));
    }
    refresh();
    if (state_.settings.trigger != kTriggerOff && !trigger_chosen_) {
      reception_.queue.warn(phrase("{} was left waiting for its trigger {}; {} lets it run by itself",
                                   connection.name(), *state_.settings.trigger,
                                   SetTo{setting::kTrigger, kTriggerOff}));
    }
    open_stream();
  }

  Delivery next(Clock::duration timeout) override {
    Delivery delivery = reception_.queue.pop(timeout);
    if (!delivery.frame) return delivery;
    // Here, and not on the receiving thread, where the time would cost packets. The pixels are the pool's.
    ImageView& image = delivery.frame->image;
    image = {convert_received(image, const_cast<std::uint8_t*>(image.data), big_endian_), image.data};
    return delivery;
  }

  void stop() override {
    const std::scoped_lock lock(mutex_);
    stream_.reset();
    allocator_.reset();
    reception_.queue.clear();
  }

  std::vector<std::string> take_warnings() override { return reception_.queue.take_warnings(); }
  CameraControl* camera() override { return this; }

  [[nodiscard]] CameraIdentity identity() const override {
    const std::scoped_lock lock(facts_mutex_);
    return identity_;
  }

  CameraState state() override {
    const std::scoped_lock lock(mutex_);
    return read_state(connected());
  }

  std::vector<std::string> apply(const CameraSettings& settings) override {
    const std::scoped_lock lock(mutex_);
    return change(settings);
  }

  void software_trigger() override {
    const std::scoped_lock lock(mutex_);
    Connection& connection = connected();
    connection.call(phrase("take a picture"), arv_camera_software_trigger, connection.camera());
  }

  std::vector<CameraFeature> features() override {
    const std::scoped_lock lock(mutex_);
    return read_feature_tree(connected());
  }

  CameraFeature feature(const std::string& name) override {
    const std::scoped_lock lock(mutex_);
    return read_feature(connected(), name);
  }

  CameraFeature set_feature(const std::string& name, const std::string& value) override {
    const std::scoped_lock lock(mutex_);
    connected();
    CameraFeature written;
    alter(shapes_stream(name), [&] { written = write(name, value); });
    return written;
  }

 private:
  void leave_as_found() noexcept {
    stream_.reset();
    if (purpose_ == CameraPurpose::SetUp) return;
    try {
      found_.restore(*connection_);
    } catch (const std::exception&) {
      return;  // the camera has gone
    }
  }

  [[nodiscard]] bool was_written(const std::string& feature) const {
    return std::ranges::any_of(written_features_,
                               [&](const auto& written) { return written.first == feature; });
  }

  /// While a stream exists its loss is the consumer's to hear of, so only an idle source connects again.
  Connection& connected() {
    if (!connection_->lost() || stream_) return *connection_;
    connection_ = std::make_shared<Connection>(identity_.source);
    if (connection_->identity().serial != identity_.serial) {
      reception_.queue.warn(phrase("{} is now the camera {}, not {}; the rig's calibration may not hold",
                                   identity_.source, connection_->identity().serial, identity_.serial));
      found_ = FoundSettings::all(*connection_);
    }
    connection_->fit_packet_size();
    {
      const std::scoped_lock lock(facts_mutex_);
      identity_ = connection_->identity();
    }
    restore_settings();
    return *connection_;
  }

  void restore_settings() {
    try {
      for (const auto& [name, value] : written_features_) write_feature(*connection_, name, value);
      // Only what differs is written, so that an automatic mode which survived stays on.
      const CameraSettings now = read_state(*connection_).settings;
      CameraSettings wanted = state_.settings;
      const auto keep_if_lost = [&](auto member) {
        if (wanted.*member == now.*member) (wanted.*member).reset();
      };
      keep_if_lost(&CameraSettings::exposure_us);
      keep_if_lost(&CameraSettings::gain_db);
      keep_if_lost(&CameraSettings::gain_raw);
      keep_if_lost(&CameraSettings::frames_per_s);
      if (!state_.limits_rate) wanted.frames_per_s.reset();
      keep_if_lost(&CameraSettings::binning);
      keep_if_lost(&CameraSettings::pixel_format);
      for (std::string& line : write_settings(*connection_, wanted)) reception_.queue.warn(std::move(line));
      enable_encoder();
    } catch (const Error& error) {
      if (connection_->lost()) throw;
      reception_.queue.warn(
          phrase("not every setting was restored after connecting again: {}", error.what()));
    }
  }

  void enable_encoder() {
    if (encoder_.name.empty()) return;
    Connection& connection = *connection_;
    ArvCamera* camera = connection.camera();
    if (!connection.has("ChunkModeActive")) {
      throw UsageError(
          phrase("{} sends no chunk data, so it cannot send {}", connection.name(), encoder_.name),
          remedy("position by {} or {}", setting::kStep, setting::kSpeed));
    }
    found_.note(connection, "ChunkModeActive");
    connection.call(phrase("send chunk data"), arv_camera_set_chunk_mode, camera, TRUE);
    const std::string name = encoder_.name.starts_with("Chunk") ? encoder_.name.substr(5) : encoder_.name;
    encoder_.name =
        choose(connection, phrase("the encoder's chunk"), connection.choices("ChunkSelector"), name);
    found_.note(connection, "ChunkSelector");
    connection.set_text("ChunkSelector", encoder_.name);
    found_.note(connection, "ChunkEnable");
    connection.call(phrase("send the chunk {}", encoder_.name), arv_camera_set_chunk_state, camera,
                    encoder_.name.c_str(), TRUE);
  }

  CameraFeature write(const std::string& name, const std::string& value) {
    if (!is_lasting_feature(name)) found_.note(*connection_, name);
    CameraFeature written = write_feature(*connection_, name, value);
    if (name.starts_with("Trigger")) trigger_chosen_ = true;
    if (written.type == FeatureType::Command) return written;
    // Selectors make the order matter, so only a value that was overwritten at once is forgotten.
    const std::scoped_lock lock(facts_mutex_);
    if (!written_features_.empty() && written_features_.back().first == name) written_features_.pop_back();
    written_features_.emplace_back(name, written.readable ? written.value : value);
    return written;
  }

  std::vector<std::string> change(const CameraSettings& settings) {
    connected();
    const bool reshapes = settings.region || settings.binning || settings.pixel_format || settings.trigger ||
                          std::ranges::any_of(settings.features, [](const auto& feature) {
                            return shapes_stream(feature.first);
                          });
    std::vector<std::string> lines;
    alter(reshapes, [&] {
      keep_free_running(settings);
      lines = write_settings(*connection_, settings);
      for (const auto& [name, value] : settings.features) {
        const CameraFeature written = write(name, value);
        if (!holds(written, value))
          lines.push_back(phrase("{} set {} to {}, not {}", connection_->name(), name, written.value, value));
      }
    });
    if (settings.trigger) trigger_chosen_ = true;
    return lines;
  }

  /// A camera that was put on a trigger for a while, as for a stepped scan, then runs as it did before.
  void keep_free_running(const CameraSettings& settings) {
    if (settings.frames_per_s) {
      free_running_.reset();
    } else if (settings.trigger && to_lower(*settings.trigger) == kTriggerOff) {
      if (const auto before = std::exchange(free_running_, std::nullopt)) before->restore(*connection_);
    } else if (settings.trigger && read_trigger(*connection_) == kTriggerOff) {
      free_running_ = FoundSettings::timing(*connection_);
    }
  }

  /// Runs `edit`, with acquisition stopped when it needs that or the camera insists.
  template <class Edit>
  void alter(bool needs_stop, const Edit& edit) {
    if (stream_ && !needs_stop && edit_live(edit)) return;
    const bool streaming = stream_ != nullptr;
    stream_.reset();
    std::exception_ptr failure;
    try {
      edit();
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    try {
      if (streaming) reception_.frames.note_restart();
      refresh();
      if (streaming) open_stream();
    } catch (const std::exception&) {
      if (streaming) reception_.queue.fail(std::current_exception());
      throw;
    }
    if (failure) std::rethrow_exception(failure);
  }

  template <class Edit>
  bool edit_live(const Edit& edit) {
    {
      // Until the new rate is known, one that halves would look like a lost frame.
      const std::scoped_lock lock(reception_.mutex);
      reception_.frames.set_rate(std::nullopt);
    }
    try {
      edit();
    } catch (const Refusal&) {
      return false;
    } catch (const UsageError&) {
      refresh();
      throw;
    }
    refresh();
    return stream_->fits();
  }

  void refresh() {
    CameraState state = read_state(*connection_);
    {
      const std::scoped_lock lock(facts_mutex_);
      // Binning hides the size of a full frame, so one that was read without it stands.
      if (state.settings.binning.value_or(1) > 1 && state_.sensor_width > 0) {
        state.sensor_width = state_.sensor_width;
        state.sensor_height = state_.sensor_height;
      }
      state_ = std::move(state);
    }
    tell_rate();
  }

  [[nodiscard]] std::optional<double> due_rate() const {
    const CameraSettings& settings = state_.settings;
    if (settings.trigger != kTriggerOff) return std::nullopt;
    if (state_.real_frames_per_s) return state_.real_frames_per_s;
    return std::min(settings.frames_per_s.value_or(0), 1e6 / std::max(settings.exposure_us.value_or(1), 1.0));
  }

  void tell_rate() {
    if (stream_) stream_->expect(due_rate());
    const std::scoped_lock lock(reception_.mutex);
    reception_.frames.set_rate(due_rate());
    reception_.exposure_us = state_.settings.exposure_us;
  }

  void open_stream() {
    if (connection_->has("AcquisitionMode") && connection_->text("AcquisitionMode") != "Continuous") {
      connection_->set_text("AcquisitionMode", "Continuous");
    }
    for (const char* swapping : {"GevSCPSBigEndian", "pgrPixelBigEndian"}) {
      if (connection_->has(swapping) && !holds(read_feature(*connection_, swapping), "false"))
        write_feature(*connection_, swapping, "false");
    }
    if (is_software_trigger(state_.settings.trigger.value_or(kTriggerOff)))
      select_frame_trigger(*connection_);
    stream_ = std::make_unique<Stream>(connection_, *allocator_, reception_,
                                       encoder_.name.empty() ? "" : "Chunk" + encoder_.name, due_rate());
  }

  std::mutex mutex_;  // held while talking to the camera
  EncoderChunk encoder_;
  CameraPurpose purpose_;
  std::shared_ptr<Connection> connection_;
  std::shared_ptr<FrameAllocator> allocator_;
  bool trigger_chosen_ = false;
  bool big_endian_ = false;  // only start() and next() use it

  mutable std::mutex facts_mutex_;  // taken too when these change, so that info() never waits for the camera
  CameraIdentity identity_;
  CameraState state_;
  std::vector<std::pair<std::string, std::string>> written_features_;

  FoundSettings found_;
  std::optional<FoundSettings> free_running_;

  Reception reception_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace
}  // namespace sheetlight::aravis

namespace sheetlight {

std::shared_ptr<FrameSource> open_camera(const std::string& source, const CameraSettings& settings,
                                         const EncoderChunk& encoder, CameraPurpose purpose) {
  return std::make_shared<aravis::AravisSource>(source, settings, encoder, purpose);
}

}  // namespace sheetlight
