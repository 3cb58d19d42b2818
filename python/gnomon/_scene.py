"""Scenes."""

from __future__ import annotations

import datetime
import os
import warnings
from typing import Any, Protocol, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core
from ._camera import Camera
from ._core import Error
from ._handles import EnvironmentImage, Light, Material, Mesh, Object, Texture
from ._handles import MaterialChange, as_texture, material_id, set_light
from ._place import Place, iso_text, place_keys
from ._store import Store

Path = Union[str, "os.PathLike[str]"]

# How the keywords of the calls that add objects are shared out. The rest are a material's.
_OBJECT_KEYS = ("name", "pose", "scale", "rotate", "translate", "cast_shadows", "receive_shadows")
_MESH_KEYS = ("crease_angle", "point_radius", "dynamic")
_SHAPE_KEYS = ("segments", "rounding", "thickness", "points", "point_radius")
_MODEL_KEYS = (
    "animation", "variant", "crease_angle", "point_radius", "folders", "strict", "editable",
    "as_points",
)

# The ways of choosing a camera. Only the last two go together.
_VIEWPOINT_KEYS = ("index", "view", "azimuth", "elevation")


class HasFaces(Protocol):
    """A mesh of another package, such as trimesh."""

    @property
    def vertices(self) -> Any:
        ...

    @property
    def faces(self) -> Any:
        ...


def _take(keys: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: keys.pop(name) for name in names if name in keys}


def _source(source: Path | bytes, keys: dict[str, Any]) -> tuple[dict[str, Any], bytes | None]:
    """The keys of a load with its path, and the model if it is in memory."""
    if isinstance(keys.get("animation"), (int, np.integer)):
        keys["animation"] = str(keys["animation"])
    if isinstance(source, (bytes, bytearray, memoryview)):
        return {**keys, "path": "model"}, bytes(source)
    if not isinstance(source, (str, os.PathLike)):
        raise Error(f"expected a path or a file's bytes, not {type(source).__name__}")
    return {**keys, "path": source}, None


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)


def load(source: Path | bytes, **keys: Any) -> Scene:
    """Reads a scene file, a model, a built-in example, or the bytes of a model file.

    A bare model gets lights, a background and a ground. The keys are those of `Scene.add_model`
    that concern the file, and `up`, `no_ground`, `environment`, `color`, `color_from_position`,
    `markers` and `threads`, as on the command line.
    """
    capsule, messages = _core.scene_load(*_source(source, keys))
    _warn(messages)
    scene = Scene.__new__(Scene)
    scene._attach(capsule)
    return scene


class Scene:
    """Objects and lights. A new scene is empty and dark; `threads` build and animate it.

    The calls that add objects all take `name`, `cast_shadows` and `receive_shadows`; a 4x4 `pose`,
    or `scale`, `rotate` and `translate`; and a `material`, or the keys of `add_material`, or both.

    Meshes, materials and textures are freed once nothing in the scene uses them and no handle in
    Python refers to them. Any thread may use a scene: edits and frames take turns.
    """

    __slots__ = ("_capsule", "_store", "__weakref__")

    def __init__(self, *, threads: int | None = None) -> None:
        self._attach(_core.scene_create(threads))

    def _attach(self, capsule: object) -> None:
        self._capsule = capsule
        self._store = Store(capsule)

    def __reduce__(self) -> Any:
        return self._store.__reduce__()

    def add_model(self, source: Path | bytes, **keys: Any) -> Object:
        """Adds a model file, or its bytes, as one object. Its lights and cameras are left out.

        `animation` and `variant` choose among the file's, `crease_angle` and `point_radius` are as
        in `add_mesh`, and `folders` lists where else it may read. With `strict`, warnings are
        errors. With `editable`, its meshes can be read and deformed. With `as_points`, only their
        vertices are drawn.
        """
        file, data = _source(source, _take(keys, _MODEL_KEYS))
        id, messages = _core.model_add(self._capsule, file, data, _take(keys, _OBJECT_KEYS))
        model = Object(self._store, id)
        try:
            _warn(messages)
            if keys:
                model.set_material(**keys)
        except BaseException:
            model.remove()
            raise
        return model

    def add_mesh(
        self,
        vertices: ArrayLike | HasFaces,
        faces: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        **keys: Any,
    ) -> Object:
        """Adds an object from arrays, or from anything that has `vertices` and `faces`.

        `vertices` are (n, 3). `faces` are (m, 3) for triangles, which run counter-clockwise, or
        (m, 2) for lines; without them, the vertices are points of `point_radius`. `uvs` start at a
        texture's top left corner, and `colors` are linear RGB or RGBA. Without `normals`, faces
        that meet at less than `crease_angle` are smoothed. `dynamic=True` spares the first
        `set_vertices` from building the mesh again.
        """
        if faces is None:
            faces = getattr(vertices, "faces", None)
        source: Any = getattr(vertices, "vertices", vertices)
        positions = _arrays.vectors("vertices", source, 3)
        count = len(positions)
        id = _core.mesh_add(
            self._capsule,
            positions,
            None if faces is None else _arrays.indices(faces, count),
            None if normals is None else _arrays.vectors("normals", normals, 3, count),
            None if uvs is None else _arrays.vectors("uvs", uvs, 2, count),
            None if colors is None else _arrays.colors(colors, count),
            _take(keys, _MESH_KEYS),
        )
        return self._add_object(self._store.adopt(Mesh, id), keys)

    def add_shape(self, shape: str, **keys: Any) -> Object:
        """Adds a plane, box, wedge, sphere, cylinder, cone, torus or knot, from about -1 to 1.

        `segments`, `rounding`, `thickness` and `points` are as in scene files.
        """
        id = _core.shape_add(self._capsule, {"shape": shape, **_take(keys, _SHAPE_KEYS)})
        return self._add_object(self._store.adopt(Mesh, id), {"name": shape, **keys})

    def _add_object(self, mesh: Mesh, keys: dict[str, Any]) -> Object:
        placing = _take(keys, _OBJECT_KEYS)
        material = keys.pop("material", None)
        id = material_id(self._store, material)
        if keys or not id:
            material = MaterialChange(self._store, keys).copy_of(id)
        id = _core.object_add(self._capsule, mesh.id, material.id, placing)
        self._store.clear(mesh, material)
        return Object(self._store, id)

    def add_material(self, **keys: Any) -> Material:
        """Adds a material with a scene file's keys, such as `color`, `roughness` and `metallic`.

        `texture` is the base colour's: a Texture, or what `add_texture` takes. `maps` has Textures
        by their role, such as "normal" and "metal_roughness". `texture_repeat` tiles them all.
        """
        return MaterialChange(self._store, keys).copy_of(0)

    def add_texture(self, source: Path | ArrayLike, *, linear: bool = False) -> Texture:
        """Adds a picture file, a pattern such as "checker", or an array of grey, RGB or RGBA.

        An array has integers up to 255 or floats up to 1, from the top row down. Its colours are
        sRGB-encoded, unless it is `linear` data such as normals.
        """
        return as_texture(self._store, source, linear)

    def add_light(self, type: str, **keys: Any) -> Light:
        """Adds a "directional", "spot" or "point" light, with the keys of a scene file's lights.

        Those are `color`, `intensity`, `position`, `direction`, `radius`, `angular_radius` and
        more. A spot's `projection` is a Texture, or what `add_texture` takes.
        """
        return Light(self._store, set_light(self._store, 0, {"type": type, **keys}))

    def set_environment(
        self, image: Path | ArrayLike | EnvironmentImage | None, **keys: Any
    ) -> EnvironmentImage | None:
        """Lights the scene by "studio", "sky", or an equirectangular file or array of radiance.

        The keys are `intensity`, `rotate`, `visible` and `cast_shadows`. Preparing an image takes
        some milliseconds, so the result can be given again in its place. None means no image.
        """
        store = self._store
        if isinstance(image, (str, os.PathLike)):
            id = _core.environment_image_add(self._capsule, {"image": image}, None)
        elif image is None or isinstance(image, EnvironmentImage):
            id = store.id_of(image) if image else 0
        else:
            id = _core.environment_image_add(self._capsule, {}, _arrays.radiances(image))
        prepared = store.adopt(EnvironmentImage, id) if id else None
        store.suspects.add((EnvironmentImage._kind, _core.environment_set(self._capsule, id, keys)))
        store.sweep()
        return prepared

    def set_sun(self, place: Place, when: datetime.datetime | str, *, north: float = 0) -> Light:
        """Makes the first light the true sun at (latitude, longitude), and returns that light.

        `when` needs its time zone, as in "2026-06-21T14:30+02:00". North is -Z, or +Y if Z is up,
        until `north` turns it clockwise as seen from above.
        """
        _core.sun_set(self._capsule, {**place_keys(place), "north": north, "when": iso_text(when)})
        return self.lights[0]

    @property
    def sun(self) -> dict[str, Any] | None:
        """The `place`, `when` and `north` of the true sun, if the first light is that."""
        return _core.sun_get(self._capsule)

    def camera(
        self, index: int | None = None, *, resolution: tuple[int, int] | None = None, **keys: Any
    ) -> Camera:
        """The scene's own camera, one of its file's by `index`, or one that frames the objects.

        `azimuth` and `elevation` frame them from there: (0, 0) is the front and (90, 0) the right.
        So does a `view` of "front", "back", "left", "right", "top", "bottom" or "isometric".
        `turn` orbits the target, and `fov`, `zoom` and `orthographic` set the lens.
        """
        keys["index"] = index
        given = [name for name in _VIEWPOINT_KEYS if keys.get(name) is not None]
        if len(given) > 1 and given[0] != "azimuth":
            raise Error(f"{given[0]} cannot go with {given[1]}: each chooses the camera")
        if resolution is not None:
            if np.shape(resolution) != (2,):
                raise Error(f"resolution: expected (width, height), not {resolution!r}")
            keys["width"], keys["height"] = resolution
        return Camera._unpack(_core.scene_camera(self._capsule, keys))

    @property
    def objects(self) -> list[Object]:
        """The objects in the order of their ids, without the automatic ground and markers."""
        objects = (Object(self._store, id) for id in _core.scene_ids(self._capsule, Object._kind))
        return [item for item in objects if not item._info()["scenery"]]

    @property
    def lights(self) -> list[Light]:
        """The lights, in the order in which outputs such as "shadow:1" count them."""
        return [Light(self._store, id) for id in _core.scene_ids(self._capsule, Light._kind)]

    @property
    def bounds(self) -> NDArray[np.float64] | None:
        """The lowest and the highest corner of a loose box around the visible objects."""
        corners = _core.scene_info(self._capsule)["bounds"]
        return None if corners is None else np.array(corners)

    @property
    def ambient(self) -> ArrayLike:
        """The colour of a light from all around that casts no shadow."""
        return tuple(_core.scene_info(self._capsule)["ambient"])

    @ambient.setter
    def ambient(self, color: ArrayLike) -> None:
        _core.scene_set(self._capsule, {"ambient": color})

    @property
    def background(self) -> ArrayLike:
        """The colour where there is no object."""
        return tuple(_core.scene_info(self._capsule)["background"])

    @background.setter
    def background(self, color: ArrayLike) -> None:
        _core.scene_set(self._capsule, {"background": color})

    @property
    def time(self) -> float:
        """The seconds at which all animations and orbiting lights are posed."""
        return float(_core.scene_info(self._capsule)["time"])

    @time.setter
    def time(self, seconds: float) -> None:
        _core.scene_set(self._capsule, {"time": seconds})

    @property
    def duration(self) -> float:
        """The seconds after which the animation repeats; 0 if nothing moves."""
        return float(_core.scene_info(self._capsule)["duration"])

    def __repr__(self) -> str:
        triangles = _core.scene_info(self._capsule)["triangles"]
        return f"<gnomon.Scene: {triangles} triangles, {len(self.lights)} lights>"
