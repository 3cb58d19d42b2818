"""The things in a scene."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core
from ._core import Error
from ._store import Handle, Store


class Texture(Handle):
    """A picture for materials and spot lights, from `Scene.add_texture`."""

    __slots__ = ()
    _kind = _core.GN_KIND_TEXTURE

    def set(self, texels: ArrayLike, *, linear: bool = False) -> None:
        """Replaces the texels, as in `Scene.add_texture`. The size may change."""
        _core.texture_set(self._store.capsule, self._id, _arrays.texels(texels), linear)


def as_texture(store: Store, source: Any, linear: bool = False) -> Texture:
    if isinstance(source, Texture):
        return store.handle(Texture, store.id_of(source))
    if not isinstance(source, (str, os.PathLike)):
        id = _core.texture_set(store.capsule, 0, _arrays.texels(source), linear)
    elif linear:
        raise Error("texture: linear=True is for arrays; a file is read as sRGB")
    else:
        id = _core.texture_load(store.capsule, {"texture": source})
    return store.adopt(Texture, id)


class EnvironmentImage(Handle):
    """An image that has been prepared for lighting, from `Scene.set_environment`."""

    __slots__ = ()
    _kind = _core.GN_KIND_ENVIRONMENT_IMAGE


class MaterialChange:
    """Keywords for a material, with their textures added to the scene."""

    def __init__(self, store: Store, keys: dict[str, Any]) -> None:
        self._store = store
        self._keys = dict(keys)
        maps = self._keys.pop("maps", {})
        if not isinstance(maps, dict) or not all(
            texture is None or isinstance(texture, Texture) for texture in maps.values()
        ):
            raise Error("maps: expected a dict from names to textures from Scene.add_texture")
        if "texture" in self._keys:
            maps = {**maps, "color": self._keys.pop("texture")}
        self._maps = {
            name: None if source is None else as_texture(store, source)
            for name, source in maps.items()
        }

    def apply(self, id: int, copy: bool) -> int:
        ids = {name: texture.id if texture else 0 for name, texture in self._maps.items()}
        id = _core.material_change(self._store.capsule, id, copy, self._keys, ids)
        self._store.clear(*filter(None, self._maps.values()))
        return id

    def copy_of(self, id: int) -> Material:
        """A changed copy of the material `id`, or of the default one for 0."""
        return self._store.adopt(Material, self.apply(id, copy=True))


class Material(Handle):
    """How surfaces look, from `Scene.add_material`. Objects may share one."""

    __slots__ = ()
    _kind = _core.GN_KIND_MATERIAL

    def get(self) -> dict[str, Any]:
        """Its keys, with its textures under "maps"."""
        keys, maps = _core.material_get(self._store.capsule, self._id)
        return {**keys, "maps": {name: self._store.handle(Texture, id) for name, id in maps}}

    def set(self, **keys: Any) -> None:
        """Changes the keys that are given, as in `Scene.add_material`, for all of its users."""
        with self._editing():
            MaterialChange(self._store, keys).apply(self._id, copy=False)

    def _remove_alone(self) -> None:
        super()._remove_alone()
        self._store.owners.pop(self._id, None)

    def _uses(self) -> list[tuple[int, int]]:
        _, maps = _core.material_get(self._store.capsule, self._id)
        return [(Texture._kind, id) for _, id in maps]


def material_id(store: Store, material: object) -> int:
    """0 for None."""
    if isinstance(material, Material):
        return store.id_of(material)
    if material is not None:
        raise Error(f"material: expected a Material, not {type(material).__name__}")
    return 0


class Mesh(Handle):
    """Triangles, lines or points. A file's can be read or changed if it was loaded as editable."""

    __slots__ = ()
    _kind = _core.GN_KIND_MESH

    def _get(self, attribute: str) -> Any:
        return _core.mesh_get(self._store.capsule, self._id, attribute)

    @property
    def vertices(self) -> NDArray[np.float64]:
        """A copy of the positions, (n, 3)."""
        return np.array(self._get("positions") + np.array(self._get("layout")[2]))

    @property
    def faces(self) -> NDArray[np.uint32]:
        """A copy of the indices: (n, 3) for triangles, (n, 2) for lines and (n, 1) for points."""
        count, corners, _ = self._get("layout")
        faces: NDArray[np.uint32] | None = self._get("indices")
        return np.arange(count, dtype=np.uint32).reshape(-1, corners) if faces is None else faces

    @property
    def normals(self) -> NDArray[np.float32] | None:
        """A copy of the normals that were given, (n, 3)."""
        normals: NDArray[np.float32] | None = self._get("normals")
        return normals

    @property
    def uvs(self) -> NDArray[np.float32] | None:
        """A copy of the texture coordinates, (n, 2)."""
        uvs: NDArray[np.float32] | None = self._get("uvs")
        return uvs

    @property
    def colors(self) -> NDArray[np.float32] | None:
        """A copy of the vertices' linear RGBA, (n, 4)."""
        colors: NDArray[np.float32] | None = self._get("colors")
        return colors

    def set_vertices(self, vertices: ArrayLike, normals: ArrayLike | None = None) -> None:
        """Moves all the vertices. Without `normals`, those come from the faces."""
        count, _, origin = self._get("layout")
        _core.mesh_set_vertices(
            self._store.capsule,
            self._id,
            _arrays.positions(vertices, count, origin),
            None if normals is None else _arrays.vectors("normals", normals, 3, count),
        )


class Part(NamedTuple):
    """One of an object's meshes, and its material; None is the default one."""

    mesh: Mesh
    material: Material | None


class Light(Handle):
    """A light, from `Scene.add_light`."""

    __slots__ = ()
    _kind = _core.GN_KIND_LIGHT

    def get(self) -> dict[str, Any]:
        """Its keys, but for "settings"."""
        keys, id = _core.light_get(self._store.capsule, self._id)
        return {**keys, "projection": self._store.handle(Texture, id) if id else None}

    def set(self, **keys: Any) -> None:
        """Changes the keys that are given, as in `Scene.add_light`."""
        with self._editing():
            set_light(self._store, self._id, keys)

    def _uses(self) -> list[tuple[int, int]]:
        _, id = _core.light_get(self._store.capsule, self._id)
        return [(Texture._kind, id)] if id else []


def set_light(store: Store, id: int, keys: dict[str, Any]) -> int:
    """Changes the light `id`, or adds one for 0."""
    projection = 0 if "projection" in keys else -1
    if (source := keys.pop("projection", None)) is not None:
        texture = as_texture(store, source)
        projection = texture.id
    if isinstance(settings := keys.get("settings"), dict):
        keys["settings"] = {str(name).replace("_", "-"): item for name, item in settings.items()}
    return _core.light_set(store.capsule, id, projection, keys)


class Object(Handle):
    """A mesh, a shape or a model in a scene. Its `id` is its value in the output "id"."""

    __slots__ = ()
    _kind = _core.GN_KIND_OBJECT

    def _info(self) -> dict[str, Any]:
        return _core.object_info(self._store.capsule, self._id)

    def _part_ids(self) -> list[tuple[int, int]]:
        return _core.object_parts(self._store.capsule, self._id)

    def _share_parts(self) -> list[tuple[int, int]]:
        """The same, for parts whose materials others may use from now on."""
        parts = self._part_ids()
        for _, material in parts:
            self._store.owners.pop(material, None)
        return parts

    def _uses(self) -> list[tuple[int, int]]:
        parts = self._part_ids()
        meshes = [(Mesh._kind, id) for id, _ in parts]
        return meshes + [(Material._kind, id) for _, id in parts if id]

    @property
    def name(self) -> str:
        """The name that it was given, or that its file gave it."""
        return str(self._info()["name"])

    @property
    def pose(self) -> NDArray[np.float64]:
        """The 4x4 matrix from its space to the world, or for a node to its model's space.

        The array is a copy that cannot be written to: assign a whole matrix.
        """
        pose = np.array(self._info()["pose"])
        pose.flags.writeable = False
        return pose

    @pose.setter
    def pose(self, matrix: ArrayLike) -> None:
        _core.object_move(self._store.capsule, self._id, {"pose": matrix})

    def place(
        self, *, scale: ArrayLike = 1, rotate: ArrayLike = (0, 0, 0),
        translate: ArrayLike = (0, 0, 0),
    ) -> None:
        """Sets the whole pose: it scales, turns about X, then Y, then Z, and last translates."""
        keys = {"scale": scale, "rotate": rotate, "translate": translate}
        _core.object_move(self._store.capsule, self._id, keys)

    @property
    def visible(self) -> bool:
        """An object that is not visible casts no shadow either."""
        return not self._info()["hidden"]

    @visible.setter
    def visible(self, visible: bool) -> None:
        _core.object_show(self._store.capsule, self._id, visible)

    @property
    def bounds(self) -> NDArray[np.float64] | None:
        """The lowest and the highest corner of the tightest box in the world; None if empty."""
        corners = _core.object_bounds(self._store.capsule, self._id)
        return None if corners is None else np.array(corners)

    @property
    def nodes(self) -> list[Object]:
        """A model's pieces, which can be posed and hidden. In outputs they have the model's id."""
        return [Object(self._store, self._id + 1 + i) for i in range(self._info()["nodes"])]

    @property
    def parts(self) -> list[Part]:
        """Its meshes and their materials, which its instances may share."""
        handle = self._store.handle
        with self._store.lock:
            return [
                Part(handle(Mesh, mesh), handle(Material, material) if material else None)
                for mesh, material in self._share_parts()
            ]

    @property
    def mesh(self) -> Mesh:
        """Its only mesh."""
        parts = self._part_ids()
        if len(parts) != 1:
            raise Error(f"expected one mesh, not {len(parts)}: choose among the object's parts")
        return self._store.handle(Mesh, parts[0][0])

    def set_vertices(self, vertices: ArrayLike, normals: ArrayLike | None = None) -> None:
        """Deforms its only mesh, for its instances too. See `Mesh.set_vertices`."""
        self.mesh.set_vertices(vertices, normals)

    def set_material(self, material: Material | None = None, **keys: Any) -> None:
        """Gives all its parts `material`, and changes `keys` in this object alone."""
        store = self._store
        given = material_id(store, material)
        with store.lock:
            ids = [given or id for _, id in self._part_ids()]
            if len(set(ids)) == 1 and store.owners.get(ids[0]) == self._id:
                # Freeing a replaced material would take a time that grows with the scene.
                Material(store, ids[0]).set(**keys)
                return
            change = MaterialChange(store, keys)
            copies = {id: change.copy_of(id) for id in dict.fromkeys(ids)} if keys else {}
            for part, id in enumerate(ids):
                former = _core.object_set_material(
                    store.capsule, self._id, part, copies[id].id if keys else id
                )
                store.suspects.add((Material._kind, former))
            store.owners.update((copy.id, self._id) for copy in copies.values())
            store.clear(*copies.values())
            store.sweep()

    @property
    def duration(self) -> float:
        """Of a model's animation, in seconds; 0 without one."""
        return float(self._info()["duration"])

    def set_time(self, seconds: float) -> None:
        """Poses a model's animation, for its instances too."""
        _core.object_set_time(self._store.capsule, self._id, {"time": seconds})

    def instance(
        self, pose: ArrayLike | None = None, *, scale: ArrayLike | None = None,
        rotate: ArrayLike | None = None, translate: ArrayLike | None = None,
    ) -> Object:
        """Adds a visible copy with an id of its own, which shares the meshes and materials."""
        keys = {"pose": pose, "scale": scale, "rotate": rotate, "translate": translate}
        with self._store.lock:
            self._share_parts()
            return Object(self._store, _core.object_instance(self._store.capsule, self._id, keys))
