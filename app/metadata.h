/* The JSON file that describes a frame: its camera's matrices, and its objects. */
#pragma once

#include "file.h"
#include "pattern.h"

/* `depth_unit` is 0 unless depth is written as 16-bit steps. */
bool app_metadata_encode(const gn_frame_desc *frame, app_job job, gn_axes axes, double depth_unit,
                         app_bytes *file, gn_error *err);
