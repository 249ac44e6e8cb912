"""Random edits to the pictures of Nintendo DS files, and whether they come back."""

import numpy
from PIL import Image

from support import indices, rgba
from support.nds import PackTest, save_indexed
from support.packing import visible


def scribble(random, path):
    """Copies a block of 8x8 pixels, and shuffles another. Gives the colours."""
    with Image.open(path) as picture:
        is_indexed = picture.mode == "P"
    pixels = indices(path) if is_indexed else rgba(path)
    places = [numpy.s_[y:y + 8, x:x + 8] for y, x in
              8 * random.integers(0, numpy.maximum(numpy.array(pixels.shape[:2]) // 8, 1), (3, 2))]
    pixels[places[0]] = pixels[places[1]][:, ::-1].copy()
    block = pixels[places[2]]
    block[...] = numpy.roll(block, random.integers(1, 3, 2), (0, 1))
    if is_indexed:
        save_indexed(path, pixels)
    else:
        Image.fromarray(pixels).save(path)
    return visible(path)


class RoundTrip(PackTest):
    def check_edits_come_back(self, random, original):
        self.fresh(original)
        wanted = {path.relative_to(self.out): scribble(random, path)
                  for path in sorted(self.out.rglob("*.png")) if self.is_to_edit(path)}
        mod = self.pack(original)
        self.fresh(mod if mod.exists() else original)
        for name, colours in wanted.items():
            self.assertSame(visible(self.out / name), colours)

    def is_to_edit(self, path):
        return True
