################################################################################
#
# pixlane
#
################################################################################

PIXLANE_VERSION = 0.1.0
PIXLANE_SITE = $(BR2_EXTERNAL_PIXLANE_PATH)/../..
PIXLANE_SITE_METHOD = local
PIXLANE_OVERRIDE_SRCDIR_RSYNC_EXCLUSIONS = --exclude /build
PIXLANE_LICENSE = MIT
PIXLANE_LICENSE_FILES = LICENSE
PIXLANE_INSTALL_STAGING = YES
PIXLANE_SUPPORTS_IN_SOURCE_BUILD = NO

PIXLANE_CONF_OPTS = \
	-DPIXLANE_STATIC=$(if $(BR2_STATIC_LIBS),ON,OFF) \
	-DPIXLANE_STATIC_JPEG=$(if $(BR2_STATIC_LIBS),ON,OFF) \
	-DPIXLANE_V4L2=$(if $(BR2_PACKAGE_PIXLANE_V4L2),ON,OFF)

ifeq ($(BR2_PACKAGE_JPEG_TURBO),y)
PIXLANE_DEPENDENCIES += jpeg
PIXLANE_CONF_OPTS += -DPIXLANE_JPEG=ON
else
PIXLANE_CONF_OPTS += -DPIXLANE_JPEG=OFF
endif

# The live view serves JPEG.
ifeq ($(BR2_PACKAGE_LIBEVENT)$(BR2_PACKAGE_JPEG_TURBO),yy)
PIXLANE_DEPENDENCIES += libevent
PIXLANE_CONF_OPTS += -DPIXLANE_HTTP=ON
else
PIXLANE_CONF_OPTS += -DPIXLANE_HTTP=OFF
endif

ifeq ($(BR2_PACKAGE_LIBPNG),y)
PIXLANE_DEPENDENCIES += libpng
PIXLANE_CONF_OPTS += -DPIXLANE_PNG=ON
else
PIXLANE_CONF_OPTS += -DPIXLANE_PNG=OFF
endif

# Only the headers are needed, and imx-gpu-viv brings its own.
ifeq ($(BR2_PACKAGE_HAS_LIBOPENCL),y)
PIXLANE_DEPENDENCIES += libopencl $(if $(BR2_PACKAGE_OPENCL_HEADERS),opencl-headers)
PIXLANE_CONF_OPTS += -DPIXLANE_OPENCL=ON -DPIXLANE_OPENCL_HEADERS=$(STAGING_DIR)/usr/include
else
PIXLANE_CONF_OPTS += -DPIXLANE_OPENCL=OFF
endif

ifeq ($(BR2_INIT_SYSTEMD),y)
define PIXLANE_USERS
	pixlane -1 pixlane -1 * - - video,render pixlane camera job
endef
endif

# Buildroot enables every unit that no preset disables, and this one would take the camera.
define PIXLANE_INSTALL_INIT_SYSTEMD
	mkdir -p $(TARGET_DIR)/usr/lib/systemd/system-preset
	echo 'disable pixlane.service' >$(TARGET_DIR)/usr/lib/systemd/system-preset/50-pixlane.preset
	$(INSTALL) -D -m 0644 $(@D)/board/pixlane.service \
		$(TARGET_DIR)/usr/lib/systemd/system/pixlane.service
	$(INSTALL) -D -m 0644 $(@D)/board/pixlane.job $(TARGET_DIR)/etc/pixlane/job
endef

$(eval $(cmake-package))
