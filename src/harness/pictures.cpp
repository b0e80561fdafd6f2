// Each picture that the game presents moves the clock. Unless somebody is playing, nothing is drawn.
#include "harness/clock.hpp"
#include "harness/link.hpp"
#include "harness/xlib.hpp"

namespace restep_harness {
namespace {

bool is_drawn() { return settings().is_live != 0; }

// A driver may sleep in it, or present by calling another hook.
thread_local bool is_presenting = false;

template <class Present>
void present(const Present& really_present) {
  if (is_presenting) return really_present();
  if (is_drawn()) {
    const RealClockScope real_clock;
    is_presenting = true;
    really_present();
    is_presenting = false;
  }
  count_picture();
}

// Images are also put into icons and cursors.
template <class Put>
int put_image(XId target, const Put& put) {
  if (target != game_window()) return put();
  present([&] { put(); });
  return 1;
}

// libGL's table serves GLX, EGL and OpenGL ES alike.
void* gl_function(const char* name) {
  return LIBRARY_FUNCTION("libGL.so.1", glXGetProcAddressARB, void*(const char*))(name);
}

}  // namespace

HOOK(void, glXSwapBuffers, Display* display, XId window) {
  present([&] { REAL_IN("libGL.so.1", glXSwapBuffers)(display, window); });
}

HOOK(unsigned, eglSwapBuffers, void* display, void* surface) {
  present([&] { REAL_IN("libEGL.so.1", eglSwapBuffers)(display, surface); });
  return 1;
}

HOOK(int, XPutImage, Display* display, XId target, void* context, void* image, int from_x, int from_y, int x, int y,
     unsigned width, unsigned height) {
  return put_image(target, [&] {
    return REAL_XLIB(XPutImage)(display, target, context, image, from_x, from_y, x, y, width, height);
  });
}

HOOK(int, XShmPutImage, Display* display, XId target, void* context, void* image, int from_x, int from_y, int x, int y,
     unsigned width, unsigned height, int notifies) {
  return put_image(target, [&] {
    return REAL_IN("libXext.so.6", XShmPutImage)(display, target, context, image, from_x, from_y, x, y, width, height,
                                                 notifies);
  });
}

// SDL 3 would imitate vsync by sleeping, and so set the number of pictures a second itself.
HOOK(bool, SDL_SetRenderVSync, void* /*renderer*/, int /*interval*/) { return true; }

#define DRAW(name, parameters, arguments)                                                  \
  HOOK(void, name, UNPACK parameters) {                                                    \
    if (!is_drawn()) return;                                                               \
    static const auto real = reinterpret_cast<decltype(&hook_##name)>(gl_function(#name)); \
    real arguments;                                                                        \
  }
// clang-format off
DRAW(glClear, (unsigned mask), (mask))
DRAW(glBegin, (unsigned mode), (mode))
DRAW(glEnd, (void), ())
DRAW(glCallList, (unsigned list), (list))
DRAW(glRecti, (int a, int b, int c, int d), (a, b, c, d))
DRAW(glRectf, (float a, float b, float c, float d), (a, b, c, d))
DRAW(glDrawArrays, (unsigned mode, int first, int count), (mode, first, count))
DRAW(glDrawArraysInstanced, (unsigned mode, int first, int count, int copies), (mode, first, count, copies))
DRAW(glDrawElements, (unsigned mode, int count, unsigned type, const void* indices), (mode, count, type, indices))
DRAW(glDrawElementsBaseVertex, (unsigned mode, int count, unsigned type, const void* indices, int base),
     (mode, count, type, indices, base))
DRAW(glDrawElementsInstanced, (unsigned mode, int count, unsigned type, const void* indices, int copies),
     (mode, count, type, indices, copies))
DRAW(glBlitFramebuffer, (int a, int b, int c, int d, int e, int f, int g, int h, unsigned mask, unsigned filter),
     (a, b, c, d, e, f, g, h, mask, filter))
// clang-format on

}  // namespace restep_harness
