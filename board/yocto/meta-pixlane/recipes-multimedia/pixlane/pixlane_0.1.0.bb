# Untried: this recipe has not been through BitBake.

SUMMARY = "Camera-frame pipeline for NEON, SSE and OpenCL"
LICENSE = "MIT"
LIC_FILES_CHKSUM = "file://LICENSE;md5=2fa5b700e325c415039036bd7ebd5662"

inherit cmake externalsrc systemd

EXTERNALSRC = "${PIXLANE_CHECKOUT}"
EXTERNALSRC_SYMLINKS = ""

# OpenCL is opened at run time, so no driver is a dependency. On an i.MX6, add libopencl-imx to
# the image. opencl-headers is in meta-oe in some releases.
PACKAGECONFIG ??= "jpeg v4l2"
PACKAGECONFIG[jpeg] = "-DPIXLANE_JPEG=ON,-DPIXLANE_JPEG=OFF,libjpeg-turbo"
PACKAGECONFIG[opencl] = "-DPIXLANE_OPENCL=ON -DPIXLANE_OPENCL_HEADERS=${STAGING_INCDIR},-DPIXLANE_OPENCL=OFF,opencl-headers"
PACKAGECONFIG[png] = "-DPIXLANE_PNG=ON,-DPIXLANE_PNG=OFF,libpng"
PACKAGECONFIG[v4l2] = "-DPIXLANE_V4L2=ON,-DPIXLANE_V4L2=OFF"

EXTRA_OECMAKE += "-DPIXLANE_STATIC_JPEG=OFF"

SYSTEMD_SERVICE:${PN} = "pixlane.service"
SYSTEMD_AUTO_ENABLE = "disable"

do_install:append() {
    install -D -m 0644 ${S}/board/pixlane.service ${D}${systemd_system_unitdir}/pixlane.service
}
