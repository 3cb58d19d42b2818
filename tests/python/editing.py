"""Scenes that Python builds and edits draw what the same scene file does."""

import unittest
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from command import STAGE, CommandTest

import gnomon
from gnomon import _core

SQUARE = np.array([[-1, 0, 1], [1, 0, 1], [1, 0, -1], [-1, 0, -1]])
FACES = np.array([[0, 1, 2], [0, 2, 3]])
UVS = [[0, 1], [1, 1], [1, 0], [0, 0]]
CAMERA = gnomon.Camera(**STAGE["camera"])
RIGGED = Path(__file__).resolve().parents[1] / "fuzz/seeds/gltf/rigged.glb"


def draw(scene, output="color"):
    return gnomon.render(scene, CAMERA, resolution=(64, 64), outputs=output)[output]


def census(scene):
    """How many meshes, materials, textures and environment images the library holds."""
    kinds = gnomon.Mesh, gnomon.Material, gnomon.Texture, gnomon.EnvironmentImage
    return [len(_core.scene_ids(scene._capsule, kind._kind)) for kind in kinds]


class EditingTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.scene = gnomon.Scene()

    def assert_albedo(self, row, column, color):
        self.assert_same(draw(self.scene, "albedo")[row, column, :3], color)

    def test_a_new_scene_is_empty_and_dark(self):
        self.assert_same(gnomon.render(self.scene, resolution=(4, 4)).color[..., :3], 0)
        self.assertEqual((self.scene.objects, self.scene.lights, self.scene.bounds), ([], [], None))

    def test_the_stage_built_from_its_keys_equals_its_file(self):
        self.scene.ambient, self.scene.background = STAGE["ambient"], STAGE["background"]
        for light in STAGE["lights"]:
            self.scene.add_light(**light)
        for keys in map(dict, STAGE["objects"]):
            self.scene.add_model(keys.pop("model"), **keys)
        self.assert_same(draw(self.scene), draw(gnomon.load("stage.json")))
        self.assertEqual(self.scene.background, (0, 0, 1))

    def test_any_array_like_gives_the_same_mesh(self):
        padded = np.repeat(SQUARE.astype(">f8"), 2, axis=1)[:, ::2]
        for arguments in [
            (SQUARE.tolist(), FACES.tolist()),
            (np.asfortranarray(SQUARE, np.float16), np.asfortranarray(FACES, np.uint8)),
            (padded, FACES[::-1][::-1].astype(np.uint64)),
            (SimpleNamespace(vertices=SQUARE, faces=FACES),),
        ]:
            square = self.scene.add_mesh(*arguments)
            self.assert_same(square.mesh.vertices, SQUARE)
            self.assert_same(square.mesh.faces, FACES)
            self.assertEqual(np.sum(draw(self.scene, "id") == square.id), 16 * 16)
            square.remove()

    def test_lines_and_points(self):
        line = self.scene.add_mesh([[-3, 0, 0], [3, 0, 0]], [[0, 1]], point_radius=0.2)
        points = self.scene.add_mesh([[0, 0, 2], [0, 0, -2]], colors=[[1, 0, 0], [0, 0, 1]],
                                     point_radius=0.3)
        self.assert_same(draw(self.scene, "id")[[16, 32, 48], 32], [points.id, line.id, points.id])
        self.assert_albedo(16, 32, (0, 0, 255))
        self.assert_same(points.mesh.colors, [[1, 0, 0, 1], [0, 0, 1, 1]])

    def test_posing_hiding_and_removing(self):
        model = self.scene.add_model(Path("square.obj").read_bytes(), name="tile")
        pose = np.eye(4)
        pose[0, 3] = 2
        model.pose = pose
        self.assert_same(model.pose, pose)
        self.assert_same(model.bounds, [[1, 0, -1], [3, 0, 1]])
        self.assert_same(np.nonzero(draw(self.scene, "id")[32] == model.id)[0], range(40, 56))
        model.nodes[0].place(translate=(-2, 0, 0))
        self.assert_same(np.nonzero(draw(self.scene, "id")[32] == model.id)[0], range(24, 40))
        model.visible = False
        self.assertFalse(model.visible or draw(self.scene, "id").any())
        self.assertEqual((self.scene.objects, model.name), ([model], "tile"))
        model.remove()
        self.scene.add_shape("box")
        for use in model.remove, model.instance, model.place, lambda: model.pose:
            self.assertRaises(gnomon.Error, use)

    def test_a_deformed_mesh_equals_one_built_that_way(self):
        bent = SQUARE * 2 + [[0, 1, 0], [0, 0, 0], [0, 0.5, 0], [0, 0, 0]]
        built = gnomon.Scene()
        built.add_mesh(bent, FACES, dynamic=True)
        self.scene.add_mesh(SQUARE, FACES).set_vertices(bent)
        self.assert_same(draw(self.scene, "normal"), draw(built, "normal"))

    def test_a_deformed_mesh_keeps_its_sharp_edges(self):
        corners = np.array([[-1, 0, -1], [1, 0, -1], [0, 0, 1], [0, 1, 0]], float)
        faces = [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]]
        built = gnomon.Scene()
        built.add_mesh(corners * 2, faces)
        self.scene.add_mesh(corners, faces).set_vertices(corners * 2)
        normals = draw(self.scene, "normal")
        self.assert_same(normals, draw(built, "normal"))
        self.assertEqual(len(np.unique(normals.reshape(-1, 3).round(2), axis=0)), 4)

    def test_a_model_is_read_back_and_deformed(self):
        mesh = self.scene.add_model("pyramid.obj", editable=True).mesh
        self.assertEqual(mesh.faces.shape, (6, 3))
        mesh.set_vertices(mesh.vertices * 2)
        self.assert_close(self.scene.objects[0].bounds, [[-2, 0, -2], [2, 3, 2]], 1e-6)

    def test_one_model_is_posed_alone(self):
        first, second = self.scene.add_model(RIGGED), self.scene.add_model(RIGGED)
        rest = second.bounds
        first.set_time(first.duration / 2)
        self.assertFalse(np.array_equal(first.bounds, rest))
        self.assert_same(second.bounds, rest)
        self.scene.time = first.duration / 2
        self.assert_same(second.bounds, first.bounds)

    def test_a_material_changes_for_one_instance_or_for_all_its_users(self):
        paint = self.scene.add_material(color=(1, 0, 0), roughness=0.25)
        left = self.scene.add_shape("plane", material=paint, translate=(-2, 0, 0))
        right = left.instance(translate=(2, 0, 0))
        paint.set(color=(0, 1, 0))
        self.assert_albedo(32, 48, (0, 255, 0))
        right.set_material(color=(0, 0, 1))
        self.assert_albedo(32, 16, (0, 255, 0))
        self.assert_albedo(32, 48, (0, 0, 255))
        self.assertEqual(right.parts[0].material.get()["roughness"], 0.25)
        self.assertEqual(self.scene.add_material(**paint.get()).get(), paint.get())

    def test_an_objects_own_material_is_changed_in_place_until_it_is_shared(self):
        def material_ids():
            return _core.scene_ids(self.scene._capsule, gnomon.Material._kind)

        left = self.scene.add_model("square.obj", translate=(-2, 0, 0), texture="checker")
        before = material_ids()
        left.set_material(color=(1, 0, 0), texture=None)
        self.assertEqual((material_ids(), census(self.scene)[2]), (before, 0))
        right = left.instance(translate=(2, 0, 0))
        left.set_material(color=(0, 1, 0))
        self.assert_albedo(32, 48, (255, 0, 0))
        right.set_material(left.parts[0].material)
        left.set_material(color=(0, 0, 1))
        self.assert_albedo(32, 16, (0, 0, 255))
        self.assert_albedo(32, 48, (0, 255, 0))
        left.remove()
        self.assertEqual(self.scene._store.owners, {})

    def test_textures_run_from_the_top_left(self):
        texels = np.zeros((8, 8, 3))
        texels[:4, :4, 0] = 1
        texture = self.scene.add_texture(texels)
        self.scene.add_mesh(SQUARE * 2, FACES, uvs=UVS, texture=texture)
        self.assert_albedo(24, 24, (255, 0, 0))
        self.assert_albedo(40, 24, (0, 0, 0))
        texture.set([[100]])
        self.assert_albedo(40, 24, (100, 100, 100))

    def test_lights_are_changed_and_counted_as_they_stand(self):
        self.scene = gnomon.load("stage.json")
        sun, lamp = self.scene.lights
        before = draw(self.scene, "light:1")
        sun.remove()
        self.assert_same(draw(self.scene, "light:0"), before)
        lamp.set(intensity=0, settings={"shadow_size": 128})
        self.assertEqual((lamp.get()["type"], lamp.get()["position"]), ("point", (0, 3, 0)))
        self.assert_same(draw(self.scene, "light")[..., :3], 0)

    def test_a_uniform_environment_shows_its_radiance(self):
        image = self.scene.set_environment(np.full((4, 8, 3), 0.5))
        for intensity in 0, 0.5:
            self.scene.set_environment(image, intensity=intensity, visible=True)
            frame = gnomon.render(self.scene, CAMERA, resolution=(4, 4), floats=True)
            self.assert_close(frame.color[..., :3], intensity / 2, 0.005)

    def test_what_nothing_needs_is_freed(self):
        kept = self.scene.add_material()
        for _ in range(3):
            things = [self.scene.add_mesh(SQUARE, FACES, uvs=UVS, texture=[[1]]),
                      self.scene.add_shape("box", material=kept),
                      self.scene.add_model(RIGGED, color=(1, 0, 0))]
            things += [thing.instance() for thing in things]
            for thing in things[3:]:
                thing.set_material(texture="checker")
            things.append(self.scene.add_light("spot", projection=[[0.5]]))
            self.scene.set_environment(np.ones((4, 8)))
            self.assertRaises(gnomon.Error, self.scene.add_shape, "box", colour=(1, 0, 0))
            for thing in things:
                thing.remove()
        self.scene.set_environment(None)
        self.assertEqual(census(self.scene), [0, 1, 0, 0])


if __name__ == "__main__":
    unittest.main()
