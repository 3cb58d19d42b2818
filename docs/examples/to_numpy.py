"""Renders a model, a scene file or an example into NumPy arrays, through ctypes.

usage: to_numpy.py INPUT OUT.npz
"""

import os
import sys
from ctypes import CDLL, POINTER, Structure, byref, pointer
from ctypes import c_bool, c_char, c_char_p, c_float, c_int, c_size_t, c_uint32, c_uint64, c_void_p

import numpy as np
from numpy.typing import NDArray

OUTPUT_COLOR, OUTPUT_DEPTH = 0, 6


# These mirror gnomon.h. Zero means the default, so fields that are not used here need no names.
class Error(Structure):
    _fields_ = [("status", c_int), ("message", c_char * 1024)]


class Load(Structure):
    _fields_ = [("path", c_char_p), ("defaults", c_uint64 * 32)]


class Output(Structure):
    _fields_ = [("kind", c_int), ("pixels", c_void_p), ("stride", c_size_t), ("floats", c_bool),
                ("light", c_uint32), ("face", c_int)]


class Settings(Structure):
    _fields_ = [("width", c_int), ("height", c_int), ("samples", c_int), ("shading", c_int),
                ("tonemap", c_int), ("exposure", c_float), ("no_background", c_bool),
                ("shadow", c_uint64 * 12)]


class Frame(Structure):
    _fields_ = [("scene", c_void_p), ("camera", c_void_p), ("settings", Settings),
                ("outputs", POINTER(Output)), ("output_count", c_size_t),
                ("defaults", c_uint64 * 8)]


gn = CDLL("libgnomon.so.0")
gn.gn_scene_load.restype = gn.gn_renderer_create.restype = c_void_p
gn.gn_render.restype = c_bool


def render(path: str, width: int, height: int) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """Returns the RGBA picture and the depth, with rows from the top."""
    color = np.empty((height, width, 4), np.uint8)
    depth = np.empty((height, width), np.float32)
    outputs = (Output * 2)(Output(OUTPUT_COLOR, color.ctypes.data),
                           Output(OUTPUT_DEPTH, depth.ctypes.data))
    err = pointer(Error())
    scene = c_void_p(gn.gn_scene_load(byref(Load(os.fsencode(path))), err))
    renderer = c_void_p(gn.gn_renderer_create(None, err))
    frame = Frame(scene, None, Settings(width, height), outputs, len(outputs))
    ok = scene and renderer and gn.gn_render(renderer, byref(frame), err)
    gn.gn_renderer_destroy(renderer)
    gn.gn_scene_destroy(scene)
    if not ok:
        raise RuntimeError(os.fsdecode(err.contents.message))
    return color, depth


if __name__ == "__main__":
    picture, distances = render(sys.argv[1], 320, 180)
    np.savez(sys.argv[2], color=picture, depth=distances)
