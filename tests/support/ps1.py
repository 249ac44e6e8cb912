"""PlayStation pictures and streams of uploads, put together by hand."""

import struct

RED, GREEN, BLUE, BLACK, CLEAR = 0x001F, 0x03E0, 0x7C00, 0x8000, 0x0000
COLOURS = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 255]]


def cells(*values):
    return struct.pack(f"<{len(values)}H", *values)


def block(width, height, data, length=None, x=0, y=0):
    return struct.pack("<I4H", length or 12 + len(data), x, y, width, height) + data


def tim(flags, *blocks, magic=0x10):
    return struct.pack("<II", magic, flags) + b"".join(blocks)


PALETTE = block(16, 1, cells(RED, GREEN, BLUE, BLACK, *[CLEAR] * 12))
NIBBLES = block(1, 1, b"\x10\x32")
SMALL = tim(8, PALETTE, NIBBLES)
TWO_PALETTES = tim(8, block(16, 2, cells(CLEAR, GREEN, BLUE, BLACK, *[0] * 12, *[RED] * 16)),
                   NIBBLES)


def blit(x, y, width, height, data):
    return struct.pack("<4H", x, y, width, height) + data


def sector(*blits):
    return (struct.pack("<I", len(blits)) + b"".join(blits)).ljust(2048, b"\xee")


def filled(x, y, width, height, index):
    return b"".join(sector(blit(x, y + row, width, 4, bytes([index]) * 8 * width))
                    for row in range(0, height, 4))


UPLOADED_PALETTE = blit(0, 500, 16, 1, cells(RED, GREEN, BLUE, BLACK, *[CLEAR] * 12))


def four_bit(palettes, nibbles):
    packed = bytes(low | high << 4 for low, high in zip(nibbles[::2], nibbles[1::2]))
    return tim(8, block(16, len(palettes) // 16, cells(*palettes)),
               block(len(packed) // 2, 1, packed))
