"""The true sun, and hours of direct sun."""

from __future__ import annotations

import datetime
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core
from ._camera import Camera
from ._core import Error
from ._place import Place, iso_text, place_keys
from ._render import borrowed_renderer, capsule_of, option_texts, packed
from ._scene import Scene


def sun_position(place: Place, when: datetime.datetime | str) -> tuple[float, float]:
    """The sun's azimuth, clockwise from north, and its elevation, as for `Scene.set_sun`."""
    return _core.sun_locate({**place_keys(place), "when": iso_text(when)})


def sun_hours(
    scene: Scene,
    camera: Camera | None = None,
    *,
    date: datetime.date | str,
    until: datetime.date | str | None = None,
    place: Place | None = None,
    north: float | None = None,
    step: float | None = None,
    points: ArrayLike | None = None,
    normals: ArrayLike | None = None,
    threads: int | None = None,
    isa: str = "auto",
    **options: Any,
) -> NDArray[np.float32]:
    """The hours of direct sun on a date, or their mean per day from then `until` another.

    The result is (height, width) for the surfaces that the camera sees, and 0 on the background.
    Given `points` of shape (n, 3), it is (n,); a point sees no sun behind its row of `normals`.
    `place` and `north` default to those of the scene's sun. `step` is in minutes. Of the picture
    options of `render`, `resolution`, `section` and `no_caps` apply, and the rest give a warning.
    """
    if (normals if points is None else camera) is not None:
        raise Error("give a camera, or points and perhaps their normals")
    positions = None if points is None else _arrays.doubles("points", points, None)
    facing = None
    if positions is not None and normals is not None:
        facing = _arrays.doubles("normals", normals, len(positions))
    keys = {} if place is None else place_keys(place)
    keys |= {"date": iso_text(date), "until": iso_text(until), "north": north, "step": step}
    view = None if camera is None else packed(camera, "one Camera")
    with borrowed_renderer(threads, isa) as renderer:
        hours = _core.sun_hours(
            renderer, capsule_of(scene), view, positions, facing, option_texts(options), keys
        )
    for name, value in options.items():
        if value is not None and name not in ("resolution", "section", "no_caps"):
            warnings.warn(f"{name} has no effect on hours of sun", stacklevel=2)
    return hours
