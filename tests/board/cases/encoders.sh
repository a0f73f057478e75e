# shellcheck shell=sh
# vivid's frames through vicodec's encoder, and back through its decoder.

record list list encoders --json
record missing run -i test:bars --frames 1 -o missing.h264
set_control 0 test_pattern=1 # 100% bars
set_control 0 osd_text_mode=none

# decode NAME WxH ROWS: small RGB frames of NAME*.fwht, and the files' sizes.
decode() {
    cat "$1"*.fwht | board_unfwht /dev/video6 2>"$1.decoder" |
        pixlane run -q -i - --in-format i420 --in-size "$2" --in-rows "$3" \
            -p resize=16x9:filter=nearest,format=rgb24 -o "$1.rgb" 2>>"$1.decoder"
}

# The stage mirrors the bars. Each file begins by the timestamp that its first packet came out with.
capture staged 0 --in-format yuyv --in-size 320x180 --frames 8 -p flip=h,resize=640x360 \
    --encoder /dev/video5 --gop 1 --split 0.47 -o staged%02d.fwht
decode staged 640x360 368

# Without a log, nothing reads the encoder's buffers, so the pipeline writes straight into them.
record direct run -i /dev/video0 --timeout 300 --json --in-format yuyv --in-size 320x180 \
    --frames 5 -p flip=h,resize=640x360 --encoder /dev/video5 -o direct.fwht
decode direct 640x360 368

for size in 640x480 640x360; do
    record "plan-$size" plan -i /dev/video0 --timeout 300 --in-format nv12 --in-size $size \
        --encoder /dev/video5 -o plan.fwht
    capture "camera-$size" 0 --in-format nv12 --in-size $size --frames 5 --encoder /dev/video5 \
        -o "camera-$size.fwht"
done
decode camera-640x480 640x480 480
decode camera-640x360 640x360 368
