"""Members go back into disc images."""

import random
import struct
import subprocess

from support import SAMPLES
from support.iso import SECTOR, Record, compressed, make_iso, raw_sectors
from support.packing import PackTest, differences

NOISE = random.Random(5).randbytes(5 * SECTOR)
FILES = {"A.BIN": NOISE[:5000], "DIR/B.BIN": b"second", "EMPTY.BIN": b""}
LAYOUTS = ((2352, 2), (2352, 1), (2336, 2), (2448, 2))


def edc(data):
    crc = 0
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0xD8018001 if crc & 1 else 0)
    return struct.pack("<I", crc)


def has_parity(sector):
    """Whether each P and Q list is a Reed-Solomon code word: both its syndromes are zero."""
    words = (bytes(4) if sector[15] == 2 else sector[12:16]) + sector[16:2352]
    lists = [[words[c + 86 * k] for k in range(26)] for c in range(86)]
    lists += [[words[(86 * (c // 2) + c % 2 + 88 * k) % 2236] for k in range(43)]
              + [words[2236 + c], words[2288 + c]] for c in range(52)]
    for each in lists:
        plain = weighted = 0
        for byte in each:
            plain ^= byte
            weighted = (weighted << 1 ^ (0x11D if weighted & 0x80 else 0)) ^ byte
        if plain or weighted:
            return False
    return True


class Discs(PackTest):
    def edit(self, image, files, name="game.iso"):
        self.image = bytes(image)
        members = self.start(self.write(name, image), command="extract")
        for path, content in files.items():
            (members / path).write_bytes(content)

    def members(self):
        folder = self.read_back(command="extract")
        return {path: (folder / path).read_bytes() for path in self.outputs(folder)
                if path != "unowned-sectors.bin"}

    def isoinfo(self, path, *options):
        return subprocess.run(["isoinfo", *options, "-i", self.out / "game.iso", "-x", path],
                              check=True, capture_output=True).stdout

    def assertSealed(self, image, number, step):
        sector = image[number * step:(number + 1) * step]
        if step == 2336:
            sector = bytes(15) + b"\2" + sector
        start, end = (16, 2072) if sector[15] == 2 else (0, 2064)
        self.assertEqual(sector[end:end + 4], edc(sector[start:end]))
        self.assertTrue(has_parity(sector))

    def test_only_the_changed_sector_is_sealed_again(self):
        plain = make_iso(FILES)
        second = Record(plain, b"A.BIN;1").sector + 1
        for step, mode in LAYOUTS:
            with self.subTest(step=step, mode=mode):
                self.edit(raw_sectors(plain, step, mode),
                          {"A.BIN": NOISE[:3000] + b"new" + NOISE[3003:5000]})
                new = self.pack().read_bytes()
                self.assertEqual({at // step for at in differences(self.image, new)}, {second})
                self.assertSealed(new, second, step)

    def test_a_file_may_fill_its_last_sector_or_shrink(self):
        self.edit(make_iso(FILES, "-J"), {"A.BIN": b"short", "DIR/B.BIN": NOISE[:SECTOR]})
        new = self.pack().read_bytes()
        self.assertEqual(len(new), len(self.image))
        self.assertEqual(self.isoinfo("/A.BIN;1"), b"short")
        self.assertEqual(self.isoinfo("/DIR/B.BIN", "-J"), NOISE[:SECTOR])
        record = Record(new, b"A.BIN;1")
        self.assertEqual(new[record.offset + 10:record.offset + 18], b"\5\0\0\0\0\0\0\5")
        self.assertEqual(new[record.sector * SECTOR:][:SECTOR], b"short".ljust(SECTOR, b"\0"))

    def test_each_file_that_does_not_fit_is_refused_with_the_sizes(self):
        self.edit(make_iso(FILES), {"A.BIN": NOISE[:6145], "EMPTY.BIN": b"x"})
        self.assertRefused("A.BIN 6145 bytes", "holds 6144", "--grow", "EMPTY.BIN 1 bytes")

    def test_grow_moves_a_file_to_the_end(self):
        self.edit(make_iso(FILES, "-J"), {"DIR/B.BIN": NOISE[:2049]})
        new = self.pack("--grow").read_bytes()
        self.assertRegex(self.result.stderr, "moves from sector .* fixed sector")
        self.assertEqual(new[len(self.image):], NOISE[:2049].ljust(2 * SECTOR, b"\0"))
        self.assertEqual(self.isoinfo("/DIR/B.BIN;1"), NOISE[:2049])
        self.assertEqual(self.isoinfo("/DIR/B.BIN", "-J"), NOISE[:2049])
        for descriptor in (16, 17):
            self.assertEqual(struct.unpack_from(">I", new, descriptor * SECTOR + 84)[0] * SECTOR,
                             len(new))

    def test_new_raw_sectors_have_addresses_and_seals(self):
        plain = make_iso(FILES).ljust(75 * SECTOR, b"\0")
        for step, mode in LAYOUTS:
            self.edit(raw_sectors(plain, step, mode), {"DIR/B.BIN": NOISE[:2049]})
            new = self.pack("--grow").read_bytes()
            for number in (75, 76):
                self.assertSealed(new, number, step)
            if (step, mode) == (2352, 2):
                self.assertEqual(new[75 * step + 12:][:12], b"\0\3\0\2" + b"\0\0\x08\0" * 2)
                self.assertEqual(new[76 * step + 12:][:12], b"\0\3\1\2" + b"\0\0\x89\0" * 2)

    def test_both_layers_grow(self):
        image = make_iso({"ONE.BIN": b"one"}) + make_iso({"TWO.BIN": b"two"})[16 * SECTOR:]
        files = {"ONE.BIN": NOISE[:3000], "layer2/TWO.BIN": NOISE[3000:]}
        self.edit(image, files)
        self.pack("--grow")
        self.assertEqual(self.members(), files)

    def test_sectors_that_no_file_owns_keep_their_size(self):
        image = make_iso(FILES) + NOISE[:SECTOR]
        self.edit(image, {})
        unowned = self.work / "game.iso/unowned-sectors.bin"
        unowned.write_bytes(unowned.read_bytes()[:-3] + b"end")
        self.assertEqual(self.pack().read_bytes(), image[:-3] + b"end")
        unowned.write_bytes(b"short")
        self.assertRefused("lies in pieces")

    def test_xa_sound_gets_a_new_checksum(self):
        image = make_iso({"SONG.XA": NOISE[:SECTOR]})
        at = Record(image, b"SONG.XA;1").sector
        sound = b"\0\0\x64\0" * 2 + NOISE[100:2424]
        self.edit(raw_sectors(image, form_2=[at]), {"SONG.XA": sound + b"\1\1\1\1"})
        self.assertEqual(self.pack().read_bytes()[at * 2352 + 16:][:2336], sound + edc(sound))

    def test_a_compressed_image_cannot_grow(self):
        self.edit(compressed(make_iso(FILES)), {"A.BIN": NOISE}, "game.cso")
        self.assertRefused("compressed image cannot grow", options=["--grow"])

    def test_zso(self):
        self.edit((SAMPLES / "extra/disc/packed.zso").read_bytes(), {"MAPS/ISLAND.TIM": b"new"})
        self.pack("--ignore", "unreadable")
        self.assertEqual(self.members()["MAPS/ISLAND.TIM"], b"new")

    def test_random_members_come_back(self):
        chance = random.Random(11)
        files = {f"D{i % 3}/F{i}.BIN": chance.randbytes(chance.randrange(1, 9000))
                 for i in range(9)}
        plain = make_iso(files)
        images = [plain, *(raw_sectors(plain, *layout) for layout in LAYOUTS),
                  *(compressed(plain, *kind)
                    for kind in ((2048, 1, 0), (16384, 0, 4), (4096, 2, 2)))]
        for number, image in enumerate(images):
            edits = {path: chance.randbytes(chance.randrange(20000 if number < 5 else len(old)))
                     for path, old in chance.sample(sorted(files.items()), 4)}
            with self.subTest(image=number):
                self.edit(image, edits)
                self.pack("--grow")
                self.assertEqual(self.members(), {**files, **edits})
