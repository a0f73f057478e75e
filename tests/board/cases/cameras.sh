# shellcheck shell=sh
# Capture from vivid, its video outputs and its framebuffer.

record list list cameras --json
record info info -i /dev/video0 --json
record metadata run -i /dev/video4 -o null:
capture default 0 --frames 1 -o null:

for camera in 0 1; do
    set_control $camera test_pattern=1 # 100% bars
    set_control $camera osd_text_mode=none
done

# bars NAME CAMERA FORMAT STAGES [ARGUMENTS]
bars() {
    name=$1 camera=$2 format=$3 stages=$4
    shift 4
    capture "$name" "$camera" --in-format "$format" --in-size 320x180 --frames 1 --backend neon \
        "$@" -o "$name.raw" -p "$stages" -o "$name.rgb" -p "$stages,resize=200x0,sharpen=1" -o null:
}

for format in yuyv uyvy nv12 i420 rgb565; do
    bars "$format" 0 $format format=rgb24
done
for format in nv12 i444; do
    bars "multi-$format" 1 $format format=rgb24
done
bars padded 0 nv12 format=rgb24 --in-stride 352
bars multi-padded 1 yuyv format=rgb24 --in-stride 704
for camera in 0 1; do
    bars "709-full-$camera" $camera yuyv format=rgb24 \
        --set y_cbcr_encoding=rec_709 --set quantization=full_range
    set_control "$camera" y_cbcr_encoding=default
    set_control "$camera" quantization=default
done
for format in rggb8 bggr8 grbg10 gbrg12; do
    bars "$format" 0 $format isp,format=rgb24
done

capture granted 0 --in-format yuyv --in-size 300x200 --fps 5 --frames 1 -o null:
capture pal 0 --in-input 2 --in-standard pal --in-format uyvy --frames 1 -o null:
capture ntsc 0 --in-input 2 --in-standard ntsc --in-format uyvy --frames 1 -o null:

small="--in-input 0 --in-format yuyv --in-size 320x180"
# shellcheck disable=SC2086
{
    capture dropped 0 $small --fps 25 --set percentage_of_dropped_buffers=50 --frames 20 -o null:
    set_control 0 percentage_of_dropped_buffers=0

    capture flagged 0 $small --fps 5 -o null: &
    await flagged flagged.log sequence
    record busy run -i /dev/video0 -o null:
    set_control 0 inject_v4l2_buf_flag_error
    await flagged flagged.err damaged
    set_control 0 horizontal_flip=on
    first=$(sed -n '1s/.*"hash": *"\([^"]*\)".*/\1/p' flagged.log)
    until grep -qv "$first" flagged.log || [ -e flagged.status ]; do
        sleep 0.2
    done
    stop
    set_control 0 horizontal_flip=off

    capture unplugged 0 $small --fps 5 -o null: &
    await unplugged unplugged.log sequence
    set_control 0 disconnect
    wait

    # vivid comes back once every file on it is closed.
    capture reconnected 0 $small --fps 5 --reconnect -o null: &
    await reconnected reconnected.log sequence
    set_control 0 disconnect
    await reconnected reconnected.err "is back"
    stop
}

# What goes to an output node comes back on the camera's S-Video input.
for camera in 0 1; do
    pixlane run -i test:bars --in-size 720x576 --frames 1000000 -p format=uyvy --quiet \
        -o "/dev/video$((camera + 2))" --log "output-$camera.log" 2>"output-$camera.err" &
    sender=$!
    until grep -qs '"sequence": *5' "output-$camera.log" || ! kill -0 $sender; do
        sleep 0.2
    done
    capture "looped-$camera" $camera --in-input 2 --in-standard pal --in-format uyvy \
        --set loop_video=on --skip 2 --frames 1 -o null:
    kill -INT $sender
    wait $sender
    echo $? >"output-$camera.status"
done

record framebuffer run -i test:bars --in-size 320x180 --frames 1 -p format=rgb24 -o /dev/fb0 \
    -p format=rgb24 -o framebuffer.rgb
cat /sys/class/graphics/fb0/virtual_size /sys/class/graphics/fb0/stride >framebuffer.mode
head -c $(($(cat /sys/class/graphics/fb0/stride) * 576)) /dev/fb0 >framebuffer.raw

# The board's half of board/deploy under a real busybox, with a program that only echoes.
mkdir deployed
printf '#!/bin/sh\necho "ran $*"\n' >deployed/pixlane
chmod +x deployed/pixlane
(cd deployed && sh ../../examine -i test:bars) >examine.out 2>examine.err
echo $? >examine.status
