"""The viewer's routes for making a mod, and zips of edits."""

import gzip
import io
import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

from PIL import Image

from support import SAMPLES, Glb, rgba
from support.iso import make_iso
from support.packing import EDITED, FolderTest, paint
from support.ps1 import SMALL
from support.viewer import ViewTest

DEMO = SAMPLES / "demo.cue"
WALL = "demo.cue/MENU/WALL.TIM"
ROBOT = "demo.cue/PL/digger.dat/digger.wmb"


def body_of(files):
    """A file with no bytes is left out of the work folder."""
    return b"".join(urlencode({"name": name} if data is None else {"name": name, "size": len(data)})
                    .encode() + b"\n" + (data or b"") for name, data in files.items())


def post(server, route, body, status=200, **query):
    """The answer's lines, and its files by name."""
    response = server.send(f"{server.url.path}api/{route}?{urlencode(query)}", "POST", body)
    assert response.status == status, response.data[:500]
    stream, lines, files = io.BytesIO(response.data), [], {}
    for line in map(json.loads, stream):
        if line["type"] == "file":
            data = files[line["name"]] = bytearray()
        elif line["type"] == "piece":
            data += stream.read(line["size"])
        elif line["type"] != "progress":
            lines.append(line)
    return lines, files


class ModTest(ViewTest):
    def edit(self, server, path, pixels):
        """Paints on an asset's PNG in the folder "work", and gives it by its name."""
        name = server.lines("name", path=path)[0]["file"]
        paint(self.write(f"work/{name}", server.get("export", path=path).data), pixels)
        return {name: (self.folder / "work" / name).read_bytes()}

    def assertBuildsAsPack(self, server, game, files):
        for patch in (0, 1):
            shutil.rmtree(self.out, ignore_errors=True)
            self.trowel("pack", game, "work", "-o", self.out, *["--patch"] * patch)
            _, built = post(server, "build", body_of(files), patch=patch)
            self.assertEqual(sorted(built), self.outputs())
            for name, data in built.items():
                self.assertTrue(data == (self.out / name).read_bytes(), name)


class Drafts(ModTest):
    def test_a_draft_shows_the_stored_colours_and_builds_what_pack_writes(self):
        self.write("game/a.tim", SMALL)
        server = self.view("game")
        original = server.get("export", path="game/a.tim").data
        files = self.edit(server, "game/a.tim", {(0, 0): (100, 50, 200, 255)})
        lines, _ = post(server, "draft", body_of(files), draft="one")
        self.assertEqual([(line["type"], line["file"]) for line in lines],
                         [("change", "game/a.tim.png")])
        # The top five bits of each channel.
        self.assertSame(rgba(server.picture("export", path="game/a.tim", draft="one"))[0, 0],
                        [99, 49, 206, 255])
        self.assertEqual(server.get("export", path="game/a.tim").data, original)
        self.assertBuildsAsPack(server, "game", files)
        self.assertEqual((self.folder / "game/a.tim").read_bytes(), SMALL)

        post(server, "draft", b"", draft="two")
        server.get("export", 410, path="game/a.tim", draft="one")
        self.assertEqual(server.get("export", path="game/a.tim", draft="two").data, original)

    def test_a_model_wears_its_replaced_texture(self):
        server = self.view(DEMO)
        texture = server.lines("textures", path=ROBOT)[0]
        square = {(x, y): (0, 0, 255, 255) for x in range(16) for y in range(16)}
        files = self.edit(server, texture["path"], square)
        post(server, "draft", body_of(files), draft="blue")
        glb = Glb(self.write("robot.glb", server.get("export", path=ROBOT, draft="blue").data))
        image = glb.json["images"][glb.names("images").index(texture["name"])]
        self.assertSame(rgba(io.BytesIO(glb.view(image["bufferView"])))[8, 8], [0, 0, 255, 255])
        self.assertBuildsAsPack(server, DEMO, files)

    def test_files_that_grow_lie_as_pack_lays_them_in_whatever_order_they_came(self):
        server = self.view(DEMO)
        files = {}
        for name in (f"{WALL}.png", "demo.cue/MENU/TITLE.TIM.png"):
            Image.new("RGB", (512, 256), "red").save(self.write(f"work/{name}", b""))
            files[name] = (self.folder / "work" / name).read_bytes()
        self.trowel("pack", DEMO, "work", "-o", self.out, "--grow")
        lines, built = post(server, "build", body_of(files), grow=1)
        changed = [line["file"] for line in lines if line["type"] == "change"]
        self.assertEqual(changed, sorted(files))
        self.assertTrue(built["demo.bin"] == (self.out / "demo.bin").read_bytes())

    def test_a_compressed_disc_is_shown_and_built_in_its_plain_form(self):
        self.write("game.iso.gz", gzip.compress(make_iso({"A.TIM": SMALL})))
        server = self.view("game.iso.gz")
        path = "game.iso.gz/game.iso/A.TIM"
        files = self.edit(server, path, {(0, 0): (0, 0, 0, 0), (1, 0): (0, 0, 0, 0)})
        post(server, "draft", body_of(files), draft="gz")
        self.assertSame(rgba(server.picture("export", path=path, draft="gz"))[0, :2, 3], [0, 0])
        self.assertBuildsAsPack(server, "game.iso.gz", files)

    def test_a_refusal_leaves_the_last_draft_and_builds_nothing(self):
        server = self.view(DEMO)
        good = body_of(self.edit(server, WALL, {(0, 0): (0, 0, 0, 0)}))
        post(server, "draft", good, draft="good")
        bad = body_of({f"{WALL}.png": b"no picture"})
        for route in ("draft", "build"):
            lines, files = post(server, route, bad, 422, draft="bad")
            self.assertEqual(([line["path"] for line in lines], files), ([f"{WALL}.png"], {}))
        server.get("export", 410, path=WALL, draft="bad")
        server.get("export", path=WALL, draft="good")
        post(server, "draft", bad, draft="without", ignore="bones,*.png")

    def test_drafts_come_and_go_while_others_read(self):
        server = self.view(DEMO)
        body = body_of(self.edit(server, WALL, {(0, 0): (0, 0, 0, 0)}))
        post(server, "draft", body, draft="same")
        wanted = {path: server.get("export", path=path, draft="same").data
                  for path in (WALL, ROBOT)}

        def work(turn):
            post(server, "draft", body, draft="same", ignore="bones" * (turn % 2))
            server.lines("list", recursive=1)
            for path, data in wanted.items():
                self.assertTrue(server.get("export", path=path, draft="same").data == data)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(8)))

    def test_a_wrong_request_is_refused(self):
        server = self.view(DEMO)
        for body in (b"name=a&size=2\nx", b"name=a&size=1", b"size=1\nx", b"name=a&size=-5\n"):
            post(server, "draft", body, 400, draft="a")
        post(server, "draft", b"", 400)
        post(server, "draft", b"", 400, draft="a" * 64)
        for route in ("draft", "build", "unzip"):
            server.get(route, 405)
        server.get("work", 404)

    def test_a_texture_outside_the_input_has_no_path(self):
        textures = self.view(f"{DEMO}/PL/digger.dat/digger.wmb").lines("textures")
        self.assertEqual({line["path"] for line in textures}, {None})


class WorkFolder(FolderTest, ModTest):
    def test_each_save_is_a_new_version_and_the_draft_follows(self):
        self.write("work/game/sub/a.xcf", "a project")
        server = self.view("game", "--edits", "work")
        [first] = server.lines("work")
        self.assertEqual(first["name"], "game/sub/a.tim.png")
        self.assertEqual(server.lines("work"), [first])
        self.assertBuildsAsPack(server, "game", {})

        paint(self.png, {(1, 0): (0, 0, 0, 0)})
        paint(self.work / "game/other.tim.png", {(0, 0): (0, 0, 0, 0)})
        self.assertNotIn(first, server.lines("work"))
        lines, _ = post(server, "draft", body_of({"game/other.tim.png": None}), draft="a")
        self.assertEqual([line["file"] for line in lines], ["work/game/sub/a.tim.png"])
        shown = rgba(server.picture("export", path="game/sub/a.tim", draft="a"))
        self.assertEqual(shown[0, 1, 3], 0)

    def test_it_must_be_a_folder(self):
        result = self.trowel("view", "game", "--edits", "nowhere", "--no-open", status=2)
        self.assertIn("--edits nowhere is not a folder", result.stderr)


class Zips(FolderTest, ModTest):
    def zip(self, prefix=""):
        with zipfile.ZipFile(self.folder / "edits.ZIP", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("__MACOSX/._work", "a resource fork")
            for path in self.work.rglob("*"):
                archive.write(path, f"{prefix}{path.relative_to(self.work)}")
        return self.folder / "edits.ZIP"

    def test_pack_takes_a_zip_of_the_folder_or_of_what_it_holds(self):
        for prefix in ("", "work/", "my mods/work/"):
            shutil.rmtree(self.out, ignore_errors=True)
            self.trowel("pack", "game", self.zip(prefix), "-o", self.out)
            self.assertEqual(self.outputs(), ["game/sub/a.tim"])
            self.assertEqual((self.out / "game/sub/a.tim").read_bytes(), EDITED)

    def test_the_zips_record_tells_of_another_original(self):
        self.write("game/other.tim", EDITED)
        result = self.trowel("pack", "game", self.zip(), "-o", self.out, status=1)
        self.assertIn("was made from another", result.stderr)

    def test_the_viewer_takes_only_what_was_edited(self):
        server = self.view("game")
        _, files = post(server, "unzip", self.zip("work/").read_bytes())
        self.assertEqual(files, {"game/sub/a.tim.png": self.png.read_bytes()})

    def test_the_viewer_takes_nothing_that_was_made_from_another_original(self):
        self.write("game/other.tim", EDITED)
        lines, files = post(self.view("game"), "unzip", self.zip().read_bytes(), status=422)
        self.assertIn("was made from another", lines[0]["text"])
        self.assertEqual(files, {})

    def test_what_is_no_zip_is_named(self):
        self.write("edits.zip", "no zip at all")
        result = self.trowel("pack", "game", "edits.zip", "-o", self.out, status=1)
        self.assertIn("edits.zip cannot be read as a zip of edits", result.stderr)
