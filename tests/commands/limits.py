"""The stated limits, and running out of memory, under caps on memory and processor time."""

import base64
import json
import os
import resource
import struct
import subprocess
import unittest
import zlib
from pathlib import Path
from typing import Any

from PIL import Image

from command import DOCS, GNOMON, SQUARE, STAGE, CommandTest
from command import blocks, listing, pixels, write_textured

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


def black_png(side: int) -> bytes:
    """One bit for each pixel, which deflate shrinks a thousandfold."""

    def chunk(content: bytes) -> bytes:
        length, crc = len(content) - 4, zlib.crc32(content)
        return struct.pack(">I", length) + content + struct.pack(">I", crc)

    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    rows = b"IDAT" + zlib.compress(bytes(side * (1 + side // 8)))
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(rows) + chunk(b"IEND")


class Server(CommandTest):
    def serve(self, texture_side: int) -> subprocess.CompletedProcess[bytes]:
        """Runs the manual's recipe on a triangle with three textures."""
        model = json.loads(Path(write_gltf([{"mesh": 0}])).read_bytes())
        uri = "data:image/png;base64," + base64.b64encode(black_png(texture_side)).decode()
        model["images"] = [{"uri": uri}] * 3
        model["textures"] = [{"source": i} for i in range(3)]
        model["materials"] = [
            {
                "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
                "emissiveTexture": {"index": 1},
                "occlusionTexture": {"index": 2},
            }
        ]
        model["accessors"].append({"componentType": 5126, "count": 3, "type": "VEC2"})
        primitive = model["meshes"][0]["primitives"][0]
        primitive["attributes"]["TEXCOORD_0"] = 3
        primitive["material"] = 0
        write_json("model.glb", model)
        (recipe,) = (script for script in blocks("sh", DOCS / "commands.md") if "prlimit" in script)
        env = {**os.environ, "PATH": f"{Path(GNOMON).parent}:{os.environ['PATH']}"}
        return subprocess.run(["sh", "-c", recipe], env=env, capture_output=True, check=False)

    def test_an_ordinary_upload_is_drawn(self) -> None:
        done = self.serve(4096)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertEqual(pixels("reply.png").shape, (512, 512, 3))

    def test_a_small_upload_with_huge_textures_fails_cleanly(self) -> None:
        done = self.serve(16384)
        self.assertLess(Path("model.glb").stat().st_size, 200_000)
        self.assertEqual(done.returncode, 3)
        self.assertRegex(done.stderr, rb"\Agnomon: [^\n]*out of memory\n\Z")
        self.assertEqual(Path("reply.png").read_bytes(), b"")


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
        """It takes a million objects to get there, which need more room than other refusals."""
        model = write_instances(1_000_000, 1_000_001)
        self.assert_refused(str(10**12), "render", *SMALL, model, **capped(1024, 5))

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

    def test_threads_that_cannot_start_leave_the_work_to_the_others(self) -> None:
        def cap() -> None:  # a thread's stack is as large as this limit, so that just one fits
            resource.setrlimit(resource.RLIMIT_STACK, (300 << 20, 300 << 20))
            resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))

        self.render("stage.json", "--threads", "1", "-o", "alone.png")
        self.render("stage.json", "--threads", "8", "--reference", "alone.png", preexec_fn=cap)

    def test_checking_a_batch_against_old_outputs_is_linear(self) -> None:
        """Comparing each output's folder with each input would pass the cap many times over. The
        outputs are links to the models' material file, so that all are checked and none written."""
        for folder in "models", "obj", "OBJ":
            Path(folder).mkdir()
        Path("models/m.mtl").write_text("newmtl m\n")
        Path("model").write_text("mtllib m.mtl\n" + SQUARE)
        models = [Path(f"models/{i}.{('obj', 'OBJ')[i % 2]}") for i in range(5000)]
        for model in models:
            os.link("model", model)
            os.link("models/m.mtl", f"{model.suffix[1:]}/{model.stem}")
        args = ("--threads=1", "--environment=none", "--metadata={ext}/{name}")
        done = self.gnomon("render", *map(str, models), *args, status=2, **capped(seconds=15))
        self.assertEqual(done.stderr.count(b"which is an input"), len(models))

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
