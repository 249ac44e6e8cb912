"""Members that are added to a container, or removed from it."""

import shutil
import struct
import subprocess
import zipfile
import zlib

from support import SAMPLES
from support.iso import compressed, make_iso
from support.packing import EDITED, PackTest
from support.platinum import dat_members
from support.ps1 import SMALL
from support.twinsanity import members_of


class MemberTest(PackTest):
    def contents(self, folder):
        return {name: (folder / name).read_bytes() for name in self.outputs(folder)}

    def make_zip(self, **members):
        with zipfile.ZipFile(self.folder / "game.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.comment = b"kept"
            for name, content in members.items():
                archive.writestr(name.replace("__", "/").replace("_", "."), content)
        return self.start(self.folder / "game.zip", command="extract")

    def zipped(self, path):
        subprocess.run(["7z", "t", path], check=True, capture_output=True)
        with zipfile.ZipFile(path) as archive:
            self.assertEqual(archive.comment, b"kept")
            return {name: archive.read(name) for name in archive.namelist()}


class Rules(MemberTest):
    def setUp(self):
        super().setUp()
        self.members = self.make_zip(art__a_tim=SMALL, sound_bin=b"ping" * 99, last_bin=b"end")
        self.old = {"art/a.tim": SMALL, "sound.bin": b"ping" * 99, "last.bin": b"end"}

    def test_a_file_of_a_format_that_is_there_is_added(self):
        self.write("work/game.zip/art/b.tim", EDITED)
        self.write("work/game.zip/neu/größer.tim", SMALL)
        self.assertEqual(self.zipped(self.pack()),
                         {**self.old, "art/b.tim": EDITED, "neu/größer.tim": SMALL})
        self.assertIn(f"game.zip/art/b.tim: new, {len(EDITED)} bytes", self.result.stdout)

    def test_any_other_needs_to_be_named(self):
        self.write("work/game.zip/music.bin", b"la" * 999)
        self.write("work/game.zip/notes.txt", b"for the game")
        self.assertRefused("--add", "music.bin")
        self.assertEqual(self.zipped(self.pack("--add", "*.bin", "--add", "notes.txt")),
                         {**self.old, "music.bin": b"la" * 999, "notes.txt": b"for the game"})

    def test_a_missing_file_removes_nothing(self):
        (self.members / "sound.bin").unlink()
        self.assertNoEdit()

    def test_adding_removing_and_editing_at_once(self):
        (self.members / "art/a.tim").write_bytes(EDITED)
        (self.members / "b.tim").write_bytes(SMALL)
        self.assertEqual(self.zipped(self.pack("--remove", "GAME.ZIP\\sound.bin")),
                         {"art/a.tim": EDITED, "last.bin": b"end", "b.tim": SMALL})

    def test_what_cannot_be_removed(self):
        for path, words in (("game.zip/gone", "there is no gone"), ("game.zip", "only a member"),
                            ("game.zip/art/a.tim/000", "only a member")):
            self.assertRefused(words, options=("--remove", path))
        (self.members / "sound.bin").write_bytes(b"edited")
        self.assertRefused("sound.bin", options=("--remove", "game.zip/sound.bin"))

    def test_both_come_along_from_an_earlier_mod(self):
        self.write("work/game.zip/music.bin", b"la")
        wanted = self.zipped(self.pack("--add", "music.bin", "--remove", "game.zip/last.bin"))
        shutil.move(self.out, self.folder / "week1")
        for command in ("convert", "extract"):
            self.start(self.folder / "week1/game.zip", command=command)
            self.original = self.folder / "game.zip"
            self.assertEqual(self.zipped(self.pack()), wanted)

    def test_a_container_that_takes_none_says_so(self):
        self.start(self.write("game.cso", compressed(make_iso({"A.TIM": SMALL}))),
                   command="extract")
        self.write("work/game.cso/B.TIM", SMALL)
        self.assertRefused("no new one can be added there")
        self.assertRefused("no member can be added to game.cso", options=("--add", "B.TIM"))
        self.assertRefused("no member can be removed", options=("--remove", "game.cso/A.TIM"))


class Containers(MemberTest):
    def assertChanges(self, original, added, removed):
        folder = self.start(original, command="extract")
        wanted = self.contents(folder)
        del wanted[removed]
        for name, content in added.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        packed = self.pack("--add", "new*", "--remove", f"{original.name}/{removed}")
        self.assertEqual(self.contents(self.read_back(command="extract")), {**wanted, **added})
        return packed

    def test_a_dat_gets_tables_that_the_game_can_search(self):
        original = SAMPLES / "demo/PL/digger.dat"
        folder = self.start(original, command="extract")
        motion = next(folder.glob("*.mot"))
        added = {f"new_motion_with_a_long_name_{i}.mot": motion.read_bytes() for i in range(90)}
        data = self.assertChanges(original, added, motion.name).read_bytes()
        self.assertNotIn("hash table", self.trowel("check", self.out / original.name).stdout)
        count, _, _, names_at, _, table = struct.unpack_from("<6I", data, 4)
        (width,) = struct.unpack_from("<I", data, names_at)
        shift, buckets, hashes, owners = struct.unpack_from("<4I", data, table)
        self.assertEqual(shift, 25)
        for number, (offset, _) in enumerate(dat_members(data)):
            name = data[names_at + 4 + width * number:][:width].rstrip(b"\0")
            wanted = zlib.crc32(name.lower()) & 0x7FFFFFFF
            (first,) = struct.unpack_from("<H", data, table + buckets + 2 * (wanted >> shift))
            at = struct.unpack_from(f"<{count}I", data, table + hashes).index(wanted, first)
            self.assertEqual(struct.unpack_from("<H", data, table + owners + 2 * at), (number,))
            self.assertEqual(offset % (4096 if name.endswith(b".wmb") else 16), 0)

    def test_a_bd(self):
        original = SAMPLES / "demo/CRASH6/CRASH.BD"
        old = members_of(original)
        last = list(old)[-1]
        packed = self.assertChanges(original, {"Sounds/new.bin": b"pong"}, last.replace("\\", "/"))
        del old[last]
        self.assertEqual(members_of(packed), {**old, "Sounds\\new.bin": b"pong"})

    def test_a_rom(self):
        original = SAMPLES / "extra/nds/tiny.nds"
        named = [name for name in self.outputs(self.start(original, command="extract"))
                 if not name.startswith("unnamed")]
        added = {name.rpartition("/")[0] + "/new.bin" if "/" in name else "new.bin": name.encode()
                 for name in named}
        self.assertGreater(len(added), 1)
        packed = self.assertChanges(original, added, named[0])
        self.assertNotIn("CRC", self.trowel("check", packed).stdout)

    def test_a_dat_on_a_disc(self):
        folder = self.start(SAMPLES / "demo.cue", "-R", "--only", "PL", command="extract")
        motion = next(folder.glob("PL/digger.dat/*.mot"))
        shutil.copy(motion, motion.with_name("digger_0099.mot"))
        self.assertRefused("--grow")
        self.pack("--grow")
        again = self.read_back("-R", "--only", "PL", command="extract")
        self.assertEqual(self.contents(again), self.contents(folder))
