"""A mistake raises gnomon.Error, which says what was expected, and leaves the scene as it was."""

import pickle
import unittest

import numpy as np
from command import CommandTest

import gnomon

POINTS = np.eye(3)


class RefusalsTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.scene = gnomon.Scene()
        self.triangle = self.scene.add_mesh(POINTS, [[0, 1, 2]])
        self.light = self.scene.add_light("directional")

    def draw(self, camera=None, **keys):
        return gnomon.render(self.scene, camera, **{"resolution": (8, 8), **keys})

    def refused(self, cause, call, *args, **keys):
        with self.subTest(cause=cause):
            with self.assertRaises(gnomon.Error) as caught:
                call(*args, **keys)
            self.assertIn(cause, str(caught.exception))
            self.assertEqual(self.scene.objects, [self.triangle])
            self.assertEqual(self.scene.lights, [self.light])

    def test_arrays(self):
        add = self.scene.add_mesh
        self.refused("vertices: expected the shape (n, 3), not (3, 2)", add, POINTS[:, :2])
        self.refused("expected an array of numbers", add, "abc")
        self.refused("expected at least one row", add, POINTS, np.zeros((0, 3), int))
        self.refused("expected indices from 0 to 2, not 3", add, POINTS, [[0, 1, 3]])
        self.refused("not -1", add, POINTS, [[0, 1, -1]])
        self.refused("not 4294967296", add, POINTS, [[0, 1, 2**32]])
        self.refused("expected integers", add, POINTS, [[0, 1, 2.5]])
        self.refused("normals: expected the shape (3, 3)", add, POINTS, normals=POINTS[:2])
        self.refused("expected linear floats", add, POINTS, colors=np.full((3, 3), 255))
        self.refused("finite", add, POINTS * np.nan, [[0, 1, 2]])
        self.refused("expected the shape (3, 3)", self.triangle.set_vertices, POINTS[:2])
        self.refused("(height, width[, 3 or 4])", self.scene.add_texture, np.zeros((4, 4, 2)))
        self.refused("floats from 0 to 1", self.scene.add_texture, [[2.0]])
        self.refused("4 numbers", setattr, self.triangle, "pose", POINTS)
        self.refused("transposed", setattr, self.triangle, "pose", np.ones((4, 4)))

    def test_keywords(self):
        self.refused('did you mean "color"', self.scene.add_mesh, POINTS, colour=(1, 0, 0))
        self.refused('did you mean "color"', self.scene.add_model, "square.obj", colour=(1, 0, 0))
        self.refused('did you mean "intensity"', self.light.set, intensty=1)
        self.refused("directional", self.scene.add_light, "sun")
        self.refused("between 0 and 1", self.triangle.set_material, metallic=2)
        self.refused("a list of 3 numbers", gnomon.Camera, position=(1, 2))
        self.refused("fov: expected a finite", gnomon.Camera, position=(1, 2, 3), fov=np.nan)
        self.refused('did you mean "resolution"', self.draw, resoluton=(4, 4))
        self.refused("32768", self.draw, resolution=(0, 4))
        self.refused("depth", self.draw, outputs=["dept"])
        self.refused("the scene has 1", self.draw, outputs="shadow:1")
        self.refused("generic", self.draw, isa="mmx")
        self.refused("expected a Camera", self.draw, [(0, 0, 1)])
        self.refused("view cannot go with azimuth", self.scene.camera, view="top", azimuth=0)
        self.refused("view cannot go with elevation", self.scene.camera, view="top", elevation=9)
        self.refused("index cannot go with view", self.scene.camera, 0, view="top")
        self.refused("index cannot go with azimuth", self.scene.camera, 0, azimuth=30)

    def test_files_and_handles(self):
        self.refused("missing.obj", gnomon.load, "missing.obj")
        self.refused("missing.obj", self.scene.add_model, "missing.obj")
        self.refused("missing.hdr", self.scene.set_environment, "missing.hdr")
        self.refused("nowhere", self.draw().save, "nowhere/a.png")
        self.refused("png", self.draw().save, "a.gif")
        self.refused("not among the outputs", getattr, self.draw(), "depth")
        self.refused("another scene", self.triangle.set_material, gnomon.Scene().add_material())
        self.refused("use", self.triangle.mesh.remove)
        self.refused("cannot be pickled", pickle.dumps, self.scene)

    def test_no_odd_value_raises_anything_else(self):
        endless = []
        endless.append(endless)
        values = [None, True, -1, 2**70, 1e300, np.nan, 1j, "", "a\0b", "\udcff", b"", [], [[]],
                  {}, {1: 2}, object(), np.zeros((0, 3)), np.zeros((2, 2, 2, 2)), self.light]
        scene, triangle, frame = self.scene, self.triangle, self.draw()
        calls = [gnomon.load, gnomon.render, scene.add_model, scene.add_mesh, scene.add_shape,
                 scene.add_texture, scene.add_light, scene.set_environment, scene.camera,
                 triangle.set_vertices, triangle.set_material, triangle.set_time,
                 triangle.instance, self.draw, lambda x: scene.add_mesh(POINTS, x),
                 lambda x: gnomon.save_movie("a.webp", x)]
        keywords = {
            self.draw: ["resolution", "outputs", "aa", "threads", "isa"],
            gnomon.Scene: ["threads"],
            gnomon.Camera: ["position", "camera_to_world"],
            scene.camera: ["resolution", "azimuth", "view", "zoom"],
            lambda **keys: gnomon.save_movie("a.webp", frame, **keys): ["fps", "quality"],
            self.light.set: ["direction", "settings", "projection"],
            triangle.place: ["scale"],
            triangle.set_material: ["color", "texture", "maps", "texture_repeat"],
            lambda **keys: gnomon.load("square.obj", **keys): ["folders", "animation", "threads"],
            lambda **keys: frame.save("a.jpg", **keys): ["quality"],
        }
        calls += [lambda x, call=call, name=name: call(**{name: x})
                  for call, names in keywords.items() for name in names]
        for number, call in enumerate(calls):
            for value in values:
                with self.subTest(call=number, value=value):
                    try:
                        call(value)
                    except gnomon.Error as error:
                        self.assertTrue(str(error))
        self.assertRaisesRegex(gnomon.Error, "nested", gnomon.Camera, position=endless)


if __name__ == "__main__":
    unittest.main()
