"""Writes the fuzzers' seeds into the folders beside this file. Needs cjpeg."""

import struct
import subprocess
import zlib
from pathlib import Path


def cjpeg(*options):
    picture = b"P6 19 11 255\n" + bytes(i * i // 7 % 256 for i in range(19 * 11 * 3))
    command = ["cjpeg", "-quality", "20", "-baseline", *options]
    return subprocess.run(command, input=picture, capture_output=True, check=True).stdout


def tiff(order):
    entries = struct.pack(order + "HHIHH" * 2, 0x100, 3, 1, 7, 0, 0x112, 3, 1, 6, 0)
    return (b"MM" if order == ">" else b"II") + struct.pack(order + "HIH", 42, 8, 2) + entries


def with_exif(jpeg, thumbnail):
    body = b"Exif\0\0" + tiff(">") + thumbnail
    return jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(body) + 2) + body + jpeg[2:]


def chunks(colour_type, depth, interlaced, *extras):
    """A black 5x3 picture, in the form that fuzz_png.c takes."""
    header = b"IHDR" + struct.pack(">IIBBBBB", 5, 3, depth, colour_type, 0, 0, interlaced)
    parts = [header, *extras, b"IDAT" + zlib.compress(bytes(130), 0), b"IEND"]
    return b"".join(bytes([len(part) - 4]) + part for part in parts)


small = cjpeg("-optimize", "-grayscale")
usual = cjpeg("-sample", "2x1", "-restart", "1B")
seeds = {
    "pnm": {
        "plain": b"1 3 1 101\nP2 # two\r\n2 1 1023 7 1023\nP3 1 1 15 1 2 3\n",
        "binary": b"4 9 1 abP5\r\n1 2\r\n4095\r\nabcdP6 1 1 255 abcP6 1 1 999 abcdef",
        "pam": b"7\nWIDTH 1\nHEIGHT 2 # rows\nDEPTH 2\nMAXVAL 999\nTUPLTYPE GRAYSCALE_ALPHA\n"
               b"ENDHDR\nabcdefghP7\r\nWIDTH 1 HEIGHT 1 DEPTH 4 MAXVAL 255 ENDHDR\r\nabcd",
    },
    "png": {
        "palette": chunks(3, 2, 0, b"PLTE" + bytes(range(12)), b"tRNS\0\x80"),
        "deep": chunks(0, 16, 1, b"tRNS\0\1", b"zTXtk\0\0x"),
        "alpha": chunks(6, 16, 0, b"acTL" + bytes(8)),
        "keyed": chunks(2, 8, 1, b"tRNS" + bytes(6)),
    },
    "y4m": {
        "colour": b" W3 H1 F30000:1001 It A1:1 C420mpeg2 XCOLORRANGE=FULL\nFRAME Ip\nabcdefg",
        "deep": b" W1 H1 C420p9\nFRAME\nabcdef",
        "joined": b" W1 H1 Cmono16\nFRAME\nabYUV4MPEG2 W1 H1 C444\nFRAME\nabc",
    },
    "exif": {"big": tiff(">"), "little": tiff("<")},
    "mjpeg": {
        "camera": usual[: usual.index(b"\xff\xc4")] + usual[usual.index(b"\xff\xdd"):],
        "photo": with_exif(cjpeg("-optimize", "-sample", "1x2"), small),
        "progressive": cjpeg("-progressive"),
        "arithmetic": cjpeg("-arithmetic", "-rgb"),
        "stream": b"--frame\r\n\r\n" + small[:-9] + small + b"\0\xff\xd9",
    },
}
for fuzzer, files in seeds.items():
    folder = Path(__file__).with_name(f"fuzz_{fuzzer}.seeds")
    folder.mkdir(exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
