#include <array>
#include <cstdlib>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>

#include "acquisition/camera/doctor.hpp"

namespace sheetlight {
namespace {

constexpr unsigned kGlRenderer = 0x1F01;
constexpr unsigned kGlVersion = 0x1F02;

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0';
}

/// EGL, loaded on demand so that no other command pays for it.
class Egl {
 public:
  Egl() {
    // Graphics drivers do not survive being unloaded, so it stays.
    if (void* library = ::dlopen("libEGL.so.1", RTLD_LAZY | RTLD_LOCAL)) {
      find_ = reinterpret_cast<PFNEGLGETPROCADDRESSPROC>(::dlsym(library, "eglGetProcAddress"));
    }
  }

  /// A function that is missing returns zero, which is how each of them fails.
  template <class Function, class... Arguments>
  auto call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<Function>(find_ != nullptr ? find_(name) : nullptr);
    return function != nullptr ? function(arguments...) : decltype(function(arguments...)){};
  }

 private:
  PFNEGLGETPROCADDRESSPROC find_ = nullptr;
};

}  // namespace

OpenGlFacts find_opengl_facts() {
  const Egl egl;
  OpenGlFacts facts;
  const auto open = [&](EGLenum platform) {
    EGLDisplay display =
        egl.call<PFNEGLGETPLATFORMDISPLAYPROC>("eglGetPlatformDisplay", platform, nullptr, nullptr);
    return display != nullptr &&
                   egl.call<PFNEGLINITIALIZEPROC>("eglInitialize", display, nullptr, nullptr) != 0
               ? display
               : nullptr;
  };
  EGLDisplay display = is_set("DISPLAY") ? open(EGL_PLATFORM_X11_KHR) : nullptr;
  if (display == nullptr && is_set("WAYLAND_DISPLAY")) display = open(EGL_PLATFORM_WAYLAND_KHR);
  facts.has_display = display != nullptr;
  if (display == nullptr) display = open(EGL_PLATFORM_SURFACELESS_MESA);
  if (display == nullptr) return facts;

  constexpr std::array<EGLint, 7> kCoreProfile{EGL_CONTEXT_MAJOR_VERSION,
                                               3,
                                               EGL_CONTEXT_MINOR_VERSION,
                                               2,
                                               EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                               EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                               EGL_NONE};
  egl.call<PFNEGLBINDAPIPROC>("eglBindAPI", EGLenum{EGL_OPENGL_API});
  EGLContext context =
      egl.call<PFNEGLCREATECONTEXTPROC>("eglCreateContext", display, nullptr, nullptr, kCoreProfile.data());
  if (context != nullptr &&
      egl.call<PFNEGLMAKECURRENTPROC>("eglMakeCurrent", display, nullptr, nullptr, context) != 0) {
    const auto text = [&](unsigned which) {
      const char* value = egl.call<const char* (*)(unsigned)>("glGetString", which);
      return std::string(value != nullptr ? value : "");
    };
    facts.version = text(kGlVersion);
    facts.renderer = text(kGlRenderer);
    egl.call<PFNEGLMAKECURRENTPROC>("eglMakeCurrent", display, nullptr, nullptr, nullptr);
  }
  if (context != nullptr) egl.call<PFNEGLDESTROYCONTEXTPROC>("eglDestroyContext", display, context);
  return facts;
}

}  // namespace sheetlight
