"""Final Fantasy Tactics: sprites, their frames and sequences, and the headerless pictures."""

import json
import shutil
import struct

import numpy
from PIL import Image, ImageSequence

from support import indices, rgba
from support.fft import FFT, STREAM_AT, compressed, nibbles, palettes, sprite
from support.nds import save_indexed
from support.packing import PackTest, differences, paint, set_indices


def any_sheet(seed, rows=488):
    """Blots between runs of every kind of length."""
    random = numpy.random.default_rng(seed)
    sheet = numpy.zeros(rows * 256, "u1")
    at = 0
    while at < sheet.size:
        sheet[at:at + 9] = random.integers(1, 16, len(sheet[at:at + 9]))
        at += 9 + random.choice([1, 6, 7, 8, 9, 15, 16, 255, 256] * 4 + [4095, 4096])
    return sheet.reshape(rows, 256)


def colour(word):
    return [part << 3 | part >> 2 for part in (word & 31, word >> 5 & 31, word >> 10 & 31)] + [255]


class Sprites(PackTest):
    def test_a_stream_worked_out_by_hand(self):
        stream = bytes.fromhex("12" "03" "4" "007" "5" "0711" "6" + "08fff" * 12 + "08ce7" "0")
        self.convert(self.write("a", sprite(numpy.zeros((288, 256)))[:STREAM_AT] + stream))
        row = indices(self.out / "a/sheet.png")[256]
        self.assertEqual({int(x): row[x] for x in row.nonzero()[0]},
                         {0: 2, 1: 1, 4: 4, 12: 5, 30: 6})

    def test_the_sheet_and_the_portrait_in_each_palette_that_is_in_use(self):
        for name, rows in ("A.SPR", 488), ("B.SPR", 288):
            sheet = any_sheet(1, rows)
            folder = self.start(self.write(name, sprite(sheet)), "--all-palettes")
            self.assertEqual(self.outputs(folder), [
                "portrait.palette1.png", "portrait.palette2.png", "portrait.png",
                "sheet.palette1.png", "sheet.png"])
            self.assertSame(indices(folder / "sheet.png"), sheet)
            self.assertSame(indices(folder / "portrait.png"), sheet[-32:, 80:128])
            self.assertEqual(rgba(folder / "portrait.png")[..., 3].min(), 255)
            self.assertSame(rgba(folder / "sheet.palette1.png")[0, 0],
                            colour(1 + 67 * (16 + int(sheet[0, 0]))))

    def test_random_edits_give_the_file_that_would_have_been_made(self):
        for seed in range(6):
            rows = 288 if seed == 0 else 488
            old = sprite(any_sheet(seed, rows))
            folder = self.start(self.write("A.SPR", old))
            edited = any_sheet(seed + 10, rows)
            save_indexed(folder / "sheet.png", edited)
            self.assertEqual(self.pack("--grow").read_bytes(),
                             sprite(edited).ljust(len(old), b"\0"))

    def test_the_portrait_and_the_sheet_together(self):
        sheet = numpy.ones((288, 256), "u1")
        folder = self.start(self.write("A.SPR", sprite(sheet)))
        set_indices(folder / "portrait.png", {(1, 2): 9})
        set_indices(folder / "sheet.png", {(80, 258): 7})
        sheet[258, 80:82] = 7, 9
        self.assertEqual(self.pack().read_bytes(), sprite(sheet))

    def test_the_game_reads_no_further_sector(self):
        sheet = numpy.zeros((488, 256), "u1")
        folder = self.start(self.write("A.SPR", sprite(sheet)))
        sheet[300:310] = 3
        save_indexed(folder / "sheet.png", sheet)
        self.assertEqual(self.pack().read_bytes()[STREAM_AT:], compressed(sheet[256:456]))
        sheet[310:320] = 3
        save_indexed(folder / "sheet.png", sheet)
        self.assertRefused("where the game reads only 1536", "--grow")
        self.pack("--grow")
        self.assertIn("BATTLE.BIN", self.result.stdout)

    def test_more_poses_have_their_owners_colours(self):
        rows = any_sheet(2, 256)
        self.write("game/TETSU.SPR", sprite(any_sheet(3)))
        poses = self.write("game/iron4.sp2", nibbles(rows))
        folder = self.start(poses.parent)
        self.assertSame(rgba(folder / "iron4.sp2.png")[0, 0], colour(1 + 67 * int(rows[0, 0])))
        save_indexed(folder / "iron4.sp2.png", rows[::-1])
        self.assertEqual((self.pack() / "iron4.sp2").read_bytes(), nibbles(rows[::-1]))
        self.assertIn("greys", self.convert(self.write("BOM2.SP2", nibbles(rows))).stderr)

    def test_weapons(self):
        sheets = {"weapons": any_sheet(1, 256), "trails": any_sheet(2, 256),
                  "traps": any_sheet(3, 144)}
        folder = self.start(self.write("WEP.SPR", b"".join(
            palettes(1, 16) + nibbles(rows) for rows in sheets.values())))
        for name, rows in sheets.items():
            self.assertSame(indices(folder / f"{name}.png"), rows)

    def test_a_file_that_is_cut_short(self):
        self.write("BATTLE/TYPE1.SHP", "")
        for size, words in (100, "palettes at 0x0"), (STREAM_AT + 9, "compressed rows at 0x9200"):
            cut = self.write("BATTLE/A.SPR", sprite(any_sheet(1))[:size])
            self.assertIn(words, self.convert(cut, status=1).stderr)

    def test_work_that_an_earlier_release_scanned_still_packs(self):
        picture = struct.pack("<III4H", 0x10, 2, 12 + 512, 0, 0, 16, 16) + b"\x1f\0" * 256
        original = self.write("ITEM.BIN", (bytes(64) + picture).ljust(33280, b"\0"))
        folder = self.start(original, "--as", "scan")
        record = json.loads((self.work / "trowel.json").read_text())
        old = record["runs"][0]["options"]
        old["as"] = None
        del old["scanner"]
        (self.work / "trowel.json").write_text(json.dumps(record))
        paint(folder / "00000040.png", {(0, 0): [0, 255, 0, 255]})
        self.assertEqual(differences(original.read_bytes(), self.pack().read_bytes()), [84, 85])


class Frames(PackTest):
    def setUp(self):
        super().setUp()
        self.game = shutil.copytree(FFT / "BATTLE", self.folder / "game")
        self.unit = self.start(self.game, "--frames", "--all-palettes") / "CYOKO.SPR"

    def frame(self, source, top=0, legs=32, is_mirrored=False):
        """A head on a body on legs, in the box that the sample's frames fill."""
        cell = numpy.zeros((43, 16), "u1")
        for y, x in (27, legs), (15, 16), (0, 0):
            piece = source[top:top + 16, x:x + 16][:, ::-1 if is_mirrored and y == 27 else 1]
            cell[y:y + 16] = numpy.where(piece, piece, cell[y:y + 16])
        return cell[2:37, 1:]

    def test_frames_and_sequences(self):
        sheet = indices(self.unit / "sheet.png")
        frames = [self.frame(sheet), self.frame(sheet, legs=48),
                  self.frame(sheet, legs=48, is_mirrored=True), self.frame(sheet, 256),
                  self.frame(indices(self.work / "game/CYOKO2.SP2.png"))]
        self.assertSame(indices(self.unit / "frames.png"),
                        numpy.hstack(frames[:4] + [frames[0] * 0] * 12))
        self.assertEqual(self.outputs(self.unit / "sequences"), ["000.png", "003.png"])
        for name, steps in [("000", [(0, 8), (1, 10), (0, 8), (2, 10)]),
                            ("003", [(0, 6), (3, 6), (4, 12 + 30)])]:
            with Image.open(self.unit / f"sequences/{name}.png") as film:
                shown = [(numpy.array(each), each.info["duration"] * 60 / 1000)
                         for each in ImageSequence.Iterator(film)]
            self.assertSame([round(time) for _, time in shown], [time for _, time in steps])
            self.assertSame([pixels for pixels, _ in shown], [frames[n] for n, _ in steps])

    def test_they_are_no_edit_even_without_the_record_and_take_none(self):
        (self.work / "trowel.json").unlink()
        self.assertNoEdit()
        self.start(self.game, "--frames")
        set_indices(self.unit / "frames.png", {(0, 0): 3})
        with open(self.unit / "sequences/000.png", "ab") as film:
            film.write(b"!")
        self.assertRefused("pieces of sheet.png", "an animation cannot go back")

    def test_tables_that_are_missing_or_damaged(self):
        table = self.game / "CYOKO.SHP"
        table.write_bytes(table.read_bytes()[:12] + b"\xFF" + table.read_bytes()[13:])
        self.assertRegex(self.convert(self.game / "CYOKO.SPR", "--frames", status=1).stderr,
                         r"CYOKO.SHP: frame 1: .* at 0x")
        table.unlink()
        self.assertIn("need CYOKO.SHP", self.convert(self.game / "CYOKO.SPR", "--frames").stderr)


class Pictures(PackTest):
    def test_every_file_gives_its_pictures_and_takes_an_edit_to_the_last(self):
        """The offset is that of the last picture's first pixel."""
        for name, size, count, shape, offset in [
                ("ITEM.BIN", 33280, 1, (256, 256), 0), ("frame.bin", 37568, 1, (288, 256), 0),
                ("CHAPTER4.BIN", 8192, 1, (62, 256), 0), ("END5.BIN", 131072, 1, (240, 256), 0),
                ("GAMEOVER.BIN", 65536, 1, (254, 256), 0), ("UNIT.BIN", 65536, 1, (480, 256), 0),
                ("EVTFACE.BIN", 65536, 64, (48, 32), 7 * 0x2000 + 7 * 768),
                ("WLDFACE.BIN", 131072, 4, (240, 256), 3 * 0x8000),
                ("OPNBK.BIN", 825344, 7, (240, 512), 579584),
                ("MAPTITLE.BIN", 307200, 120, (20, 256), 119 * 2560),
                ("BONUS.BIN", 958464, 36, (200, 256), 35 * 26624),
                ("EVTCHR.BIN", 4208640, 137, (200, 256), 136 * 30720 + 2560)]:
            with self.subTest(name):
                data = bytearray(b"\x00\x01\x02\x03" * (size // 4))
                data[offset:offset + 4] = b"\x00\x01\x11\x11"
                self.start(self.write(name, bytes(data)))
                written = sorted(self.work.rglob("*.png"))
                pixels = rgba(written[-1])
                self.assertEqual((len(written), pixels.shape[:2]), (count, shape))
                other = next(each for each in pixels[0] if (each != pixels[0, 0]).any())
                paint(written[-1], {(0, 0): other})
                self.assertEqual(differences(bytes(data), self.pack().read_bytes())[0], offset)

    def test_the_windows_show_their_sixth_palette_first(self):
        data = nibbles(numpy.ones((288, 256))) + palettes(22, 22)
        self.start(self.write("FRAME.BIN", data), "--all-palettes")
        for name, number in ("", 5), (".palette5", 0), (".palette21", 21):
            self.assertSame(rgba(self.work / f"FRAME.BIN{name}.png")[0, 0],
                            colour(1 + 67 * (16 * number + 1)))
        Image.new("RGB", (256, 288), "blue").save(self.work / "FRAME.BIN.png")
        at = 0x9000 + 5 * 32 + 2
        self.assertEqual(self.pack().read_bytes(), data[:at] + b"\0\x7c" + data[at + 2:])

    def test_each_cell_has_its_own_palette(self):
        data = nibbles(numpy.ones((480, 256))) + palettes(28, 28) + palettes(25, 25) * 4
        self.start(self.write("UNIT.BIN", data))
        path = self.work / "UNIT.BIN.png"
        words = numpy.frombuffer(data, "<u2", offset=0xF000).reshape(128, 16)
        for (x, y), number in {(255, 0): 0, (24, 40): 11, (47, 295): 61, (72, 256): 65,
                               (191, 439): 119, (192, 439): 0}.items():
            self.assertSame(rgba(path)[y, x], colour(int(words[number, 1])))
        paint(path, {(24, 40): colour(int(words[11, 9])), (72, 256): [255, 0, 255, 255]})
        packed = self.pack().read_bytes()
        entry = packed[256 * 128 + 36] & 15
        expected = bytearray(data)
        expected[40 * 128 + 12], expected[256 * 128 + 36] = 0x19, 0x10 | entry
        struct.pack_into("<H", expected, 0xF000 + 65 * 32 + 2 * entry, 0x7C1F)
        self.assertEqual(packed, expected)
