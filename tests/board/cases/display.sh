# shellcheck shell=sh
# KMS output on vkms, which gives a CRC of each picture that it composes.

card=/dev/dri/card0
mount -t debugfs none /sys/kernel/debug

look() {
    head -n 1 /sys/kernel/debug/dri/0/crtc-0/crc/data >"$1.crc"
}

record render run -i test:bars --frames 1 -o /dev/dri/card1
record render-node run -i test:bars --frames 1 -o /dev/dri/renderD128
# The screen is off until this job ends, when the kernel brings up its console.
record off run -i test:bars --in-size 64x36 --frames 2 -o $card
yes console | head -c $((640 * 360 * 4)) >/dev/fb1
look console

# Two black frames are followed by the bars twice, so that the first of those is on the screen.
pixlane run --quiet -i test:bars --in-size 96x54 --frames 1 -p format=rgb24 -o bars.rgb
head -c $((96 * 54 * 3 * 2)) /dev/zero | cat - bars.rgb bars.rgb >/tmp/frames.rgb
mkfifo /tmp/frames
record copied run -i /tmp/frames --in-format rgb24 --in-size 96x54 --log copied.log -o $card &
exec 3>/tmp/frames
cat /tmp/frames.rgb >&3
await copied copied.log '"sequence": *3'
look copied
record held run -i test:bars --frames 1 -o $card
# While the card is open elsewhere, the kernel does not restore the console itself.
exec 4<$card
kill -TERM "$(pidof pixlane)"
wait
look restored
exec 3>&- 4<&-

# A camera's buffers: smaller than the screen, and larger.
set_control 0 test_pattern=1
set_control 0 osd_text_mode=none
for size in 320x180 640x480; do
    capture $size 0 --in-format bgra --in-size $size --fps 10 -o $card &
    await $size $size.log '"sequence": *\([3-9]\|[0-9][0-9]\)'
    look $size
    cp /sys/kernel/debug/dri/0/state $size.state
    stop
done

# With no log to read its pixels, a stage writes straight into the display's buffers.
record lent run -i /dev/video0 --timeout 300 --in-format bgra --in-size 320x180 --fps 5 \
    -p flip=h -o $card &
await lent /sys/kernel/debug/dri/0/state "allocated by = pixlane"
look lent
stop

# The buffers that stay on the screen must not keep an unplugged camera from coming back.
capture replugged 0 --in-format bgra --in-size 320x180 --fps 5 --reconnect -o $card &
await replugged replugged.log sequence
set_control 0 disconnect
await replugged replugged.err "is back"
stop
look finally
