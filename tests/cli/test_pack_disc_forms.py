"""The mod for a compressed or wrapped disc is a plain image."""

import gzip
import random

from support import SAMPLES
from support import disc_forms as forms
from support.disc_forms import RAW, Track, run
from support.iso import compressed, make_iso
from support.packing import PackTest

SMALL = (SAMPLES / "extra/disc/game.bin").read_bytes()
TRACKS = [Track(2, SMALL), Track(0, forms.music(41), 5), Track(0, forms.music(10, 2))]
IMAGE = forms.bin_of(TRACKS)
SHEET = forms.cue_of(TRACKS, "g.bin")
NOISE = random.Random(1).randbytes(200_000)
ISO = bytes(make_iso({"SYSTEM.CNF": b"BOOT = cdrom:\\A;1", "NOISE.DAT": NOISE}))


class PlainImages(PackTest):
    def mod(self, original, *options, more=b"", status=0):
        """The files that packing a changed SYSTEM.CNF gives, by base name."""
        self.start(original, "-R", command="extract")
        member = next(self.work.rglob("SYSTEM.CNF"))
        member.write_bytes(member.read_bytes().lower() + more)
        self.pack(*options, status=status)
        return {name.split("/")[-1]: (self.out / name).read_bytes() for name in self.outputs()}

    def chd(self, source):
        run("chdman", "createcd", "-f", "-i", source, "-o", self.folder / "g.chd")
        return self.folder / "g.chd"

    def plain(self):
        self.write("plain/g.bin", IMAGE)
        return self.write("plain/g.cue", SHEET)

    def patched(self, plain, patch):
        return run("xdelta3", "-d", "-c", "-s", plain, self.write("patch", patch))

    def test_each_form_gives_what_the_plain_image_does_with_all_its_tracks(self):
        expected = {"g.bin": self.mod(self.plain())["g.bin"], "g.cue": SHEET.encode()}
        self.assertNotEqual(expected["g.bin"], IMAGE)
        self.write("mds/g.mdf", forms.with_subchannel(IMAGE))
        self.write("ccd/g.img", IMAGE)
        self.write("ecm/g.cue", SHEET)
        for path in (self.chd(self.plain()), self.write("g.nrg", forms.nrg(TRACKS)),
                     self.write("mds/g.mds", forms.mds(TRACKS, has_subchannel=True)),
                     self.write("ccd/g.ccd", forms.ccd(TRACKS)),
                     self.write("ecm/g.bin.ecm", forms.ecm(IMAGE)),
                     self.write("g.rar", forms.rar5({"g.cue": SHEET.encode(), "g.bin": IMAGE}))):
            with self.subTest(path.name):
                mod = self.mod(path)
                self.assertEqual(mod["g.cue"], expected["g.cue"])
                self.assertTrue(mod == expected)

    def test_a_pregap_that_is_not_stored_stays_in_the_sheet(self):
        self.write("g.mdf", SMALL + IMAGE[len(SMALL) + 5 * RAW:])
        mod = self.mod(self.write("g.mds", forms.mds(TRACKS, stores_gaps=False)))
        self.assertIn(b"AUDIO\n    PREGAP 00:00:05\n    INDEX 01 00:00:25\n", mod["g.cue"])
        self.assertTrue(mod["g.bin"].endswith(IMAGE[len(SMALL) + 5 * RAW:]))

    def test_a_patch_applies_to_what_chdman_extracts(self):
        self.write("plain/g.bin", IMAGE)
        gaps = SHEET.replace("03 AUDIO\n", "03 AUDIO\n    PREGAP 00:02:00\n")
        chd = self.chd(self.write("plain/g.cue", gaps + "    POSTGAP 00:01:00\n"))
        run("chdman", "extractcd", "-i", chd, "-o", "g.cue", cwd=self.folder)
        whole = self.mod(chd)
        self.assertEqual(whole["g.cue"], (self.folder / "g.cue").read_bytes())
        patch = self.mod(chd, "--patch")["g.bin.xdelta"]
        self.assertTrue(self.patched(self.folder / "g.bin", patch) == whole["g.bin"])

    def test_a_dvd_gives_an_iso_that_may_grow(self):
        plain = self.write("plain/g.iso", ISO)
        expected = self.mod(plain, "--grow", more=NOISE[:5000])["g.iso"]
        for path in (self.chd(plain), self.write("g.iso.gz", gzip.compress(ISO)),
                     self.write("g.nrg", forms.nrg_track_at_once(ISO))):
            with self.subTest(path.name):
                self.assertTrue(self.mod(path, "--grow", more=NOISE[:5000]) == {"g.iso": expected})
        cso = self.write("g.cso", compressed(ISO))
        patch = self.mod(cso, "--grow", "--patch", more=NOISE[:5000])["g.iso.xdelta"]
        self.assertTrue(self.patched(plain, patch) == expected)

    def test_damage_is_not_sealed_in(self):
        chd = self.chd(self.write("plain/g.iso", ISO))
        packed = self.write("g.iso.gz", gzip.compress(ISO, 0))
        for path in (chd, packed):
            self.mod(path)
            next(self.work.rglob("NOISE.DAT")).unlink()  # so that only writing the mod reads it
            content = bytearray(path.read_bytes())
            content[len(content) // 2] ^= 1
            path.write_bytes(content)
            self.assertRefused("damaged")
