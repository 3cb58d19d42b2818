/* The state's copy of the lights, the true sun and the environment. The user edits the copy at any
 * time, and it is written to the scene between frames. */
#pragma once

#include "app/view/state/state.h"

/* Each gives something to change, and notes that it has to be written. The first is the selected
 * light, and the second makes light 0 the true sun. */
gn_light *lighting_edit_light(state *state);
gn_sun_desc *lighting_edit_sun(state *state);

/* Removes the selected light, and selects the one that takes its place. */
void lighting_remove_light(state *state);

/* A light's `marker` is an object, and moving one has the whole frame drawn anew. So while the
 * selected light is carried, the overlay paints it instead, until it is put down. */
void lighting_carry(state *state);
void lighting_put_down(state *state);

bool lighting_has_image(const state *state);

/* Takes the lighting of a scene that has just been loaded. With `keep`, that is another reading of
 * the same input, and if the user has changed any of the lighting, all of it stays instead. */
void lighting_adopt(state *state, const gn_scene *scene, const gn_scene_info *info, bool keep);
/* Follows the lights that move by themselves. */
void lighting_read(state *state, const gn_scene *scene);
/* No frame may be drawing the scene meanwhile. */
bool lighting_write(state *state, gn_scene *scene, gn_error *err);
