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


def with_segments(jpeg, *segments):
    return jpeg[:2] + b"".join(b"\xff" + s[:1] + struct.pack(">H", len(s) + 1) + s[1:]
                               for s in segments) + jpeg[2:]


def riff(*parts):
    """Each part is an id and its data."""
    return b"".join(part[:4] + struct.pack("<I", len(part) - 4) + part[4:] + bytes(len(part) % 2)
                    for part in parts)


def avi(height, *frames):
    stream = b"strhvidsMJPG" + struct.pack("<5I", 0, 0, 0, 1, 10)
    form = b"strf" + struct.pack("<3I2H", 40, 19, height, 1, 24) + b"MJPG"
    shape = b"vprp" + struct.pack("<5I2H2I", 0, 0, 0, 0, 0, 3, 4, 19, height)
    return riff(b"avih" + bytes(8), b"LISTstrl" + riff(stream, form, shape),
                b"LISTmovi" + riff(*frames))


def npy(kind, shape, order=False):
    """What follows the magic."""
    text = repr({"descr": kind, "fortran_order": order, "shape": shape}).encode()
    return b"\1\0" + struct.pack("<H", len(text)) + text


PROFILE = struct.pack(">I8x4s4s4s12x4s92x", 132, b"mntr", b"GRAY", b"XYZ ", b"acsp")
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
        "profile": chunks(0, 8, 0, b"iCCPk\0\0" + zlib.compress(PROFILE, 0)),
        "keyed": chunks(2, 8, 1, b"tRNS" + bytes(6)),
    },
    "y4m": {
        "colour": b" W3 H1 F30000:1001 It A1:1 C420mpeg2 XCOLORRANGE=FULL\nFRAME Ip\nabcdefg",
        "deep": b" W1 H1 C420p9\nFRAME\nabcdef",
        "joined": b" W1 H1 Cmono16\nFRAME\nabYUV4MPEG2 W1 H1 C444\nFRAME\nabc",
    },
    "exif": {"big": tiff(">"), "little": tiff("<"),
             "xmp": b'<a tiff:Orientation="6"><xmpGImg:image>abc</xmpGImg:image></a>'},
    "avi": {
        "sound": avi(11, b"00dc" + small, b"01wbabc", b"00dc", b"00db" + small[:-2] + bytes(9)),
        "fields": avi(22, b"00dc" + small + b"\0" + small, b"idx1" + bytes(16)),
    },
    "npy": {
        "frames": npy("|u1", (2, 1, 2, 3)) + bytes(12) + b"\x93NUMPY" + npy("|b1", (1, 2)) + b"ab",
        "deep": npy(">u2", (2, 2, 4), True) + bytes(32),
        "tensor": npy("<f4", (1, 3, 1, 2)) + bytes(24),
    },
    "mjpeg": {
        "camera": usual[: usual.index(b"\xff\xc4")] + usual[usual.index(b"\xff\xdd"):],
        "photo": with_exif(cjpeg("-optimize", "-sample", "1x2"), small),
        "progressive": cjpeg("-progressive"),
        "arithmetic": cjpeg("-arithmetic", "-rgb"),
        "fields": b"".join(with_segments(small, b"\xe0AVI1" + field) for field in (b"\1", b"\2")),
        "joined": small[-30:] + small[:-2] + small[:-2],
        "tagged": with_segments(small, b"\xe2ICC_PROFILE\0\1\1" + PROFILE, b"\xfeCS=ITU601",
                                b"\xe1http://ns.adobe.com/xap/1.0/\0<a tiff:Orientation='6'/>"),
        "stream": b"--frame\r\n\r\n" + small[:-9] + small + b"\0\xff\xd9",
    },
}
for fuzzer, files in seeds.items():
    folder = Path(__file__).with_name(f"fuzz_{fuzzer}.seeds")
    folder.mkdir(exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
