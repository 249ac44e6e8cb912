"""Discs with several tracks: where each lies, and how they follow when the first one grows."""

import io
import random
import struct
import subprocess
import tempfile
import wave
from pathlib import Path

from support import BUILD, IS_WINDOWS
from support.iso import SECTOR, Record, cue_time, make_iso, raw_sectors
from support.packing import PackTest

RAW = 2352
NOISE = random.Random(8).randbytes(20 * RAW)
ONE, TWO = NOISE[:4 * RAW], NOISE[4 * RAW:10 * RAW]
GROWN = NOISE[:5 * SECTOR]
DATA_TRACK = 'FILE "game.bin" BINARY\nTRACK 01 MODE2/2352\nINDEX 01 00:00:00\n'


def disc(first, second):
    """A data track of 40 sectors, whose records put ONE.DA and TWO.DA at these addresses."""
    image = make_iso({"ONE.DA": b"1", "TWO.DA": b"2", "Z.BIN": b"z"}, "-XA")
    for name, address, sound in ((b"ONE.DA;1", first, ONE), (b"TWO.DA;1", second, TWO)):
        record = Record(image, name)
        record.place(address, len(sound) // RAW * SECTOR)
        record.set(46, b"\x45\x55")
    return image.ljust(40 * SECTOR, b"\0")


def audio(number, *lines, file=None):
    return (f'FILE "{file}" BINARY\n' if file else "") + f"TRACK {number:02} AUDIO\n" + "".join(
        f"{keyword} {cue_time(time)}\n" for keyword, time in lines)


def as_wave(samples):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((2, 2, 44100, 0, "NONE", ""))
        writer.writeframes(samples)
    return file.getvalue()


PLAIN = disc(190, 344)
DATA = raw_sectors(PLAIN)
GAP = bytes(150 * RAW)
ONE_BIN = (audio(2, ("PREGAP", 150), ("INDEX 01", 40))
           + audio(3, ("INDEX 00", 44), ("INDEX 01", 194)))
SEVERAL = "".join(audio(n, ("INDEX 00", 0), ("INDEX 01", 150), file=f"{n}.bin") for n in (2, 3))
DISCS = {
    "one bin": (DATA_TRACK + ONE_BIN, {"game.bin": DATA + ONE + GAP + TWO}),
    "a bin for each": (DATA_TRACK + SEVERAL,
                       {"game.bin": DATA, "2.bin": GAP + ONE, "3.bin": GAP + TWO}),
    "two sizes of sector": (DATA_TRACK.replace("2/2352", "1/2048") + ONE_BIN,
                            {"game.bin": PLAIN + ONE + GAP + TWO}),
    "waves and a postgap": (
        DATA_TRACK + "POSTGAP 00:02:00\n" + audio(2, ("INDEX 01", 0), file="2.wav")
        + audio(3, ("PREGAP", 150), ("INDEX 01", 0), file="3.wav"),
        {"game.bin": DATA, "2.wav": as_wave(ONE), "3.wav": as_wave(TWO)}),
}


class Tracks(PackTest):
    def extract(self, sheet, images):
        for name, content in images.items():
            self.write(f"disc/{name}", content)
        return self.start(self.write("disc/game.cue", sheet), command="extract")

    def assertSounds(self, members, one=ONE):
        self.assertEqual([(members / name).read_bytes() for name in ("ONE.DA", "TWO.DA")],
                         [one, TWO])

    def test_audio_is_read_and_written_at_its_address(self):
        for kind, (sheet, images) in DISCS.items():
            with self.subTest(kind):
                members = self.extract(sheet, images)
                self.assertSounds(members)
                (members / "ONE.DA").write_bytes(ONE[::-1])
                self.pack()
                for name, content in images.items():
                    self.assertEqual((self.out / name).read_bytes(),
                                     content.replace(ONE, ONE[::-1]))

    def test_audio_that_an_earlier_release_extracted_wrongly_is_no_edit(self):
        sheet, images = DISCS["one bin"]
        members = self.extract(sheet, images)
        (self.work / "trowel.json").unlink()
        (members / "ONE.DA").write_bytes(images["game.bin"][190 * RAW:194 * RAW])
        (members / "TWO.DA").write_bytes(b"")
        self.assertNoEdit()

    def test_audio_follows_a_data_track_that_grows(self):
        for kind, (sheet, images) in DISCS.items():
            with self.subTest(kind):
                (self.extract(sheet, images) / "Z.BIN").write_bytes(GROWN)
                new_sheet = self.pack("--grow").read_text()
                self.assertSounds(self.read_back(command="extract"))
                image = bytearray((self.out / "game.bin").read_bytes())
                self.assertEqual([Record(image, name).sector
                                  for name in (b"Z.BIN;1", b"ONE.DA;1", b"TWO.DA;1")],
                                 [40, 195, 349])
                if ONE_BIN in sheet:
                    for time in 194, 44, 40:
                        sheet = sheet.replace(cue_time(time), cue_time(time + 5))
                    self.assertTrue(image.endswith(ONE + GAP + TWO))
                self.assertEqual(new_sheet, sheet)

    def test_audio_follows_a_new_file(self):
        for kind, (sheet, images) in DISCS.items():
            with self.subTest(kind):
                (self.extract(sheet, images) / "NEW.BIN").write_bytes(GROWN)
                self.pack("--grow", "--add", "NEW.BIN")
                members = self.read_back(command="extract")
                self.assertSounds(members)
                self.assertEqual((members / "NEW.BIN").read_bytes(), GROWN)

    def test_a_chd_grows_before_its_audio(self):
        self.extract(*DISCS["a bin for each"])
        subprocess.run(["chdman", "createcd", "-i", "disc/game.cue", "-o", "game.chd"],
                       cwd=self.folder, check=True, capture_output=True)
        members = self.start(self.folder / "game.chd", command="extract")
        self.assertSounds(members)
        (members / "Z.BIN").write_bytes(GROWN)
        self.pack("--grow")
        self.assertIn(f"INDEX 01 {cue_time(195)}", (self.out / "game.cue").read_text())
        self.assertTrue((self.out / "game.bin").read_bytes().endswith(GAP + ONE + GAP + TWO))

    def test_a_bin_with_audio_needs_its_sheet_to_grow(self):
        members = self.start(self.write("game.bin", DATA + GAP + ONE), command="extract")
        (members / "Z.BIN").write_bytes(GROWN)
        self.assertRefused("cue sheet", options=["--grow"])

    def test_empty_sectors_end_a_cd_that_has_grown(self):
        plain = make_iso({"Z.BIN": b"z"})
        members = self.start(self.write("game.bin", raw_sectors(plain)), command="extract")
        (members / "Z.BIN").write_bytes(GROWN)
        image = self.pack("--grow").read_bytes()
        count = len(plain) // SECTOR + 5 + 150
        self.assertEqual(len(image), count * RAW)
        self.assertEqual(struct.unpack_from("<I", image, 16 * RAW + 24 + 80), (count,))
        self.assertEqual({image[n * RAW + 24:][:SECTOR] for n in range(count - 150, count)},
                         {bytes(SECTOR)})

    def test_a_second_data_track_is_read_after_its_pregap(self):
        plain = make_iso({"FILM.DAT": b"x", "Z.BIN": b"z"}).ljust(40 * SECTOR, b"\0")
        Record(plain, b"FILM.DAT;1").place(190, len(GROWN))
        sheet = DATA_TRACK + "TRACK 02 MODE2/2352\nPREGAP 00:02:00\nINDEX 01 00:00:40\n"
        members = self.extract(sheet, {"game.bin": raw_sectors(plain + GROWN)})
        self.assertEqual((members / "FILM.DAT").read_bytes(), GROWN)
        (members / "FILM.DAT").write_bytes(b"short")
        self.pack()
        self.assertEqual((self.out / "game.bin").read_bytes()[40 * RAW + 24:][:6], b"short\0")
        (members / "Z.BIN").write_bytes(GROWN)
        self.assertRefused("another data track follows", options=["--grow"])

    def test_addresses_count_from_the_start_of_the_disc(self):
        track = raw_sectors(make_iso({"Z.BIN": b"z"}, "-C", "0,11700"))
        after_audio = audio(1, ("INDEX 01", 0), file="game.bin") + (
            "TRACK 02 MODE2/2352\nINDEX 01 00:04:00\n")
        for sheet, before in (after_audio, bytes(300 * RAW)), (DATA_TRACK, b""):
            members = self.extract(sheet, {"game.bin": before + track})
            self.assertEqual((members / "Z.BIN").read_bytes(), b"z")
            (members / "Z.BIN").write_bytes(GROWN)
            self.pack("--grow")
            image = bytearray((self.out / "game.bin").read_bytes())
            address = 11700 + len(track) // RAW
            self.assertEqual(Record(image, b"Z.BIN;1").sector, address)
            self.assertEqual(image[len(before + track) + 12:][:3].hex(":"), cue_time(address + 150))

    def test_the_sheet_of_a_mod_leads_to_the_mods_image(self):
        image = raw_sectors(make_iso({"Z.BIN": b"z"}))
        self.write("images/demo.bin", image)
        # The scratch folder may be below /dev, which Wine leaves out when it lists the drive.
        far = Path(self.enterContext(tempfile.TemporaryDirectory(dir=BUILD.resolve())), "demo.bin")
        far.write_bytes(image)
        outside = ("Z:" if IS_WINDOWS else "") + str(far)
        self.write("disc/Sub/inner.bin", image)
        for written, right in ((outside, "demo.bin"), ("..\\images\\demo.bin", "demo.bin"),
                               ("GAME.BIN", "game.bin"), ("C:\\rips\\game.bin", "game.bin"),
                               ("renamed.bin", "game.bin"), ("sub\\inner.bin", "Sub/inner.bin")):
            with self.subTest(written):
                sheet = DATA_TRACK.replace("game.bin", str(written))
                (self.extract(sheet, {"game.bin": image}) / "Z.BIN").write_bytes(b"new text")
                self.assertEqual(self.pack().read_text(), DATA_TRACK.replace("game.bin", right))
                self.assertIn(b"new text", (self.out / right).read_bytes())

    def test_a_sheet_in_another_encoding_is_named(self):
        self.write("Año.bin", DATA)
        sheet = self.write("a.cue", DATA_TRACK.replace("game", "Año").encode("cp1252"))
        self.assertIn("not UTF-8", self.convert(sheet, status=1).stderr)
