"""The viewer's server. Its routes and their keys are a promise to users: add, but never change."""

import json
import os
import re
import select
import signal
import socket
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import unquote, urlencode

from support import IS_SANITIZED, IS_WINDOWS, SAMPLES, indices, rgba
from support.iso import make_iso
from support.ps1 import block, cells, tim
from support.viewer import Server, ViewTest

DEMO = SAMPLES / "demo.cue"
RED, GREEN, BLUE, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]
# Indices 1, 2, 0, 1, with a palette of red and green and another of blue and red.
TWO_PALETTES = tim(8, block(16, 2, cells(0, 0x1f, 0x3e0, *[0] * 13, 0, 0x7c00, 0x1f, *[0] * 13)),
                   block(1, 1, cells(0x1021)))


class Routes(ViewTest):
    @classmethod
    def setUpClass(cls):
        cls.demo = Server(DEMO, "--no-open", "--port", 0)
        cls.addClassCleanup(cls.demo.stop)

    def test_the_page_and_all_that_it_names_come_from_the_program(self):
        page = self.demo.send(self.demo.url.path)
        self.assertEqual(page.getheader("Content-Type"), "text/html; charset=utf-8")
        self.assertIn("default-src 'self'", page.getheader("Content-Security-Policy"))
        for name in ["main.js", "page.css", "icon.svg"]:
            self.assertIn(f'"{name}"', page.data.decode())
            self.assertEqual(self.demo.send(self.demo.url.path + name).status, 200)

    def test_lists_and_descriptions_are_what_json_prints(self):
        self.assertEqual(self.demo.lines("list"), self.json_lines("ls", DEMO))
        self.assertEqual(self.demo.lines("list", recursive=1), self.json_lines("ls", "-R", DEMO))
        self.assertEqual(self.demo.lines("describe", path="demo.cue/menu/wall.tim", fields=1),
                         self.json_lines("info", "--fields", f"{DEMO}/MENU/WALL.TIM"))

    def test_assets_are_what_convert_writes_even_when_asked_for_at_once(self):
        outputs = [line for line in self.json_lines("convert", DEMO, "-o", self.out)
                   if line["type"] == "output" and line["kind"] != "file"]
        fresh = self.view(DEMO)
        with ThreadPoolExecutor(6) as pool:
            answers = list(pool.map(lambda line: fresh.get("export", path=line["source"]), outputs))
        types = {"picture": "image/png", "model": "model/gltf-binary"}
        self.assertEqual({line["kind"] for line in outputs}, set(types))
        for line, answer in zip(outputs, answers):
            self.assertEqual(answer.getheader("Content-Type"), types[line["kind"]])
            self.assertTrue(answer.data == (self.folder / line["file"]).read_bytes(), line["file"])

    def test_convert_gives_the_files_of_the_command_however_it_is_split(self):
        self.convert(DEMO)
        written = {path.relative_to(self.out).as_posix(): path.read_bytes()
                   for path in self.out.rglob("*") if path.is_file()}
        streamed = dict(self.demo.files("convert"))
        self.assertEqual(*(json.loads(files.pop("trowel.json"))["runs"]
                           for files in (streamed, written)))
        self.assertTrue(streamed == written)
        del written["index.html"]
        for count in [2, 7, 200]:
            shards = [self.demo.files("convert", shard=index, shards=count)
                      for index in range(count)]
            files = [file for shard in shards for file in shard[:-2]]
            self.assertTrue(sorted(files) == sorted(written.items()), count)
            self.assertLess(max(map(len, shards)), len(written))
        menu = self.demo.files("convert", path="demo.cue/menu")[:-2]
        self.assertEqual(sorted(dict(menu)), sorted(name for name in written if "/MENU/" in name))

    def test_the_keys_of_each_line(self):
        self.write("game/a.tim", TWO_PALETTES)
        self.write("game/data.bin", bytes(range(64)) + TWO_PALETTES)
        server = self.view("game", "--opaque", "--max-depth", 9)
        version = self.trowel("--version").stdout.split()[1]
        about = server.lines("about")
        self.assertEqual(about[:4], [{"type": "about", "version": version, "input": "game",
                                      "can_open": False,
                                      "system": "windows" if IS_WINDOWS else "posix"},
                                     {"type": "option", "text": "--opaque"},
                                     {"type": "option", "text": "--max-depth=9"},
                                     {"type": "pixel_kind", "name": "ps1-4", "bits": 4}])
        self.assertEqual(about[-1], {"type": "entry", "path": "game", "name": "game", "size": 0,
                                     "kind": "folder", "format": None, "part_of": None,
                                     "width": 0, "height": 0})
        described = server.lines("describe", path="game/a.tim", fields=1)
        self.assertIn({"type": "fact", "name": "palettes", "value": "2"}, described)
        self.assertIn({"type": "field", "offset": 4, "size": 4, "name": "flags", "value": "8"},
                      described)
        (find,) = server.lines("scan")
        self.assertTrue(find.pop("reading") and 0 < find.pop("confidence") <= 1)
        self.assertEqual(find, {"type": "find", "path": "game/data.bin/00000040", "offset": 64,
                                "kind": "picture", "size": len(TWO_PALETTES)})

    def test_palettes_bytes_raw_pixels_and_tiles(self):
        self.write("game/a.tim", TWO_PALETTES)
        self.write("game/raw.bin", b"\xff\x21\x10" + cells(0, 0x7c00, 0x3e0, *[0] * 13))
        server = self.view("game")
        self.assertSame(rgba(server.picture("export", path="game/a.tim", palette=1)),
                        [[BLUE, RED, CLEAR, BLUE]])
        self.assertEqual(server.get("read", path="game/raw.bin", offset=1, size=2).data,
                         b"\x21\x10")
        self.assertEqual(server.get("read", path="game/raw.bin", offset=1 << 40).data, b"")

        raw = dict(path="game/raw.bin", pixels="ps1-4", width=4, height=1, offset=1)
        self.assertSame(rgba(server.picture("raw", **raw, palette_offset=3)),
                        [[BLUE, GREEN, CLEAR, BLUE]])
        self.assertSame(rgba(server.picture("raw", **raw, palette="game/a.tim")),
                        [[RED, GREEN, CLEAR, RED]])
        warning = json.loads(unquote(server.get("raw", **raw).getheader("Trowel-Warnings")))
        self.assertEqual((warning["type"], warning["path"]), ("warning", "game/raw.bin"))
        self.assertIn("drawn in greys", warning["text"])

        tile = dict(path="game/a.tim", width=6, height=1, origin_x=256, scale_x=128)
        self.assertSame(indices(server.picture("tile", **tile)), [[2, 2, 0, 0, 1, 1]])
        self.assertSame(indices(server.picture("tile", **tile, map="0503")), [[2, 2, 5, 5, 3, 3]])
        self.assertSame(indices(server.picture("tile", path="game/a.tim", width=1, height=4,
                                               swap_axes=1)), [[1], [2], [0], [1]])

    def test_each_parameter_of_raw_and_tile_is_its_option(self):
        wall, sky = "demo.cue/MENU/WALL.TIM", "demo.cue/PS2/SKY.TM2"
        for route, query, options in [
            ("raw", dict(pixels="ps2-t8", width=32, height=9, offset=70, palette=sky,
                         palette_offset=3000, palette_pixels="ps2-ct16", plain_palette=1),
             ["--pixels=ps2-t8", "--size=32x9", "--offset=70", "--palette", SAMPLES / sky,
              "--palette-offset=3000", "--palette-pixels=ps2-ct16", "--plain-palette"]),
            ("tile", dict(width=40, height=30, origin_x=-300, origin_y=700, scale_x=200,
                          scale_y=-400, swap_axes=1, map="0003", palette=sky),
             ["--size=40x30", "--origin=-300,700", "--scale=200,-400", "--swap-axes", "--map=1=3",
              "--palette", SAMPLES / sky]),
        ]:
            with self.subTest(route):
                self.trowel(route, SAMPLES / wall, *options, "-o", f"{route}.png")
                self.assertEqual(self.demo.get(route, path=wall, **query).data,
                                 (self.folder / f"{route}.png").read_bytes())

    def test_a_long_answer_streams_with_its_progress(self):
        recipe = b'{"version": 1, "layouts": []}'
        with self.demo.connect() as connection:
            connection.request("POST", f"{self.demo.url.path}api/scan", None,
                               {"Content-Length": str(len(recipe))})
            connection.send(recipe[:1])
            time.sleep(1)  # a late body makes the request long on any machine
            connection.send(recipe[1:])
            response = connection.getresponse()
            lines = list(map(json.loads, response.read().splitlines()))
        self.assertEqual(response.getheader("Transfer-Encoding"), "chunked")
        progress = next(line for line in lines if line["type"] == "progress")
        self.assertEqual(list(progress), ["type", "share"])
        self.assertTrue(0 <= progress["share"] <= 1)

    def test_a_recipe_in_the_body_holds_for_that_request_alone(self):
        path = "demo.cue/KRI/DEMO.WAD/URN.MOD"
        find, chosen, other, *_ = self.demo.lines("scan", path=path, readings=1)
        self.assertEqual((find["kind"], chosen["chosen"], other["chosen"]),
                         ("model", True, False))
        self.assertEqual(list(other),
                         ["type", "path", "layout", "text", "confidence", "chosen", "item"])
        recipe = json.loads(self.demo.get("recipe", path=path).data)
        self.assertEqual(recipe, {"version": 1, "layouts": [chosen["item"]]})

        changed = self.write("recipe.json", json.dumps({**recipe, "layouts": [other["item"]]}))
        self.convert(SAMPLES / path, "--recipe", changed)
        expected = (self.out / f"{path}.glb").read_bytes()
        self.assertTrue(self.demo.get("export", path=path, recipe=changed.read_text()).data
                        == expected)
        self.assertFalse(self.demo.get("export", path=path).data == expected)

    def test_a_containers_members_are_among_its_fields(self):
        image = make_iso({"A.TIM": TWO_PALETTES})
        server = self.view(self.write("a.iso", image))
        self.assertIn({"type": "field", "offset": image.index(TWO_PALETTES), "name": "member",
                       "size": len(TWO_PALETTES), "value": "A.TIM"},
                      server.lines("describe", fields=1))

    def test_a_wrong_request_is_told_why(self):
        wall = "demo.cue/MENU/WALL.TIM"
        for route, query, status, words in [
            ("nothing", {}, 404, "no such route"),
            ("list", {"path": "demo.cue/NONE"}, 404, "there is no NONE"),
            ("list", {"path": "x" * 9000}, 400, "path must be text"),
            ("list", {"path": "demo.cue\0/MENU"}, 400, "path must be text"),
            ("list", {"recursive": "yes"}, 400, "recursive must be a whole number from 0 to 1"),
            ("export", {"path": wall, "palette": 99}, 404, "no palette 99"),
            ("read", {"path": wall, "offset": -1}, 400, "offset must be"),
            ("read", {"path": wall, "size": 1 << 30}, 400, "size must be"),
            ("convert", {"shard": 2, "shards": 2}, 400, "shard must be"),
            ("convert", {"path": "demo.cue/NONE"}, 404, "there is no NONE"),
            ("raw", {"path": wall, "width": 1, "height": 1}, 400, "ps1-4"),
            ("tile", {"path": wall, "map": "0g"}, 400, "map must be"),
            ("tile", {"path": wall, "width": 1 << 30, "height": 1 << 30}, 422, "pixels"),
            ("export", {"path": wall, "recipe": "{"}, 422, "recipe"),
        ]:
            with self.subTest(route=route, words=words):
                (line,) = self.demo.lines(route, status, **query)
                self.assertEqual(list(line), ["type", "path", "text"])
                self.assertEqual(line["type"], "error")
                self.assertIn(words, line["text"])

    def test_a_broken_asset_stops_no_other(self):
        self.write("game/cut.tim", TWO_PALETTES[:-1])
        self.write("game/whole.tim", TWO_PALETTES)
        server = self.view("game")
        (failure,) = server.lines("export", 422, path="game/cut.tim")
        self.assertIn("runs past the end", failure["text"])
        self.assertSame(indices(server.picture("export", path="game/whole.tim")), [[1, 2, 0, 1]])

    def test_a_scan_deep_in_a_tree_has_stack_enough(self):
        path = "game/" + "folder/" * 60 + "LIGHTHSE.BIN"
        self.write(path, self.demo.get("read", path="demo.cue/PS2/LIGHTHSE.BIN").data)
        finds = self.view("game").lines("scan")
        self.assertEqual({(os.path.dirname(find["path"]), find["kind"]) for find in finds},
                         {(path, "model")})

    def test_stalled_requests_block_no_other(self):
        self.write("game/a.tim", TWO_PALETTES)
        self.write("game/big.bin", bytes(16 << 20))
        server = self.view("game")
        with server.connect() as deaf, server.connect() as mute:
            deaf.request("GET", f"{server.url.path}api/read?path=game/big.bin")
            unread = deaf.getresponse()
            mute.request("POST", f"{server.url.path}api/list", "{", {"Content-Length": "100"})
            self.assertEqual(len(server.lines("list")), 2)
            self.assertEqual(server.get("read", path="game/big.bin", size=1).data, b"\0")
            self.assertEqual(len(unread.read()), 16 << 20)

    def test_idle_connections_hold_up_no_request(self):
        server = self.view(DEMO)
        with ExitStack() as stack:
            idle = [stack.enter_context(socket.create_connection(("127.0.0.1", server.url.port)))
                    for _ in range(48)]
            self.assertTrue(server.lines("formats"))
            # It did not have to wait until one of them was dropped.
            self.assertEqual(select.select(idle, [], [], 0)[0], [])

    @unittest.skipIf(IS_WINDOWS or IS_SANITIZED, "this reads what the C library holds on to")
    def test_memory_returns_after_many_large_reads(self):
        self.write("big.bin", bytes(16 << 20))
        server = self.view("big.bin", "--no-scan")
        with ThreadPoolExecutor(32) as pool:
            sizes = pool.map(lambda _: len(server.get("read").data), range(32))
            self.assertEqual(set(sizes), {16 << 20})
        status = Path(f"/proc/{server.process.pid}/status")
        for _ in range(100):
            resident = int(re.findall(r"VmRSS:\s*(\d+)", status.read_text())[0]) << 10
            if resident < 160 << 20:
                break
            time.sleep(0.1)
        self.assertLess(resident, 160 << 20)

    def test_one_connection_serves_many_requests(self):
        with self.demo.connect() as connection:
            for route in ["api/list?recursive=1", "api/read?size=4", "none", "api/about"] * 2:
                connection.request("GET", self.demo.url.path + route)
                response = connection.getresponse()
                self.assertTrue(response.read())
                self.assertEqual(response.status, 404 if route == "none" else 200)


class Safety(ViewTest):
    def test_only_its_own_address_is_served(self):
        server = self.view(DEMO)
        self.assertRegex(server.first_line, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        self.assertNotEqual(self.view(DEMO).url.path, server.url.path)
        port, prefix = server.url.port, server.url.path
        near_miss = prefix[:-2] + ("1/" if prefix[-2] == "0" else "0/")
        for target in ["/", "/api/list", near_miss, near_miss + "api/list", prefix[:-2]]:
            self.assertEqual(server.send(target).status, 403, target)
        for name, value, status in [
            ("Host", f"localhost:{port}", 200), ("Origin", f"http://127.0.0.1:{port}", 200),
            ("Host", f"example.test:{port}", 403), ("Host", f"127.0.0.1.example.test:{port}", 403),
            ("Host", "127.0.0.1", 403), ("Origin", "http://example.test", 403),
            ("Origin", f"http://127.0.0.1:{port}0", 403), ("Origin", "null", 403),
        ]:
            self.assertEqual(server.send(prefix + "api/list", headers={name: value}).status, status,
                             value)
        for method in ["PUT", "DELETE"]:
            self.assertEqual(server.send(prefix + "api/list", method).status, 405)
        self.assertEqual(server.send(prefix + "api/list", "POST",
                                     headers={"Content-Length": str(1 << 30)}).status, 413)

    @unittest.skipUnless(os.path.exists("/proc/net/tcp"), "needs Linux's table of sockets")
    def test_it_listens_on_loopback_alone(self):
        port = self.view(DEMO).url.port
        with open("/proc/net/tcp") as table:
            listening = [row[1] for row in map(str.split, table) if row[3] == "0A"]
        self.assertEqual([each for each in listening if each.endswith(f":{port:04X}")],
                         [f"0100007F:{port:04X}"])

    def test_nothing_outside_the_input_is_served_and_nothing_is_written(self):
        secret = self.write("outside/secret.tim", TWO_PALETTES)
        self.write("game/a.tim", TWO_PALETTES)
        (self.folder / "game/file").symlink_to(secret)
        (self.folder / "game/folder").symlink_to(secret.parent)
        before = self.outputs(self.folder)
        server = self.view("game")
        self.assertEqual([line["name"] for line in server.lines("list")], ["a.tim"])
        for path in ["game/file", "game/folder/secret.tim", "game/../outside/secret.tim", secret,
                     "game\\..\\outside\\secret.tim", "../outside/secret.tim", "outside"]:
            for route in ["list", "describe", "export", "read", "scan", "tile"]:
                server.get(route, 404, path=path)
            server.get("tile", 404, path="game/a.tim", palette=path)
        self.assertNotEqual(server.send(server.url.path + "../outside/secret.tim").status, 200)
        self.assertEqual(self.outputs(self.folder), before)

    def test_a_path_into_a_disc_hides_the_rest_of_it(self):
        server = self.view(f"{DEMO}/MENU")
        server.get("export", path="demo.cue/MENU/WALL.TIM")
        server.get("read", 404, path="demo.cue/WORLD/WLDTEX.TM2")
        server.get("read", 404, path="demo.cue")

    def test_any_name_survives_the_json(self):
        name = 'a "b" \\ \t é'
        self.write(f"{name}/a.tim", TWO_PALETTES)
        self.assertEqual(self.view(name).lines("about")[0]["input"], name)


class StartPage(ViewTest):
    def test_a_game_is_found_opened_with_options_and_closed(self):
        self.write("games/one/a.tim", TWO_PALETTES)
        self.write("games/two.tim", TWO_PALETTES)
        server = self.view("--no-scan")
        about = server.lines("about")[0]
        self.assertEqual((about["input"], about["can_open"]), ("", True))
        self.assertIn("no game is open", server.lines("list", 404)[0]["text"])
        folder, one, two = [line for line in server.lines("folder", recipe="", path="games/one/..")
                            if line["type"] != "place"]
        self.assertTrue(os.path.samefile(folder["path"].removeprefix("Z:"), self.folder / "games"))
        self.assertEqual([(line["name"], line["kind"], line["size"]) for line in (one, two)],
                         [("one", "folder", 0), ("two.tim", "file", len(TWO_PALETTES))])

        server.get("open", recipe="", input=one["path"])
        self.assertSame(rgba(server.picture("export", path="one/a.tim")),
                        [[RED, GREEN, CLEAR, RED]])
        server.get("open", 404, recipe="", input="none")
        server.get("open", 400, recipe="", input=two["path"], **{"as": "none"})
        server.get("export", path="one/a.tim")

        server.get("open", recipe="", input=two["path"], opaque=1, **{"max-depth": 9})
        self.assertEqual([line["text"] for line in server.lines("about") if "text" in line],
                         ["--no-scan", "--opaque", "--max-depth=9"])
        self.assertEqual(rgba(server.picture("export"))[0][2][3], 255)
        server.get("export", 404, path="one/a.tim")
        server.get("close", recipe="")
        server.get("export", 404)

    def test_a_request_under_way_outlives_its_game(self):
        server = self.view()
        server.get("open", recipe="", input=DEMO)
        count = len(server.files("convert"))
        with ThreadPoolExecutor(3) as pool:
            answers = [pool.submit(server.files, "convert") for _ in range(6)]
            while not answers[-1].done():
                server.get("open", recipe="", input=DEMO)
        self.assertEqual({len(answer.result()) for answer in answers}, {count})

    def test_only_its_own_page_reaches_the_disk(self):
        server, fixed = self.view(), self.view(DEMO)
        for route in ["folder", "open", "close"]:
            target = f"api/{route}?{urlencode({'input': DEMO})}"
            for viewer, prefix, method, headers, status in [
                (server, "/", "POST", {}, 403), (server, server.url.path, "GET", {}, 405),
                (server, server.url.path, "POST", {"Origin": "http://example.test"}, 403),
                (server, server.url.path, "POST", {"Host": "example.test"}, 403),
                (fixed, fixed.url.path, "POST", {}, 403),
            ]:
                self.assertEqual(viewer.send(prefix + target, method, None, headers).status, status)
        server.get("list", 404)


class Command(ViewTest):
    def test_the_address_of_the_start_page_is_in_no_argument_that_others_could_read(self):
        os.mkfifo(self.folder / "opened")
        self.write("bin/xdg-open", '#!/bin/sh\necho "$1" >opened\n').chmod(0o755)
        server = Server(cwd=self.folder, env={**os.environ, "PATH": "bin"})
        try:
            link = self.folder / (self.folder / "opened").read_text().strip()
            self.assertEqual(link.stat().st_mode & 0o777, 0o600)
            self.assertIn(f"url={server.first_line}", link.read_text())
        finally:
            server.stop()
        self.assertFalse(link.exists())

    def test_it_opens_a_browser_and_ends_on_sigterm(self):
        os.mkfifo(self.folder / "opened")
        self.write("bin/xdg-open", '#!/bin/sh\necho noise; echo "$1" >opened\n').chmod(0o755)
        server = Server(DEMO, "--json", cwd=self.folder, env={**os.environ, "PATH": "bin"})
        self.addCleanup(server.stop, signal.SIGTERM)
        self.assertEqual(json.loads(server.first_line),
                         {"type": "address", "url": (self.folder / "opened").read_text().strip()})

    def test_a_port_in_use_or_a_missing_input_is_named(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            result = self.trowel("view", DEMO, "--no-open", "--port", port, status=1)
        self.assertIn(f"cannot listen on port {port}: Address already in use", result.stderr)
        self.assertIn("none.iso", self.trowel("view", "none.iso", status=1).stderr)
        self.trowel("view", DEMO, "--port", 65536, status=2)
