"""Compressed and wrapped discs, and the archives that they are kept in."""

import bz2
import gzip
import hashlib
import lzma
import os
import random
import struct
import zipfile
import zlib

from support import SAMPLES, TrowelTest, quoted
from support import disc_forms as forms
from support.disc_forms import RAW, Track, run
from support.iso import SECTOR, Record, compressed, cue_time, make_iso, raw_sectors

DEMO = (SAMPLES / "demo.bin").read_bytes()
SMALL = (SAMPLES / "extra/disc/game.bin").read_bytes()
TIM = (SAMPLES / "extra/ps1/DEEP.TIM").read_bytes()
NOISE = random.Random(1).randbytes(300_000)


def data_of(image):
    return b"".join(image[at + 24:at + 24 + SECTOR] for at in range(0, len(image), RAW))


def flipped(data, offset):
    return data[:offset] + bytes([data[offset] ^ 1]) + data[offset + 1:]


class FormsTest(TrowelTest):
    def files(self, command, *arguments, **options):
        """What a command writes into a fresh folder, by base name."""
        out = self.folder / f"out{len(list(self.folder.iterdir()))}"
        self.result = self.trowel(command, *arguments, "-o", out, **options)
        return {name.split("/")[-1]: (out / name).read_bytes() for name in self.outputs(out)}

    def said(self, text):
        self.assertIn(text, self.result.stderr)

    def chd(self, name, content, *options):
        """A list of tracks gives a CD. Bytes give what createdvd does, less its empty metadata."""
        if isinstance(content, list):
            self.write("plain/in.bin", forms.bin_of(content))
            how = ["createcd", "-i", self.write("plain/in.cue", forms.cue_of(content, "in.bin"))]
        else:
            how = ["createraw", "-hs", 2 * SECTOR, "-us", SECTOR, "-i",
                   self.write("plain/in.iso", content + bytes(-len(content) % (2 * SECTOR)))]
        run("chdman", *how, *options, "-o", self.folder / name)
        return self.folder / name

    def seven_zip(self, name, files, *options):
        for member, content in files.items():
            self.write(f"{name}.in/{member}", content)
        run("7z", "a", "-mx1", *options, self.folder / name, *files, cwd=self.folder / f"{name}.in",
            env={**os.environ, "LC_ALL": "C.UTF-8"})
        return self.folder / name


class EveryForm(FormsTest):
    def test_the_demo_disc_converts_to_the_same_bytes(self):
        def converted(path):
            out = self.folder / f"out-{path.name}"
            self.assertEqual(self.trowel("convert", path, "-o", out, "--quiet").stderr, "")
            return sorted((name.split("/")[-1], (out / name).read_bytes())
                          for name in self.outputs(out))

        tracks = [Track(2, DEMO), Track(0, forms.music(9), 2)]
        image, iso = forms.bin_of(tracks), data_of(DEMO)
        pair = {"g.cue": forms.cue_of(tracks, "g.bin").encode(), "g.bin": image}
        self.write("a.mdf", forms.with_subchannel(image))
        self.write("c.img", image)
        chd = self.chd("cd.chd", tracks)
        with zipfile.ZipFile(self.folder / "deep.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(self.seven_zip("in.7z", {"g.chd.gz": gzip.compress(chd.read_bytes())}))
        expected = converted(SAMPLES / "demo.cue")
        self.assertGreater(len(expected), 50)
        for path in (chd, self.chd("dvd.chd", iso), self.folder / "deep.zip",
                     self.write("g.bin.ecm", forms.ecm(image)),
                     self.write("g.iso.gz", run("gzip", input=iso)),
                     self.seven_zip("g.7z", pair),
                     self.write("4.rar", forms.rar4(pair)), self.write("5.rar", forms.rar5(pair)),
                     self.write("g.nrg", forms.nrg(tracks)),
                     self.write("old.nrg", forms.nrg(tracks, is_old=True, has_subchannel=True)),
                     self.write("tao.nrg", forms.nrg_track_at_once(iso)),
                     self.write("a.mds", forms.mds(tracks, has_subchannel=True)),
                     self.write("lone.mdf", forms.with_subchannel(DEMO)),
                     self.write("c.ccd", forms.ccd(tracks)),
                     self.write("pregap.bin", bytes(150 * RAW) + DEMO),
                     self.write("header.img", NOISE[:777] + iso + NOISE[:99])):
            with self.subTest(path.name):
                self.assertTrue(converted(path) == expected)

    def test_other_tools_read_the_forms_that_we_write(self):
        iso = data_of(SMALL)
        self.write("g.nrg", forms.nrg([Track(2, DEMO)]))
        run("chdman", "createcd", "-c", "cdzl", "-i", "g.nrg", "-o", "g.chd", cwd=self.folder)
        self.assertTrue(self.files("extract", "g.chd") == self.files("extract", "g.nrg"))
        for rar in (forms.rar4, forms.rar5):
            self.assertEqual(run("bsdtar", "-xOf", self.write("g.rar", rar({"g": iso}))), iso)

    def test_a_disc_is_walked_once_with_all_its_parts(self):
        tracks = [Track(2, SMALL), Track(0, forms.music(4))]
        image = forms.bin_of(tracks)
        for name, content in {
            "a.mdf": image, "A.MDS": forms.mds(tracks),
            "c.img": image, "c.ccd": forms.ccd(tracks), "c.sub": TIM,
            "d.img": image, "d.ccd": forms.ccd(tracks), "d.cue": forms.cue_of(tracks, "d.img"),
            "e.bin.ecm": forms.ecm(image), "e.cue": forms.cue_of(tracks, "e.bin"),
        }.items():
            self.write(f"in/{name}", content)
        self.assertNotIn("warning", self.convert("in").stderr)
        self.assertEqual([name.split("/")[1] for name in self.outputs()],
                         ["a.mdf", "c.img", "d.cue", "e.bin.ecm"])
        for half in ("A.MDS", "c.ccd", "e.cue"):
            self.assertEqual(list(self.files("convert", f"in/{half}")), ["ISLAND.TIM.png"])

    def test_what_is_not_read_is_named_and_not_scanned(self):
        for name, content, advice in (
                ("it's.xz", lzma.compress(TIM), "xz -dk " + quoted("it's.xz")),
                ("a.bz2", bz2.compress(TIM), "bzip2 -dk " + quoted("a.bz2")),
                ("EBOOT.PBP", b"\0PBP" + bytes(60) + TIM, "PBP"),
                ("a.dax", b"DAX\0" + bytes(60) + TIM, "maxcso --decompress " + quoted("a.dax"))):
            self.assertEqual(self.files("convert", self.write(name, content), status=1), {})
            self.said(advice)


class Chd(FormsTest):
    def test_each_codec_gives_the_bytes_back(self):
        files = {"MUSIC.RAW": forms.music(84), "NOISE.DAT": NOISE[:9000], "COPY.DAT": NOISE[:9000],
                 "ZEROS.DAT": bytes(1_200_000), "DISC.DAT": SMALL}
        iso = bytes(make_iso(files))
        tracks = [Track(1, raw_sectors(iso, mode=1))]
        cases = [(iso, [codec]) for codec in ("zlib", "lzma", "huff", "flac", "none")]
        cases += [(tracks, [codec]) for codec in ("cdzl", "cdlz", "cdfl", "none")]
        cases += [(tracks, ["cdlz", "-hs", 32 * 2448])]
        for number, (content, options) in enumerate(cases):
            with self.subTest(options):
                found = self.files("extract", self.chd(f"{number}.chd", content, "-c", *options))
                self.assertEqual([name for name in files if found[name] != files[name]], [])

    def test_files_from_a_later_chdman(self):
        for name in ("cd.chd", "cd-zstd.chd", "dvd.chd", "dvd-zstd.chd"):
            files = self.files("extract", SAMPLES / "extra/disc" / name)
            sums = dict(line.split()[::-1] for line in files["SUMS.TXT"].decode().splitlines())
            self.assertEqual({each: hashlib.sha1(files[each]).hexdigest() for each in sums}, sums)
            self.assertEqual(len(sums), 4)
            self.trowel("check", SAMPLES / "extra/disc" / name)

    def test_a_damaged_hunk_costs_only_its_file(self):
        iso = bytes(make_iso({"A.TIM": TIM, "B.DAT": NOISE, "C.TIM": TIM}))
        chd = self.chd("g.chd", iso).read_bytes()
        self.write("g.chd", flipped(chd, chd.index(NOISE[150_000:150_016])))
        found = self.files("extract", "g.chd", status=1)
        self.assertEqual((found["A.TIM"], found.get("B.DAT"), found["C.TIM"]), (TIM, None, TIM))
        self.assertRegex(self.result.stderr, r"B.DAT: CHD hunk \d+: its checksum is wrong")
        self.assertEqual(len(self.files("convert", "g.chd", status=1)), 2)
        self.assertIn("checksum is wrong", self.trowel("check", "g.chd", status=1).stdout)
        self.assertIn("B.DAT", self.trowel("ls", "g.chd").stdout)

    def test_a_cd_that_is_cut_short_gives_the_files_before_the_cut(self):
        files = {"A.TIM": TIM, "B.DAT": NOISE[:60_000], "C.PCM": forms.music(40), "D.DAT": NOISE}
        raw = bytearray(raw_sectors(make_iso(files)))
        for number in range(len(raw) // RAW):
            raw[number * RAW + 12:number * RAW + 15] = bytes.fromhex(
                cue_time(150 + number).replace(":", ""))
        tracks = [Track(2, bytes(raw)), Track(0, forms.music(20))]
        for number, codecs in enumerate(("cdlz,cdzl,cdfl", "cdzl", "cdfl")):
            chd = self.chd(f"{number}.chd", tracks, "-c", codecs).read_bytes()
            for cut, count in (200_000, 3), (10, 4):
                found = self.files("extract", self.write("cut.chd", chd[:-cut]), status=1)
                self.said("cut short")
                self.assertEqual([name for name in files if found.get(name) == files[name]],
                                 list(files)[:count])

    def test_hunks_that_repeat_are_not_read_into_a_wrong_place(self):
        raw = raw_sectors(make_iso({"A.DAT": bytes(99_000), "B.TIM": TIM}))  # all of one address
        chd = self.chd("g.chd", [Track(2, raw)]).read_bytes()
        self.assertEqual(self.files("extract", self.write("g.chd", chd[:-10]), status=1), {})

    def test_what_cannot_be_read_is_named(self):
        iso = data_of(SMALL)
        chd = self.chd("g.chd", iso).read_bytes()
        child = self.chd("child.chd", flipped(iso, 0), "-op", self.folder / "g.chd").read_bytes()
        for content, cause in ((chd[:len(chd) // 2], "cut short"),
                               (flipped(chd, len(chd) - 8), "hunks has a wrong checksum"),
                               (child, f"chdman copy -i {quoted('bad.chd')} -ip PARENT.chd"),
                               (chd[:15] + b"\4" + chd[16:], "version 4")):
            self.assertEqual(self.files("convert", self.write("bad.chd", content), status=1), {})
            self.said(cause)


class Cso(FormsTest):
    def test_blocks_of_raw_sectors(self):
        self.assertEqual(self.files("extract", self.write("g.cso", compressed(SMALL, block=RAW))),
                         self.files("extract", SAMPLES / "extra/disc/game.bin"))

    def test_a_last_entry_that_is_rounded_down(self):
        iso = bytes(make_iso({"A.TIM": TIM}))
        iso = iso[:iso.index(TIM) + SECTOR]
        image = compressed(iso, shift=4)
        last = 24 + 4 * (len(iso) // SECTOR)
        size = struct.unpack_from("<I", image, last - 4)[0] * 16
        size += len(zlib.compress(iso[-SECTOR:])) - 6
        self.assertNotEqual(size % 16, 0)
        struct.pack_into("<I", image, last, size // 16)
        self.assertEqual(self.files("extract", self.write("g.cso", image[:size]))["A.TIM"], TIM)


class Ecm(FormsTest):
    def test_every_kind_of_record_passes_the_checksum_of_the_whole(self):
        mode_1 = (SAMPLES / "extra/disc/mode1.img").read_bytes()
        mode_1 = b"".join(mode_1[at:at + RAW] for at in range(0, len(mode_1), RAW + 96))
        body = b"\0\0\x20\0" * 2 + NOISE[:2324]
        form_2 = SMALL[:16] + body + struct.pack("<I", forms.edc(body))
        chance = random.Random(2)
        parts = [mode_1, SMALL, form_2 * 40, forms.music(70), form_2, SMALL[:RAW]]
        image = SMALL + b"".join(chance.choices(parts, k=6) + parts) + b"odd end"
        short = (SAMPLES / "extra/disc/short.bin").read_bytes()
        for packed in (forms.ecm(image), forms.ecm(short, 2336)):
            self.trowel("check", self.write("g.ecm", packed))
            self.write("g.ecm", flipped(packed, 30))
            self.assertIn("checksum is wrong", self.trowel("check", "g.ecm", status=1).stdout)

    def test_an_audio_track_is_one_member(self):
        path = self.write("Track 2.bin.ecm", forms.ecm(forms.music(40)))
        self.assertEqual(self.files("extract", path), {"Track 2.bin": forms.music(40)})


class Damage(FormsTest):
    ISO = bytes(make_iso({"A.TIM": TIM, "B.DAT": NOISE}))

    def test_what_comes_before_a_cut_still_converts(self):
        raw = raw_sectors(self.ISO)
        self.write("g.mds", forms.mds([Track(2, raw)]))
        for name, content in (("g.iso.gz", gzip.compress(self.ISO)), ("g.ecm", forms.ecm(raw)),
                              ("4.rar", forms.rar4({"g.iso": self.ISO})), ("g.mdf", raw),
                              ("5.rar", forms.rar5({"g.iso": self.ISO})),
                              ("g.nrg", forms.nrg([Track(2, raw)]))):
            with self.subTest(name):
                self.write(name, content[:-100_000])
                self.assertEqual(len(self.files("convert", name, status=1)), 1)
                self.said("cut short")

    def test_a_cut_7z_has_lost_its_directory(self):
        archive = self.seven_zip("g.7z", {"g.iso": self.ISO})
        self.files("convert", self.write("g.7z", archive.read_bytes()[:-1000]), status=1)
        self.said("cut short")

    def test_a_wrong_checksum_is_an_error_in_every_command(self):
        files = {"g.iso": self.ISO}
        for name, content in (("g.iso.gz", gzip.compress(self.ISO, 0)),
                              ("4.rar", forms.rar4(files)), ("5.rar", forms.rar5(files)),
                              ("g.7z", self.seven_zip("g.7z", files, "-mx0").read_bytes())):
            with self.subTest(name):
                self.write(name, flipped(content, content.index(NOISE[1000:1016])))
                for command in (["convert"], ["extract"], ["extract", "-R"]):
                    self.assertEqual(self.files(*command, name, status=1), {})
                    self.said("checksum is wrong")
                self.assertIn("checksum is wrong", self.trowel("check", name, status=1).stdout)

    def test_a_damaged_member_costs_only_itself(self):
        files = {"a.tim": TIM, "b.dat": NOISE, "c.tim": TIM}
        for content in (forms.rar4(files), forms.rar5(files),
                        self.seven_zip("g.7z", files, "-mx0").read_bytes()):
            self.write("bad", flipped(content, content.index(NOISE[1000:1016])))
            self.assertEqual(self.files("extract", "bad", status=1), {"a.tim": TIM, "c.tim": TIM})

    def test_encryption_is_named(self):
        files = {"a.tim": TIM}
        for path in (self.seven_zip("data.7z", files, "-px"),
                     self.seven_zip("names.7z", files, "-px", "-mhe"),
                     self.write("g.rar", forms.rar4(files, flags=4)),
                     self.write("5.rar", forms.rar5(files, b"\x24\1\0\0\x0f" + bytes(32)))):
            self.assertEqual(self.files("convert", path, status=1), {})
            self.said("it is encrypted")

    def test_a_rar_in_parts_is_named(self):
        self.files("convert", self.write("g.rar", forms.rar4({"a.tim": TIM}, flags=2)), status=1)
        self.said("one part of several")

    def test_a_damaged_list_of_tracks_leaves_the_data_track(self):
        tracks = [Track(2, SMALL)]
        self.write("g.mdf", SMALL)
        for path in (self.write("g.mds", forms.mds(tracks)[:200]),
                     self.write("g.nrg", forms.nrg(tracks).replace(b"DAOX\0", b"DAOX\1"))):
            self.assertEqual(len(self.files("convert", path, status=1)), 1)


class Archives(FormsTest):
    def test_a_solid_7z_in_any_order_leaves_no_temporary_file(self):
        chance = random.Random(3)
        files = {f"{chance.choice('abc')}/テスト{number}.dat": bytes([number]) * size
                 for number, size in enumerate([0, 1, 1 << 20, (1 << 20) + 1, 5 << 20] + [99] * 60)}
        archive = self.seven_zip("g.7z", files)
        temporary = self.folder / "temporary"
        temporary.mkdir()
        found = self.files("extract", archive, "--threads", 4,
                           env={**os.environ, "TMPDIR": str(temporary), "LC_ALL": "C"})
        self.assertTrue(found == {name[2:]: content for name, content in files.items()})
        self.assertEqual(list(temporary.iterdir()), [])

    def test_gzip_in_several_streams_or_with_padding(self):
        iso = bytes(make_iso({"A.DAT": NOISE * 3}))
        for content in (gzip.compress(iso[:-SECTOR]) + gzip.compress(iso[-SECTOR:]),
                        gzip.compress(iso) + gzip.compress(b""), gzip.compress(iso) + bytes(512)):
            self.write("g.iso.gz", content)
            self.assertTrue(self.files("extract", "g.iso.gz") == {"g.iso": iso})

    def test_a_gzip_bomb_is_refused(self):
        self.write("g.gz", gzip.compress(bytes(20 << 20)))
        self.assertEqual(self.files("extract", "g.gz", "--max-unpacked", "1M", status=1), {})
        self.said("--max-unpacked")

    def test_a_compressed_disc_is_read_in_the_order_of_its_sectors(self):
        iso = make_iso({"A/1.DAT": b"1", "A/2.DAT": b"2", "B/3.DAT": b"3", "B/4.DAT": b"4"})
        records = [Record(iso, b"%d.DAT;1" % number) for number in (3, 1, 4, 2)]
        for record, sector in zip(records, sorted(each.sector for each in records)):
            record.place(sector, 1)
        self.write("g.iso.gz", gzip.compress(iso))
        lines = self.json_lines("extract", "-R", "g.iso.gz", "-o", self.out, "--threads", 1)
        paths = [line.get("source", "") for line in lines]
        self.assertEqual([path[-5] for path in paths if path.endswith(".DAT")], list("3142"))
