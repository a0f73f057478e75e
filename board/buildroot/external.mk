include $(BR2_EXTERNAL_PIXLANE_PATH)/package/pixlane/pixlane.mk
