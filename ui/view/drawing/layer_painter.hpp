#pragma once

#include <QOpenGLExtraFunctions>
#include <QOpenGLShaderProgram>
#include <QOpenGLVertexArrayObject>
#include <map>
#include <vector>

#include "ui/view/scene.hpp"

namespace sheetlight::ui {

/// Draws a scene's layers within a budget of points, which the chunks in view share equally. A chunk is
/// uploaded only as far as it is drawn, and only once. Its OpenGL context must be current throughout.
class LayerPainter : private QOpenGLExtraFunctions {
 public:
  struct Outcome {
    std::size_t drawn = 0;
    std::size_t uploaded = 0;
    double upload_ms = 0;
    double point_size_px = 1;
    bool thinned = false;
    bool complete = true;  ///< False when uploading ran out of time, and another picture should follow.
  };

  LayerPainter();
  LayerPainter(const LayerPainter&) = delete;
  LayerPainter& operator=(const LayerPainter&) = delete;
  ~LayerPainter();

  /// `budget` is for a picture at rest. Without `draw` it only uploads what that picture will need.
  Outcome paint(const Scene& scene, const Eigen::Matrix4d& clip_from_world, std::size_t budget,
                double pixel_ratio, bool draw = true);

 private:
  struct Buffer {
    GLuint name = 0;
    std::size_t capacity = 0;
    std::size_t filled = 0;
    Order order = Order::Natural;
  };

  void forget_layers_other_than(const Layers& layers);
  void set_uniforms(const Scene& scene, const Eigen::Matrix4d& clip_from_world, double point_size_px);
  void paint_chunk(const PointLayer& layer, const Chunk& chunk, Buffer& buffer, double share,
                   Outcome& outcome);
  void resize(Buffer& buffer, std::size_t capacity);

  QOpenGLShaderProgram program_;
  QOpenGLVertexArrayObject vertex_array_;
  std::map<std::uint64_t, std::vector<Buffer>> buffers_;  // by the layer's serial
  std::size_t resident_ = 0;
  bool drawing_ = true;
  std::vector<Vertex> staging_;
};

}  // namespace sheetlight::ui
