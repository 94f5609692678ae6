#include "ui/view/drawing/layer_painter.hpp"

#include <algorithm>
#include <cmath>

#include <QMatrix4x4>

namespace sheetlight::ui {
namespace {

constexpr double kUploadSliceMs = 20;
constexpr std::size_t kMovingDivisor = 3;
/// A chunk in its natural order is thinned by skipping vertices, up to this step. Beyond it, holding all of
/// them would waste memory.
constexpr std::size_t kLargestSkip = 8;

// `mode` is a ColourMode.
constexpr const char* kVertexShader = R"(#version 150
in vec3 position;
in vec2 values;
in vec4 colour;
in vec3 normal;
uniform mat4 clip_from_world;
uniform int mode;
uniform vec2 range;
uniform vec3 stops[7];
uniform float point_size;
out vec3 place;
out vec3 tint;
out vec3 facing;

void main() {
  gl_Position = clip_from_world * vec4(position, 1.0);
  gl_PointSize = point_size;
  place = position;
  facing = normal;
  float value = mode == 0 ? position.z : mode == 1 ? values.x : mode == 3 ? colour.a : values.y;
  if (mode == 2) {
    tint = colour.rgb;
  } else if (mode == 5 || isnan(value)) {
    tint = vec3(0.72, 0.75, 0.79);
  } else {
    float t = clamp((value - range.x) / (range.y - range.x), 0.0, 1.0) * 5.999;
    tint = mix(stops[int(t)], stops[int(t) + 1], fract(t));
  }
})";

constexpr const char* kFragmentShader = R"(#version 150
in vec3 place;
in vec3 tint;
in vec3 facing;
uniform bool faces;
uniform vec3 light;
uniform vec4 section;
uniform float cut_width;
uniform vec3 crop_min;
uniform vec3 crop_max;
uniform vec3 canvas;
uniform vec3 accent;
out vec4 result;

void main() {
  vec3 flat_normal = cross(dFdx(place), dFdy(place));
  float beyond = dot(vec4(place, 1.0), section);
  if (beyond > 0.0) discard;
  vec3 shown = tint;
  if (faces) shown *= 0.42 + 0.62 * abs(dot(normalize(dot(facing, facing) > 0.25 ? facing : flat_normal), light));
  if (beyond > -cut_width) shown = accent;
  if (any(lessThan(place, crop_min)) || any(greaterThan(place, crop_max))) shown = mix(canvas, vec3(0.5), 0.25);
  result = vec4(shown, 1.0);
})";

QVector3D to_gl(const Eigen::Vector3d& v) {
  return {static_cast<float>(v.x()), static_cast<float>(v.y()), static_cast<float>(v.z())};
}
QVector3D to_gl(const QColor& colour) { return {colour.redF(), colour.greenF(), colour.blueF()}; }

QMatrix4x4 to_gl(const Eigen::Matrix4d& matrix) {
  QMatrix4x4 result;
  std::transform(matrix.data(), matrix.data() + 16, result.data(),
                 [](double value) { return static_cast<float>(value); });
  return result;
}

bool in_view(const Eigen::AlignedBox3f& box, const QMatrix4x4& clip_from_world) {
  for (int side = 0; side < 4; ++side) {
    const QVector4D plane =
        clip_from_world.row(3) + (side % 2 == 0 ? 1.0F : -1.0F) * clip_from_world.row(side / 2);
    float inmost = plane.w();
    for (int axis = 0; axis < 3; ++axis)
      inmost += plane[axis] * (plane[axis] > 0 ? box.max() : box.min())[axis];
    if (inmost < 0) return false;
  }
  return true;
}

/// Large enough to close the gaps between the points that are drawn.
double point_size_px(const Scene& scene, double share) {
  if (scene.point_count == 0) return 1;
  const Eigen::Vector3d side = scene.bulk_mm.sizes();
  const double area_mm2 = side.x() * side.y() + side.y() * side.z() + side.z() * side.x();
  const double spacing_mm = std::sqrt(area_mm2 / (static_cast<double>(scene.point_count) * share));
  return std::clamp(1.6 * spacing_mm / scene.viewpoint.mm_per_px(), 2.0, 6.0);
}

GLsizeiptr bytes_of(std::size_t vertices) { return static_cast<GLsizeiptr>(vertices * sizeof(Vertex)); }

}  // namespace

LayerPainter::LayerPainter() {
  initializeOpenGLFunctions();
  program_.addShaderFromSourceCode(QOpenGLShader::Vertex, kVertexShader);
  program_.addShaderFromSourceCode(QOpenGLShader::Fragment, kFragmentShader);
  int location = 0;
  for (const char* name : {"position", "values", "colour", "normal"})
    program_.bindAttributeLocation(name, location++);
  program_.link();
  const QOpenGLVertexArrayObject::Binder bound(&vertex_array_);
  while (location > 0) program_.enableAttributeArray(--location);
}

LayerPainter::~LayerPainter() { forget_layers_other_than({}); }

void LayerPainter::forget_layers_other_than(const Layers& layers) {
  for (auto entry = buffers_.begin(); entry != buffers_.end();) {
    if (std::ranges::count(layers, entry->first, &PointLayer::serial) > 0) {
      ++entry;
      continue;
    }
    for (Buffer& buffer : entry->second) resize(buffer, 0);
    entry = buffers_.erase(entry);
  }
}

void LayerPainter::resize(Buffer& buffer, std::size_t capacity) {
  GLuint name = 0;
  buffer.filled = std::min(buffer.filled, capacity);
  if (capacity > 0) {
    glGenBuffers(1, &name);
    glBindBuffer(GL_COPY_WRITE_BUFFER, name);
    glBufferData(GL_COPY_WRITE_BUFFER, bytes_of(capacity), nullptr, GL_STATIC_DRAW);
  }
  if (buffer.filled > 0) {
    glBindBuffer(GL_COPY_READ_BUFFER, buffer.name);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, bytes_of(buffer.filled));
  }
  glDeleteBuffers(1, &buffer.name);
  resident_ = resident_ + capacity - buffer.capacity;
  buffer.name = name;
  buffer.capacity = capacity;
}

void LayerPainter::set_uniforms(const Scene& scene, const Eigen::Matrix4d& clip_from_world,
                                double point_size_px) {
  std::array<QVector3D, 7> stops;
  std::ranges::transform(scene.scale.stops(), stops.begin(), [](const QColor& stop) { return to_gl(stop); });
  program_.setUniformValueArray("stops", stops.data(), static_cast<int>(stops.size()));
  program_.setUniformValue("range", QPointF(scene.scale.low, scene.scale.high));
  program_.setUniformValue("clip_from_world", to_gl(clip_from_world));
  program_.setUniformValue("point_size", static_cast<float>(point_size_px));
  const Eigen::Vector3d light =
      scene.viewpoint.eye_from_world().transpose() * Eigen::Vector3d(-0.3, 0.45, 0.84);
  program_.setUniformValue("light", to_gl(light));
  program_.setUniformValue("canvas", to_gl(colour(Colour::Canvas)));
  program_.setUniformValue("accent", to_gl(colour(Colour::Laser)));

  constexpr float kFar = 1e30F;
  const auto& section = scene.section;
  program_.setUniformValue(
      "section",
      section ? QVector4D(to_gl(section->normal), static_cast<float>(-section->normal.dot(section->point_mm)))
              : QVector4D(0, 0, 0, -kFar));
  program_.setUniformValue("cut_width", static_cast<float>(2 * scene.viewpoint.mm_per_px()));
  const auto& box = scene.crop_box_mm;
  program_.setUniformValue("crop_min", box ? to_gl(box->min()) : -QVector3D(kFar, kFar, kFar));
  program_.setUniformValue("crop_max", box ? to_gl(box->max()) : QVector3D(kFar, kFar, kFar));
}

LayerPainter::Outcome LayerPainter::paint(const Scene& scene, const Eigen::Matrix4d& clip_from_world,
                                          std::size_t budget, double pixel_ratio, bool draw) {
  drawing_ = draw;
  forget_layers_other_than(scene.layers);
  const std::size_t allowed = std::max<std::size_t>(scene.moving ? budget / kMovingDivisor : budget, 1);
  const QMatrix4x4 frustum = to_gl(clip_from_world);
  // Faces cannot be thinned, so a large mesh is drawn as its points while it moves, and a huge one always.
  const auto as_faces = [&](const PointLayer& layer) {
    return layer.corner_count() > 0 && layer.corner_count() / 3 <= (scene.moving ? allowed / 2 : 4 * allowed);
  };
  const auto wanted = [&](const PointLayer& layer, const Chunk& chunk) {
    return chunk.faces == as_faces(layer) && in_view(chunk.bounds_mm, frustum);
  };

  std::size_t candidates = 1;
  for (const auto& layer : scene.layers) {
    for (const Chunk& chunk : layer->chunks())
      candidates += !chunk.faces && wanted(*layer, chunk) ? chunk.count : 0;
  }
  const auto share_of = [&](std::size_t points) {
    return std::min(1.0, static_cast<double>(points) / static_cast<double>(candidates));
  };

  Outcome outcome{.point_size_px = point_size_px(scene, share_of(allowed)) * pixel_ratio,
                  .thinned = share_of(allowed) < 1};
  const QOpenGLVertexArrayObject::Binder bound(&vertex_array_);
  program_.bind();
  set_uniforms(scene, clip_from_world, outcome.point_size_px);
  glEnable(GL_PROGRAM_POINT_SIZE);
  for (const auto& layer : scene.layers) {
    program_.setUniformValue(
        "mode", static_cast<int>(layer->has(scene.scale.mode) ? scene.scale.mode : ColourMode::Plain));
    program_.setUniformValue("faces", int{as_faces(*layer)});
    std::vector<Buffer>& buffers = buffers_[layer->serial()];
    buffers.resize(layer->chunks().size());
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      const Chunk& chunk = layer->chunks()[i];
      const bool shown = wanted(*layer, chunk);
      if (!chunk.faces && resident_ > 3 * budget && buffers[i].order == Order::Scattered) {
        const auto needed = static_cast<std::size_t>(
            shown ? std::ceil(share_of(budget) * static_cast<double>(chunk.count)) : 0);
        if (buffers[i].capacity > 2 * needed) resize(buffers[i], needed);
      }
      if (shown) paint_chunk(*layer, chunk, buffers[i], chunk.faces ? 1 : share_of(allowed), outcome);
    }
  }
  glDisable(GL_PROGRAM_POINT_SIZE);
  program_.release();
  return outcome;
}

void LayerPainter::paint_chunk(const PointLayer& layer, const Chunk& chunk, Buffer& buffer, double share,
                               Outcome& outcome) {
  const auto quota = std::max<std::size_t>(
      static_cast<std::size_t>(std::lround(share * static_cast<double>(chunk.count))), 1);
  const std::size_t skip = (chunk.count + quota - 1) / quota;
  // A chunk that is growing can only be appended to, and stays that way while it is cheap to.
  const bool natural = chunk.faces || chunk.growing ||
                       (buffer.order == Order::Natural && buffer.filled > 0 && skip <= kLargestSkip);
  if (!natural && buffer.order == Order::Natural) {
    resize(buffer, 0);
    buffer.order = Order::Scattered;
  }

  const std::size_t needed = natural ? chunk.count : quota;
  if (needed > buffer.filled && outcome.upload_ms > kUploadSliceMs) {
    outcome.complete = false;
  } else if (needed > buffer.filled) {
    const Clock::time_point start = Clock::now();
    if (needed > buffer.capacity) resize(buffer, chunk.growing ? 2 * needed : needed);
    staging_.resize(needed - buffer.filled);
    layer.fill(chunk, buffer.order, buffer.filled, staging_);
    glBindBuffer(GL_ARRAY_BUFFER, buffer.name);
    glBufferSubData(GL_ARRAY_BUFFER, bytes_of(buffer.filled), bytes_of(staging_.size()), staging_.data());
    buffer.filled = needed;
    outcome.uploaded += staging_.size();
    outcome.upload_ms += std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  }
  if (buffer.filled == 0 || !drawing_) return;

  constexpr std::size_t kLargestStep = 2048 / sizeof(Vertex);  // the stride that OpenGL guarantees
  const std::size_t step = natural ? std::min(skip, kLargestStep) : 1;
  const std::size_t count = natural ? buffer.filled / step : std::min(buffer.filled, quota);
  const auto stride = static_cast<int>(bytes_of(step));
  glBindBuffer(GL_ARRAY_BUFFER, buffer.name);
  program_.setAttributeBuffer(0, GL_FLOAT, offsetof(Vertex, position_mm), 3, stride);
  program_.setAttributeBuffer(1, GL_FLOAT, offsetof(Vertex, intensity), 2, stride);
  program_.setAttributeBuffer(2, GL_UNSIGNED_BYTE, offsetof(Vertex, colour), 4, stride);
  program_.setAttributeBuffer(3, GL_BYTE, offsetof(Vertex, normal), 3, stride);
  glDrawArrays(chunk.faces ? GL_TRIANGLES : GL_POINTS, 0, static_cast<GLsizei>(count));
  outcome.drawn += count;
}

}  // namespace sheetlight::ui
