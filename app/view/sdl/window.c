#include "app/view/sdl/window.h"

#include "app/view/state/vector.h"
#include "base/error.h"

#include <SDL_syswm.h>

/* Hints yield to the environment variables of the same names. */
static bool start_sdl(void)
{
    /* Left to itself, SDL would settle for a driver that shows nothing. */
    SDL_SetHint(SDL_HINT_VIDEODRIVER, getenv("WAYLAND_DISPLAY") ? "x11,wayland" : "x11");
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return false;
    /* X11 takes our pixels through shared memory. SDL would rather send them through OpenGL, which
     * without a GPU is a second software renderer. */
    if (strcmp(SDL_GetCurrentVideoDriver(), "x11") == 0)
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    SDL_StopTextInput();
    return true;
}

bool window_open(window *window, int width, int height, gn_error *err)
{
    *window = (struct window){0};
    if (!start_sdl())
        return GN_FAIL(err, GN_ERR_SYSTEM,
                       "there is no display to open a window on (%s); gnomon render writes "
                       "pictures without one",
                       SDL_GetError());
    window->sdl = SDL_CreateWindow("gnomon", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED,
                                   width, height, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    return window->sdl || GN_FAIL(err, GN_ERR_SYSTEM, "cannot open a window of %dx%d: %s", width,
                                  height, SDL_GetError());
}

/* The window is left to end with the process. SDL wakes its event loop through a second connection
 * to X, and a late wake-up for a destroyed window is a fatal error in SDL_Quit. */
void window_close(window *window)
{
    if (window->sdl)
        SDL_HideWindow(window->sdl);
}

void window_measure(window *window, state *state)
{
    const SDL_Surface *surface = SDL_GetWindowSurface(window->sdl);
    if (!surface)
        return;
    int width;
    SDL_GetWindowSize(window->sdl, &width, NULL);
    state->pixel_ratio = (double)surface->w / width;
    state_resize(state, surface->w, surface->h);
}

void window_resize(window *window, state *state, int width, int height)
{
    if (width != state->width || height != state->height)
        SDL_SetWindowSize(window->sdl, (int)lround(width / state->pixel_ratio),
                          (int)lround(height / state->pixel_ratio));
    window_measure(window, state);
}

/* Wayland scales the units of a window. On X11, desktops announce their scale as Xft.dpi. */
double window_ui_scale(const window *window, const state *state)
{
    SDL_SysWMinfo system = {0};
    SDL_VERSION(&system.version);
    SDL_GetWindowWMInfo(window->sdl, &system);
    const char *dpi = system.subsystem == SDL_SYSWM_X11
                          ? XGetDefault(system.info.x11.display, "Xft", "dpi")
                          : NULL;
    double value;
    return gn_number_parse(dpi, &value) ? clamp(value / 96, 1, 4) : state->pixel_ratio;
}

double window_refresh_ms(const window *window)
{
    SDL_DisplayMode mode = {0};
    SDL_GetCurrentDisplayMode(SDL_GetWindowDisplayIndex(window->sdl), &mode);
    return 1e3 / fmax(mode.refresh_rate, 60);
}

void window_toggle_full_screen(window *window)
{
    const bool full = SDL_GetWindowFlags(window->sdl) & SDL_WINDOW_FULLSCREEN;
    SDL_SetWindowFullscreen(window->sdl, full ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
}

bool window_begin(window *window, gn_image *canvas, gn_error *err)
{
    SDL_Surface *surface = SDL_GetWindowSurface(window->sdl);
    const Uint32 format = surface ? surface->format->format : 0;
    const bool direct = SDL_BYTEORDER == SDL_LIL_ENDIAN &&
                        (format == SDL_PIXELFORMAT_RGB888 || format == SDL_PIXELFORMAT_ARGB8888);
    if (surface && !(direct && surface->pitch == 4 * surface->w))
        surface = window->staging =
            SDL_CreateRGBSurfaceWithFormat(0, surface->w, surface->h, 32, SDL_PIXELFORMAT_BGRA32);
    if (!surface)
        return GN_FAIL(err, GN_ERR_SYSTEM, "cannot draw in the window: %s", SDL_GetError());
    *canvas = (gn_image){
        .pixels = surface->pixels, .width = surface->w, .height = surface->h, .channels = 4};
    return true;
}

void window_present(window *window)
{
    if (window->staging) {
        SDL_SetSurfaceBlendMode(window->staging, SDL_BLENDMODE_NONE);
        SDL_BlitSurface(window->staging, NULL, SDL_GetWindowSurface(window->sdl), NULL);
        SDL_FreeSurface(window->staging);
        window->staging = NULL;
    }
    SDL_UpdateWindowSurface(window->sdl);
}
