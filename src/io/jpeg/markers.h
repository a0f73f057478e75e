/* JPEG's markers, each of which follows a FILL byte, and the names that begin their segments. */
#pragma once

enum {
    SOF0 = 0xC0,
    DHT = 0xC4,
    JPG = 0xC8,
    DAC = 0xCC,
    SOF15 = 0xCF,
    RST0 = 0xD0,
    RST7 = 0xD7,
    SOI = 0xD8,
    EOI = 0xD9,
    SOS = 0xDA,
    DQT = 0xDB,
    APP0 = 0xE0,
    APP1 = 0xE1,
    APP2 = 0xE2,
    APP14 = 0xEE,
    COM = 0xFE,
    FILL = 0xFF
};

/* Bits of a start-of-frame marker. */
enum { SOF_PROGRESSIVE = 2, SOF_ARITHMETIC = 8 };

/* Each is stored with its terminating zero. */
#define ICC_NAME "ICC_PROFILE"
#define EXIF_NAME "Exif\0"
#define XMP_NAME "http://ns.adobe.com/xap/1.0/"
