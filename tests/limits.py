"""The stated limits, and running out of memory, under caps on memory and processor time."""

import base64
import json
import os
import resource
import struct
import subprocess
import unittest
from pathlib import Path
from typing import Any

from PIL import Image

from command import GNOMON, STAGE, CommandTest, listing, pixels, write_textured

SMALL = ("--resolution", "32x32", "--threads", "2", "-o", "out.png")


def capped(megabytes: int = 512, seconds: int = 10) -> dict[str, Any]:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    return {"preexec_fn": cap}


def write_json(path: str, value: Any) -> str:
    Path(path).write_text(json.dumps(value))
    return path


def write_gltf(nodes: list[Any], triangles: int = 1, instances: int = 1) -> str:
    """Mesh 0 repeats one triangle, and accessor 2 holds an offset of zero for each instance."""
    data = struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0) + bytes([0, 1, 2]) * triangles
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    model = {
        "asset": {"version": "2.0", "extras": " " * instances},  # a plausible size
        "buffers": [{"uri": uri, "byteLength": len(data)}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 36},
            {"buffer": 0, "byteOffset": 36, "byteLength": 3 * triangles},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5121, "count": 3 * triangles, "type": "SCALAR"},
            {"componentType": 5126, "count": instances, "type": "VEC3"},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "nodes": nodes,
        "scenes": [{"nodes": [0]}],
    }
    return write_json("model.gltf", model)


def write_chain(depth: int) -> str:
    return write_gltf([*({"children": [i + 1]} for i in range(depth - 1)), {"mesh": 0}])


def write_instances(triangles: int, instances: int) -> str:
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2}}}
    return write_gltf([{"mesh": 0, "extensions": instancing}], triangles, instances)


def write_lights(count: int) -> str:
    light = {"type": "spot", "position": [1, 3, 0], "intensity": 0.01}
    return write_json("lights.json", {**STAGE, "lights": [light] * count})


def write_strip(width: int) -> str:
    Image.new("RGB", (width, 1), "red").save("strip.png")
    write_textured("strip", "strip.png")
    return "strip.obj"


class Limits(CommandTest):
    def accepts(self, *args: str) -> None:
        self.gnomon("render", *SMALL, "--strict", *args, **capped(1024, 30))

    def refuses(self, limit: int, *args: str) -> None:
        """At once, and with the limit in the message."""
        self.assert_refused(str(limit), "render", *SMALL, "--strict", *args, **capped(256, 3))

    def test_picture_side(self) -> None:
        for width, height in (32768, 2), (2, 32768):
            self.accepts("stage.json", "--resolution", f"{width}x{height}")
            self.assertEqual(pixels("out.png").shape[:2], (height, width))
            self.refuses(32768, "stage.json", "--resolution", f"{width + 1}x{height + 1}")

    def test_texture_side(self) -> None:
        self.accepts(write_strip(16384))
        self.refuses(16384, write_strip(16385))

    def test_lights(self) -> None:
        self.accepts(write_lights(1024))
        self.refuses(1024, write_lights(1025))

    def test_nesting(self) -> None:
        self.accepts(write_chain(1024))
        self.refuses(1024, write_chain(1025))

    def test_objects(self) -> None:
        self.refuses(4_000_000, write_instances(1, 4_000_001))

    def test_triangles_in_a_scene(self) -> None:
        self.refuses(2_000_000_000, write_instances(100_000, 20_001))

    def test_a_small_file_that_claims_too_many_triangles(self) -> None:
        Path("big.stl").write_bytes(bytes(80) + struct.pack("<I", 250_000_001) + bytes(50))
        Path("big.ply").write_text(
            "ply\nformat binary_little_endian 1.0\nelement vertex 250000001\n"
            "property float x\nproperty float y\nproperty float z\nend_header\n"
        )
        for name in "big.stl", "big.ply":
            self.assert_refused(name, "render", name, *SMALL, **capped(256, 3))

    def test_shadow_options(self) -> None:
        sun = {**STAGE["lights"][0], "angular_radius": 2}
        scene = write_json("soft.json", {**STAGE, "lights": [sun]})
        for option, limit, mode in (
            ("--shadow-size", 8192, "pcf"),
            ("--shadow-samples", 256, "pcss"),
            ("--blocker-samples", 256, "pcss"),
            ("--shadow-radius", 64, "pcf"),
            ("--light-samples", 4096, "exact"),
            ("--cascades", 8, "pcf"),
        ):
            with self.subTest(option):
                self.accepts(scene, option, str(limit), "--shadows", mode)
                self.refuses(limit, scene, option, str(limit + 1))

    def test_threads(self) -> None:
        self.render("stage.json", "--threads", "1024", "-o", "many.png")
        self.render("stage.json", "--threads", "1", "--reference", "many.png")
        self.refuses(1024, "stage.json", "--threads", "1025")

    def test_threads_that_cannot_start_are_a_failure_not_a_difference(self) -> None:
        stacks = {**os.environ, "OMP_STACKSIZE": "1G"}
        done = self.gnomon("render", "stage.json", *SMALL, status=3, env=stacks, **capped())
        self.assertIn(b"thread", done.stderr.lower())

    def test_a_picture_too_large_for_memory(self) -> None:
        args = ("render", "stage.json", *SMALL, "--resolution", "16384x16384")
        self.assert_refused("out of memory", *args, status=3, **capped())

    def test_any_cap_on_memory_gives_the_picture_or_status_3(self) -> None:
        command = [GNOMON, "render", "showcase", *SMALL, "--resolution", "640x360"]
        subprocess.check_call(command)
        expected = listing()
        statuses = set()
        for megabytes in 24, 32, 40, 48, 56, 64, 80, 96, 128, 512:
            done = subprocess.run(command, capture_output=True, **capped(megabytes))
            statuses.add(done.returncode)
            self.assertEqual(bool(done.stderr), done.returncode != 0)
            self.assertEqual(listing(), expected)
        self.assertEqual(statuses, {0, 3})


if __name__ == "__main__":
    unittest.main()
