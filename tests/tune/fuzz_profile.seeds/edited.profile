# How jobs run fastest here, as found by 'pixlane tune'.

[pixlane-profile 1]
job = yuyv 1280x720 > resize > i420 640x360
kernels = 5d1c0e7a9b3f2468
cpu = Example Cortex-A9, neon, 4 cores
version = 0.1.0
optimize = time
evidence = invented for the tests
instructions = neon
threads = 4
strip-rows = 16
copy-input = yes
opencl = no
check = none

[pixlane-profile 1]
job = rggb10 1920x1080 > isp,blur > rgb24 1920x1080, batch 4
kernels = 0123456789abcdef
cpu = Example Cortex-A9, neon, 4 cores
version = 0.1.0
optimize = cpu
evidence = invented for the tests
instructions = neon
threads = 1
strip-rows = 1
copy-input = no
opencl = yes
device = Example Device
driver = 1.1 (Example Platform)
device-number = 1
cut = gpu-first
transfer = in-place
item-pixels = 4
tiles = yes
fusion = no
local-size = 8x8
kernel-sizes = 16x4 default driver 128x1
check = none

