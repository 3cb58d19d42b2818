"""Frees a scene's meshes, materials and textures once nothing needs them."""

from __future__ import annotations

import os
from contextlib import contextmanager, suppress
from threading import RLock
from typing import Any, Iterator, TypeVar
from weakref import WeakValueDictionary

from . import _core
from ._core import Error

H = TypeVar("H", bound="Handle")

_KINDS: dict[int, type[Handle]] = {}


class Handle:
    """One thing in a scene. Once that has been removed, any use of the handle is an error."""

    __slots__ = ("_store", "_id", "_suspect", "__weakref__")
    _kind: int

    def __init_subclass__(cls) -> None:
        _KINDS[cls._kind] = cls

    def __init__(self, store: Store, id: int) -> None:
        self._store = store
        self._id = id
        self._suspect = False  # perhaps only this handle keeps the thing

    def __del__(self) -> None:
        if self._suspect:
            self._store.suspects.add((self._kind, self._id))

    @property
    def id(self) -> int:
        """Its number, which no other thing of its kind in the scene ever has."""
        return self._id

    def _uses(self) -> list[tuple[int, int]]:
        """The kind and the id of everything that it refers to."""
        return []

    @contextmanager
    def _editing(self) -> Iterator[None]:
        """Surrounds a change after which it may refer to other things."""
        with self._store.lock:
            uses = self._uses()
            yield
            self._store.suspects.update(set(uses).difference(self._uses()))
            self._store.sweep()

    def remove(self) -> None:
        """Takes it out of the scene, with all that nothing else needs. It must not be in use."""
        with self._store.lock:
            self._remove_alone()
            self._store.sweep()

    def _remove_alone(self) -> None:
        uses = self._uses()
        _core.scene_remove(self._store.capsule, self._kind, self._id)
        self._store.suspects.update(uses)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Handle):
            return NotImplemented
        return (self._store, self._kind, self._id) == (other._store, other._kind, other._id)

    def __hash__(self) -> int:
        return hash((self._kind, self._id))

    def __repr__(self) -> str:
        return f"<gnomon.{type(self).__name__} {self._id}>"


class Store:
    """The library's scene, and which of its things Python still refers to.

    Users need no counting here, as the library refuses to remove what is in use.
    """

    def __init__(self, capsule: object) -> None:
        self.capsule = capsule
        self.suspects: set[tuple[int, int]] = set()  # kinds and ids that may have no user
        # For each material that only one object uses and no caller has seen, that object's id.
        self.owners: dict[int, int] = {}
        self._handles: WeakValueDictionary[tuple[int, int], Any] = WeakValueDictionary()
        self._locks: dict[int, RLock] = {}

    @property
    def lock(self) -> RLock:
        """For edits of several steps. A forked child has its own, which nobody holds."""
        return self._locks.setdefault(os.getpid(), RLock())

    def handle(self, kind: type[H], id: int) -> H:
        """The thing's one handle. While that lives, the thing is not swept away."""
        with self.lock:
            handle: H = self._handles.setdefault((kind._kind, id), kind(self, id))
        return handle

    def adopt(self, kind: type[H], id: int) -> H:
        """The handle of a new thing, which nothing uses yet."""
        handle = self.handle(kind, id)
        handle._suspect = True
        self.sweep()
        return handle

    def clear(self, *handles: Handle) -> None:
        """Spares a search for the users of things that have just been given one."""
        for handle in handles:
            handle._suspect = False

    def id_of(self, handle: Handle) -> int:
        if handle._store is not self:
            raise Error(f"{handle!r} belongs to another scene")
        return handle.id

    def sweep(self) -> None:
        """Removes the suspects that have neither a user nor a handle."""
        with self.lock:
            while self.suspects:
                kind, id = key = self.suspects.pop()
                if handle := self._handles.get(key):
                    handle._suspect = True
                elif id:
                    with suppress(Error):  # it is in use, or went with its model
                        _KINDS[kind](self, id)._remove_alone()

    def __reduce__(self) -> Any:
        raise Error("a scene cannot be pickled or copied: build it in each worker, or fork")
