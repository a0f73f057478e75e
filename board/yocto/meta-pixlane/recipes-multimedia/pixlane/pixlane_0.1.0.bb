SUMMARY = "Camera-frame pipeline for NEON, SSE and OpenCL"
LICENSE = "MIT"
LIC_FILES_CHKSUM = "file://LICENSE;md5=2fa5b700e325c415039036bd7ebd5662"

inherit cmake externalsrc systemd
# Only the service needs a user, and adding one brings shadow into the image.
inherit ${@bb.utils.contains('DISTRO_FEATURES', 'systemd', 'useradd', '', d)}

EXTERNALSRC = "${PIXLANE_CHECKOUT}"
EXTERNALSRC_SYMLINKS = ""

# OpenCL is opened at run time, so no driver is a dependency. On an i.MX6, add libopencl-imx to
# the image. opencl-headers is in meta-oe.
PACKAGECONFIG ??= "http jpeg v4l2"
PACKAGECONFIG[http] = "-DPIXLANE_HTTP=ON,-DPIXLANE_HTTP=OFF,libevent"
PACKAGECONFIG[jpeg] = "-DPIXLANE_JPEG=ON,-DPIXLANE_JPEG=OFF,libjpeg-turbo"
PACKAGECONFIG[opencl] = "-DPIXLANE_OPENCL=ON -DPIXLANE_OPENCL_HEADERS=${STAGING_INCDIR},-DPIXLANE_OPENCL=OFF,opencl-headers"
PACKAGECONFIG[png] = "-DPIXLANE_PNG=ON,-DPIXLANE_PNG=OFF,libpng"
PACKAGECONFIG[v4l2] = "-DPIXLANE_V4L2=ON,-DPIXLANE_V4L2=OFF"

# An SDK leaves static libraries out by default.
EXTRA_OECMAKE += "-DBUILD_SHARED_LIBS=ON -DPIXLANE_STATIC_JPEG=OFF"

USERADD_PACKAGES = "${PN}"
GROUPADD_PARAM:${PN} = "--system render"
USERADD_PARAM:${PN} = "--system --user-group --no-create-home --home-dir /var/lib/pixlane --shell /sbin/nologin pixlane"

SYSTEMD_SERVICE:${PN} = "pixlane.service"
SYSTEMD_AUTO_ENABLE = "disable"

do_install:append() {
    install -D -m 0644 ${S}/board/pixlane.service ${D}${systemd_system_unitdir}/pixlane.service
    install -D -m 0644 ${S}/board/pixlane.job ${D}${sysconfdir}/pixlane/job
}

CONFFILES:${PN} += "${sysconfdir}/pixlane/job"
