"""Frames equal the command's, and their labels and matrices equal geometry worked out by hand."""

import io
import pickle
import unittest
from pathlib import Path

import numpy as np
from command import STAGE, CommandTest, pixels, read_json, write_textured
from PIL import Image

import gnomon

SIZE = (64, 64)


class DrawingTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.scene = gnomon.load("stage.json")

    def draw(self, camera=None, **keys):
        return gnomon.render(self.scene, camera, **{"resolution": SIZE, **keys})

    def test_the_version_is_the_commands(self):
        self.assertEqual(self.gnomon("--version").stdout.decode(), f"gnomon {gnomon.__version__}\n")

    def test_technical_views_equal_the_commands(self):
        for points in [], ["--points"]:
            self.render("pyramid.obj", "--color", "1,0.5,0", "--view", "isometric", "--zoom", "1.5",
                        "--edges", "--line-width", "2", "--shadows", "off", "--environment", "sky",
                        *points, "-o", "a.png")
            self.scene = gnomon.load(
                "pyramid.obj", color=(1, 0.5, 0), environment="sky", as_points=bool(points)
            )
            camera = self.scene.camera(view="isometric", zoom=1.5, resolution=SIZE)
            frame = self.draw(camera, edges=True, line_width=2, shadows="off")
            self.assert_same(frame.color[..., :3], pixels("a.png"))

    def test_a_section_is_four_numbers(self):
        self.render("stage.json", "--section", "1,1,0,1.75", "-o", "a.png")
        for plane in (1, 1, 0, 1.75), np.array([1, 1, 0, 1.75]):
            self.assert_same(self.draw(section=plane).color[..., :3], pixels("a.png"))

    def test_frames_go_into_a_movie_whole_or_not_at_all(self):
        frames = self.draw([self.scene.camera(turn=turn) for turn in (0, 30, 60)])
        frames.save("a.webp")
        gnomon.save_movie("b.webp", iter(frames), fps=10)
        for path, milliseconds in ("a.webp", 40), ("b.webp", 100):
            with Image.open(path) as movie:
                self.assertEqual(movie.n_frames, 3)
                for i in range(3):
                    movie.seek(i)
                    self.assert_same(np.array(movie.convert("RGBA")), frames.color[i])
                    self.assertEqual(movie.info["duration"], milliseconds)
        for cause, more in ("8x8", self.draw(resolution=(8, 8))), ("not int", 1):
            self.assertRaisesRegex(gnomon.Error, cause, gnomon.save_movie, "c.webp", [frames, more])
        self.assertFalse(Path("c.webp").exists())

    def test_every_output_and_its_files_equal_the_commands(self):
        for suffix, floats, more in ("npy", True, "ao"), ("png", False, "shadow"):
            names = ["color", "depth", "normal", "id", "albedo", "ambient", "light:1", "light:1:-y",
                     "position", "shading-normal", "triangle", "map:0", "map:1", "raw-map:1", more]
            aovs = [f"--aov={name}={i}.{suffix}" for i, name in enumerate(names)]
            self.render("stage.json", "--shadow-size", "128", "-o", "a.png", *aovs)
            frame = self.draw(outputs=names, floats=floats, shadow_size=128)
            for i, name in enumerate(names):
                with self.subTest(name=name, suffix=suffix):
                    frame.save(Path(f"ours.{suffix}"), name)
                    read = np.load if floats else pixels
                    self.assert_same(read(f"ours.{suffix}"), read(f"{i}.{suffix}"))
                    if floats:
                        self.assert_same(frame[name], np.load(f"{i}.npy"))

    def test_shapes_and_types(self):
        frame = self.draw(resolution=(40, 30), outputs=("color", "depth", "id", "shading-normal"))
        self.assertEqual([(array.shape, array.dtype) for array in frame.arrays.values()],
                         [((30, 40, 4), np.uint8), ((30, 40), np.float32), ((30, 40), np.uint32),
                          ((30, 40, 3), np.float32)])
        self.assertIs(frame.shading_normal, frame["shading-normal"])
        self.assertFalse(hasattr(frame, "albedo") or hasattr(frame, "labels"))

    def test_keywords_are_the_picture_options(self):
        self.render("stage.json", "-o", "a.png", "--aa", "1", "--shading", "phong", "--shadows",
                    "pcf", "--shadow-size", "256", "--exposure", "0.5", "--no-background")
        frame = self.draw(aa=np.int64(1), shading="phong", shadows="pcf", shadow_size=256,
                          exposure=0.5, no_background=True, tonemap=None, threads=3, isa="generic")
        self.assert_same(frame.color, pixels("a.png"))

    def test_a_bare_model_is_staged_from_a_path_or_its_bytes(self):
        self.render("pyramid.obj", "--metadata", "frame.json", "--up", "z", "--view", "100,30")
        pose = np.array(read_json("frame.json")["camera"]["camera_to_world"])
        for source in Path("pyramid.obj"), Path("pyramid.obj").read_bytes():
            self.scene = gnomon.load(source, up="z")
            camera = self.scene.camera(azimuth=100, elevation=30, resolution=SIZE)
            self.assertEqual(camera.get()["up"], (0, 0, 1))
            self.assert_close(self.draw(camera).camera_to_world[:, :3], pose[:, :3], 1e-9)
            self.assertEqual(len(self.scene.objects), 1)
        self.render("pyramid.obj", "-o", "a.png")
        self.scene = gnomon.load("pyramid.obj")
        self.assert_same(self.draw().color[..., :3], pixels("a.png"))

    def test_warnings_are_pythons_or_errors(self):
        write_textured("plain", "missing.png")
        with self.assertWarnsRegex(UserWarning, "missing.png"):
            gnomon.load("plain.obj")
        with self.assertRaisesRegex(gnomon.Error, "missing.png"):
            gnomon.load("plain.obj", strict=True)

    def test_many_cameras_equal_one_at_a_time(self):
        cameras = [gnomon.Camera(position=(x, 4, 3), target=(0, 0, 0)) for x in range(5)]
        outputs = ("color", "depth", "labels")
        frames = self.draw(iter(cameras), outputs=outputs, threads=2)
        self.assertEqual((frames.color.shape, frames.intrinsics.shape), ((5, 64, 64, 4), (5, 3, 3)))
        for i, (camera, frame) in enumerate(zip(cameras, frames, strict=True)):
            alone = self.draw(camera, outputs=outputs)
            self.assert_same(frames.color[i], alone.color)
            self.assert_same(frame.depth, alone.depth)
            self.assert_same(frame.labels[1].mask, alone.labels[1].mask)
        self.assertEqual(self.draw(cameras[:1]).color.shape, (1, 64, 64, 4))
        self.assertEqual(self.draw([]).color.shape, (0, 64, 64, 4))

    def test_the_matrices_take_positions_to_their_pixels(self):
        camera = gnomon.Camera(position=np.float32([1, 4, 3]), target=[0, 0, 0], fov=60)
        frame = self.draw(camera, resolution=(48, 32), outputs=("depth", "position"))
        rows, columns = np.nonzero(frame.depth)
        seen = frame.world_to_camera[:3] @ np.c_[frame.position[rows, columns], rows * 0 + 1].T
        self.assert_close(seen[2], frame.depth[rows, columns], 1e-4)
        self.assert_close((frame.intrinsics @ seen / seen[2])[:2], [columns, rows], 1e-2)

        (fx, _, cx), (_, fy, cy), _ = frame.intrinsics
        posed = gnomon.Camera(camera_to_world=frame.camera_to_world, axes="opencv",
                              fx=fx, fy=fy, cx=cx, cy=cy)
        for same in posed, gnomon.Camera(**posed.get()), gnomon.Camera(**frame.camera.get()):
            again = self.draw(same, resolution=(48, 32), outputs="depth")
            self.assert_close(again.depth, frame.depth, 1e-4)

    def test_the_roof_hides_a_ninth_of_the_floor(self):
        frame = self.draw(gnomon.Camera(**STAGE["camera"]), outputs=("id", "labels"))
        floor = frame.labels[self.scene.objects[0].id]
        self.assertEqual((floor.box, floor.amodal_box), ((8, 8, 48, 48), (8, 8, 48, 48)))
        self.assertEqual((floor.pixels, floor.amodal_pixels), (48 * 48 - 16 * 16, 48 * 48))
        self.assertAlmostEqual(floor.visible_share, 8 / 9)
        self.assert_same(floor.mask, frame.id == floor.id)
        self.assert_same(floor.amodal_mask, frame.id > 0)
        roof = self.draw(outputs="labels", masks=False).labels[2]
        self.assertEqual(roof.box, (24, 24, 16, 16))
        with self.assertRaisesRegex(gnomon.Error, "masks=False"):
            roof.mask

    def test_jupyter_is_given_a_png(self):
        frame = self.draw()
        shown = Image.open(io.BytesIO(frame._repr_png_()))
        self.assert_same(np.array(shown.convert("RGBA")), frame.color)
        self.assertIsNone(self.draw(outputs="labels")._repr_png_())

    def test_frames_and_cameras_can_be_pickled(self):
        frame = self.draw(outputs=("color", "labels"))
        copy, camera = pickle.loads(pickle.dumps((frame, frame.camera)))
        self.assert_same(copy.labels[1].mask, frame.labels[1].mask)
        self.assert_same(self.draw(camera).color, copy.color)


if __name__ == "__main__":
    unittest.main()
