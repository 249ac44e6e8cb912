"""Final Fantasy Tactics sprites, made from their layout."""

import numpy

from support import SAMPLES

FFT = SAMPLES / "extra/fft"
STREAM_AT = 0x9200


def nibbles(rows):
    values = numpy.asarray(rows, "u1").reshape(-1, 2)
    return (values[:, 0] | values[:, 1] << 4).tobytes()


def compressed(rows):
    """As the game's own files have them."""
    digits, run = "", 0
    for value in numpy.asarray(rows).reshape(-1, 2)[:, ::-1].ravel().tolist() + [None]:
        if run and (value != 0 or run == 4095):
            number = f"{run:x}"[::-1]
            digits += "0" + {1: "0" * (run in (7, 8)), 2: "7", 3: "8"}[len(number)] + number
            run = 0
        run += value == 0
        digits += f"{value:x}" if value else ""
    return bytes.fromhex(digits + "0" * (len(digits) % 2))


def palettes(count, room=8, first=0):
    """No two colours are alike."""
    words = numpy.zeros((room, 16), "<u2")
    words[:count] = 1 + 67 * numpy.arange(16 * count).reshape(-1, 16) + first
    words[:count, 0] = first
    return words.tobytes()


def sprite(sheet):
    """Of 488 rows, or of 288 for a short file."""
    return (palettes(2) + palettes(3, first=5) + nibbles(sheet[:256]) + nibbles(sheet[-32:])
            + (compressed(sheet[256:-32]) or b"\0"))
