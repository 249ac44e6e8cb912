"""Images are added to a WTA or a WTB, and removed."""

import struct

from PIL import Image

from support import rgba
from support.packing import PackTest
from support.platinum import BLUE, GREEN, RED, dat, flat_dds, padded, texture_set, words

OLD = {0x11: flat_dds(RED), 0x22: flat_dds(GREEN)}


class Members(PackTest):
    def colours(self):
        return {png.stem: rgba(png)[0, 0].tolist()[:3] for png in self.read_back().rglob("*.png")}

    def test_a_dds_is_added_and_another_removed_in_a_wtb_and_in_a_pair(self):
        wta, wtp = texture_set(OLD, is_split=True)
        for members in ([("a.wtb", texture_set(OLD))], [("a.wta", wta), ("a.wtp", wtp)]):
            name = members[0][0]
            folder = self.start(self.write("a.dat", dat(members)), "-R", command="extract")
            (folder / name / "000000AB.dds").write_bytes(flat_dds(BLUE))
            self.pack("--remove", f"a.dat/{name}/00000011.dds")
            self.assertEqual(self.colours(), {"00000022": [0, 255, 0], "000000ab": [0, 0, 255]})

    def test_pngs_become_images_beside_one_of_another_size(self):
        folder = self.start(self.write("a.wtb", texture_set(OLD)))
        for name, colour in (("00000011", "blue"), ("1a2b3c4d", "white"), ("1a2b3c4e", "red")):
            Image.new("RGB", (8, 8), colour).save(folder / f"{name}.png")
        self.pack()
        self.assertEqual(self.colours(), {"00000011": [0, 0, 255], "00000022": [0, 255, 0],
                                          "1a2b3c4d": [255, 255, 255], "1a2b3c4e": [255, 0, 0]})

    def test_a_full_directory_grows_by_a_page(self):
        images = {number: flat_dds(RED) for number in range(254)}
        folder = self.start(self.write("a.wtb", texture_set(images)), command="extract")
        (folder / "00001000.dds").write_bytes(flat_dds(BLUE))
        stored = self.pack().read_bytes()
        self.assertEqual(struct.unpack_from("<I", stored, 32), (8192,))
        self.assertEqual(stored[8192:], padded(texture_set(images)[4096:], 4096) + flat_dds(BLUE))

    def test_version_3_gets_a_record(self):
        records = words(71, 3, 0, 1, 0) * 2
        folder = self.start(self.write("a.wtb", texture_set(OLD, version=3, records=records)),
                            command="extract")
        (folder / "00000033.dds").write_bytes(flat_dds(BLUE))
        stored = self.pack().read_bytes()
        (at,) = struct.unpack_from("<I", stored, 28)
        self.assertEqual(stored[at:at + 60], words(71, 3, 0, 1, 0) * 3)

    def test_a_name_that_is_no_id_and_a_consoles_set_are_refused(self):
        folder = self.start(self.write("a.wtb", texture_set(OLD)))
        Image.new("RGB", (8, 8)).save(folder / "hat.png")
        self.assertRefused("8 hex digits", "--ignore")
        folder = self.start(self.write("a.wtb", texture_set(OLD, order=">")), command="extract")
        (folder / "00000033.dds").write_bytes(flat_dds(BLUE))
        self.assertRefused("PC release")
