# shellcheck shell=sh
# DMA-BUFs, an HDMI input and imx-media, with the kernel's own drivers.

record list list cameras --json
record unlinked run -i /dev/video8 --timeout 1 -o null:

for camera in 0 1; do
    board_dmabuf /dev/video$camera >"library-$camera.out" 2>"library-$camera.err"
    echo $? >"library-$camera.status"
done

# One camera's buffers go to the other's output, and come back on that one's S-Video input.
set_control 0 test_pattern=1
set_control 0 osd_text_mode=none
set_control 1 test_pattern=2
pal="--in-input 2 --in-standard pal --in-format uyvy"
# shellcheck disable=SC2086
{
    record plan plan -i /dev/video0 --timeout 300 $pal --json -o /dev/video2 -o /dev/video3
    capture sender 0 $pal -o /dev/video3 &
    await sender sender.log '"sequence": *[1-9][0-9]'
    capture looped 1 $pal --set loop_video=on --skip 2 --frames 1 \
        -p format=rgb24,resize=8x1:filter=nearest -o looped.rgb
    set_control 0 disconnect
    wait
}

capture hdmi 1 --in-input 3 --in-format yuyv -o null: &
await hdmi hdmi.log sequence
set_control 1 dv_timings_signal_mode=selected_dv_timings
await hdmi hdmi.log '"width": *640'
stop
