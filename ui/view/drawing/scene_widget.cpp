#include "ui/view/drawing/scene_widget.hpp"

#include <QOpenGLContext>
#include <QTimer>
#include <algorithm>
#include <cmath>
#include <functional>

#include <vtkAutoInit.h>
#include <vtkCamera.h>
#include <vtkGenericOpenGLRenderWindow.h>
#include <vtkObjectFactory.h>
#include <vtkOpenGLFramebufferObject.h>
#include <vtkOpenGLQuadHelper.h>
#include <vtkOpenGLShaderCache.h>
#include <vtkOpenGLState.h>
#include <vtkProp.h>
#include <vtkRenderer.h>
#include <vtkShaderProgram.h>
#include <vtkTextureObject.h>

#include "ui/view/drawing/guides.hpp"
#include "ui/view/drawing/layer_painter.hpp"

VTK_MODULE_INIT(vtkRenderingOpenGL2)

namespace sheetlight::ui {
namespace {

constexpr std::size_t kHardwareBudget = 15'000'000;
constexpr std::size_t kSoftwareBudget = 1'000'000;

// Eye-dome lighting: a pixel darkens by how steeply its neighbours rise toward the eye, more so for those on
// the side of the light. It is done while the picture is copied to the widget, in one pass where VTK's own
// takes five, and it leaves the background and its lines alone. A sample of a scan's regular points has
// slits, which would show as moire. So with `gap_px`, a pixel that has a nearer surface on opposite sides
// shows that.
constexpr const char* kEyeDomeShader = R"(//VTK::System::Dec
in vec2 texCoord;
uniform sampler2D colours;
uniform sampler2D depths;
uniform float near_mm;
uniform float far_mm;
uniform float reach_px;
uniform float gap_px;
uniform float focal_px;
//VTK::Output::Dec

float distance_of(float depth) { return near_mm * far_mm / (far_mm - depth * (far_mm - near_mm)); }

ivec2 within(ivec2 pixel) { return clamp(pixel, ivec2(0), textureSize(depths, 0) - 1); }
float distance_at(ivec2 pixel) { return distance_of(texelFetch(depths, pixel, 0).r); }
ivec2 nearest_toward(ivec2 pixel, vec2 way) {
  ivec2 close = within(pixel + ivec2(round(way * gap_px * 0.5)));
  ivec2 far = within(pixel + ivec2(round(way * gap_px)));
  return texelFetch(depths, close, 0).r <= texelFetch(depths, far, 0).r ? close : far;
}
ivec2 covering(ivec2 pixel) {
  float behind = distance_at(pixel) * (1.0 - gap_px / focal_px);
  ivec2 cover = pixel;
  int closed = 0;
  for (int i = 0; i < 4; ++i) {
    vec2 way = vec2(cos(float(i) * 0.7854), sin(float(i) * 0.7854));
    ivec2 one = nearest_toward(pixel, way);
    ivec2 other = nearest_toward(pixel, -way);
    if (max(distance_at(one), distance_at(other)) >= behind) continue;
    cover = distance_at(one) > distance_at(other) ? one : other;
    ++closed;
  }
  return closed > 1 ? cover : pixel;
}
void main() {
  ivec2 pixel = ivec2(texCoord * vec2(textureSize(colours, 0)));
  if (gap_px > 0.0) pixel = covering(pixel);
  vec3 shown = texelFetch(colours, pixel, 0).rgb;
  float depth = texelFetch(depths, pixel, 0).r;
  if (reach_px > 0.0 && depth < 1.0) {
    float here = distance_of(depth);
    float shade = 0.0;
    for (int i = 0; i < 8; ++i) {
      vec2 way = vec2(cos(float(i) * 0.7854), sin(float(i) * 0.7854));
      float reach = reach_px * float(1 + i % 2);
      float there = distance_at(within(pixel + ivec2(round(way * reach))));
      float slope = max(here - there, 0.0) * focal_px / (here * reach);
      shade += slope / (1.0 + 0.2 * slope) * (1.0 + dot(way, vec2(-0.6, 0.6)));
    }
    shown *= 0.22 + 0.84 * exp(-0.15 * shade);
  }
  gl_FragData[0] = vec4(shown, 1.0);
})";

/// Lets the layers be drawn among VTK's own opaque props.
class PaintedProp final : public vtkProp {
 public:
  static PaintedProp* New() { VTK_STANDARD_NEW_BODY(PaintedProp); }

  int RenderOpaqueGeometry(vtkViewport* /*viewport*/) override {
    paint();
    return 1;
  }

  std::function<void()> paint;
};

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

}  // namespace

class SceneWidget::Pipeline {
 public:
  Pipeline() : guides_(*renderer_) {
    window_->SetMultiSamples(0);
    window_->SetFrameBlitModeToNoBlit();
    window_->SwapBuffersOff();
    window_->SetIsCurrent(true);
    window_->SetReadyForRendering(true);
    window_->SetOwnContext(0);
    window_->OpenGLInitContext();
    window_->OpenGLInitState();
    window_->AddRenderer(renderer_);
    renderer_->GradientBackgroundOn();
    renderer_->AddViewProp(layers_);
    painter_.emplace();
  }
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline() {
    eye_dome_.reset();
    window_->Finalize();
    window_->SetReadyForRendering(false);
  }

  LayerPainter::Outcome render(const Scene& scene, std::size_t budget, double pixel_ratio, QSize size,
                               GLuint target) {
    aim_camera(scene, guides_.update(scene).merged(scene.bounds_mm));
    const QColor low = colour(Colour::Canvas);
    const QColor high = colour(Colour::Panel);
    renderer_->SetBackground(low.redF(), low.greenF(), low.blueF());
    renderer_->SetBackground2(high.redF(), high.greenF(), high.blueF());

    LayerPainter::Outcome outcome;
    layers_->paint = [&] {
      window_->GetShaderCache()->ReleaseCurrentShader();
      window_->GetState()->vtkglDepthMask(GL_TRUE);
      outcome =
          painter_->paint(scene, scene.viewpoint.clip_from_world(near_mm_, far_mm_), budget, pixel_ratio);
    };
    vtkOpenGLState& state = *window_->GetState();
    state.Reset();
    state.Push();
    state.vtkglDepthFunc(GL_LEQUAL);
    window_->SetSize(size.width(), size.height());
    window_->Render();

    state.vtkglBindFramebuffer(GL_DRAW_FRAMEBUFFER, target);
    state.vtkglViewport(0, 0, size.width(), size.height());
    for (const GLenum feature : {GL_DEPTH_TEST, GL_BLEND, GL_SCISSOR_TEST}) state.vtkglDisable(feature);
    present(scene.eye_dome_lighting ? std::max(outcome.point_size_px * 0.75, pixel_ratio) : 0,
            outcome.thinned ? 1.5 * outcome.point_size_px : 0, scene.viewpoint.focal_px() * pixel_ratio);
    state.Pop();
    return outcome;
  }

  LayerPainter::Outcome upload(const Scene& scene, std::size_t budget) {
    return painter_->paint(scene, scene.viewpoint.clip_from_world(near_mm_, far_mm_), budget, 1, false);
  }

 private:
  void aim_camera(const Scene& scene, const Eigen::AlignedBox3d& contents_mm) {
    const Viewpoint& viewpoint = scene.viewpoint;
    const Eigen::Vector3d eye = viewpoint.eye_mm();
    const Eigen::Vector3d up = viewpoint.eye_from_world().row(1);
    const double reach_mm =
        contents_mm.isEmpty() ? 0 : (contents_mm.center() - eye).norm() + contents_mm.diagonal().norm();
    near_mm_ = viewpoint.distance_mm * 0.02;
    far_mm_ = std::max(reach_mm, 2 * viewpoint.distance_mm);
    vtkCamera& camera = *renderer_->GetActiveCamera();
    camera.SetViewAngle(Viewpoint::kViewAngleDeg);
    camera.SetPosition(eye.data());
    camera.SetFocalPoint(viewpoint.target_mm.data());
    camera.SetViewUp(up.data());
    camera.SetClippingRange(near_mm_, far_mm_);
  }

  void present(double reach_px, double gap_px, double focal_px) {
    if (!eye_dome_) eye_dome_.emplace(window_, nullptr, kEyeDomeShader, "");
    vtkShaderProgram* program = window_->GetShaderCache()->ReadyShaderProgram(eye_dome_->Program);
    if (program == nullptr) return;
    vtkTextureObject* colours = window_->GetRenderFramebuffer()->GetColorAttachmentAsTextureObject(0);
    vtkTextureObject* depths = window_->GetRenderFramebuffer()->GetDepthAttachmentAsTextureObject();
    colours->Activate();
    depths->Activate();
    program->SetUniformi("colours", colours->GetTextureUnit());
    program->SetUniformi("depths", depths->GetTextureUnit());
    program->SetUniformf("near_mm", static_cast<float>(near_mm_));
    program->SetUniformf("far_mm", static_cast<float>(far_mm_));
    program->SetUniformf("reach_px", static_cast<float>(reach_px));
    program->SetUniformf("gap_px", static_cast<float>(gap_px));
    program->SetUniformf("focal_px", static_cast<float>(focal_px));
    eye_dome_->Render();
    depths->Deactivate();
    colours->Deactivate();
    window_->GetShaderCache()->ReleaseCurrentShader();
  }

  vtkNew<vtkGenericOpenGLRenderWindow> window_;
  vtkNew<vtkRenderer> renderer_;
  vtkNew<PaintedProp> layers_;
  Guides guides_;
  std::optional<LayerPainter> painter_;
  std::optional<vtkOpenGLQuadHelper> eye_dome_;
  double near_mm_ = 1;
  double far_mm_ = 2;
};

SceneWidget::SceneWidget(const Scene& scene, QWidget* parent) : QOpenGLWidget(parent), scene_(scene) {
  uploading_.setSingleShot(true);
  uploading_.callOnTimeout(this, &SceneWidget::upload_more);
  // Qt draws the whole window with OpenGL once it holds this widget.
  connect(this, &QOpenGLWidget::aboutToCompose, this, [this] { composing_since_ = Clock::now(); });
  connect(this, &QOpenGLWidget::frameSwapped, this,
          [this] { statistics_.drawing_ms += milliseconds_since(composing_since_); });
}

SceneWidget::~SceneWidget() { release(); }

void SceneWidget::release() {
  if (!pipeline_) return;
  context()->disconnect(this);
  makeCurrent();
  pipeline_.reset();
  doneCurrent();
}

void SceneWidget::redraw() {
  statistics_.settled = false;
  update();
}

bool SceneWidget::unsupported() const { return isVisible() && !pipeline_; }

void SceneWidget::initializeGL() {
  if (context()->isOpenGLES() || context()->format().version() < qMakePair(3, 2)) return;
  const QByteArray name(reinterpret_cast<const char*>(context()->functions()->glGetString(GL_RENDERER)));
  statistics_.software_gl =
      name.contains("llvmpipe") || name.contains("softpipe") || name.contains("Software");
  pipeline_ = std::make_unique<Pipeline>();
  connect(context(), &QOpenGLContext::aboutToBeDestroyed, this, &SceneWidget::release);
}

void SceneWidget::paintGL() {
  statistics_.settled = true;
  if (!pipeline_) return;
  const Clock::time_point start = Clock::now();

  const LayerPainter::Outcome outcome = pipeline_->render(
      scene_, budget(), devicePixelRatioF(), size() * devicePixelRatioF(), defaultFramebufferObject());
  if (statistics_.software_gl) context()->functions()->glFinish();  // so that the time is counted here

  statistics_.picture_ms = milliseconds_since(start);
  statistics_.drawing_ms += statistics_.picture_ms - outcome.upload_ms;
  statistics_.drawn_points = outcome.drawn;
  statistics_.uploaded_points += outcome.uploaded;
  statistics_.settled = outcome.complete;
  ++statistics_.pictures;
  if (outcome.complete) return;
  next_picture_ = Clock::now() + std::chrono::milliseconds(4 * std::lround(statistics_.picture_ms));
  uploading_.start();
}

/// Where pictures are slow, drawing one after each slice of uploads would take most of the time.
void SceneWidget::upload_more() {
  if (!pipeline_) return;
  makeCurrent();
  const LayerPainter::Outcome outcome = pipeline_->upload(scene_, budget());
  doneCurrent();
  statistics_.uploaded_points += outcome.uploaded;
  outcome.complete || Clock::now() > next_picture_ ? redraw() : uploading_.start();
}

std::size_t SceneWidget::budget() const {
  if (scene_.point_budget > 0) return scene_.point_budget;
  return statistics_.software_gl ? kSoftwareBudget : kHardwareBudget;
}

}  // namespace sheetlight::ui
