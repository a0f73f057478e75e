# shellcheck shell=sh
# One job file that is left alone: viewers on the network, clips in a bounded folder, a privacy
# mask, and a camera that is unplugged. Mirroring the camera's bars is the motion.

cat >camera.job <<'END'
-i /dev/video0 --in-format yuyv --in-size 320x180 --fps 5 --reconnect --timeout 300
--set test_pattern=1 --set osd_text_mode=none
--events events.jsonl --log job.log --json

--first box=80x48+120+64:color=804020  # the neighbour's window

-p resize=80x0,format=gray,motion=20 -o null:
--when motion --before 2 --hold 0.5 --split event --keep 200K -o clips/%03d.avi
--no-signal 'No camera' -o http://10.0.2.15:8080
-p resize=160x0 --out-fps 1 -o latest.jpg
END

# Clips of an earlier run fill the folder.
mkdir clips
head -c 150000 /dev/zero >clips/001.avi
head -c 50000 /dev/zero >clips/002.avi
echo mine >clips/notes.txt

# until_count LEAST COMMAND...: until the command prints at least that number, or the job has ended.
until_count() {
    least=$1
    shift
    until count=$("$@" 2>/dev/null) && [ "${count:-0}" -ge "$least" ] || [ -e job.status ]; do
        sleep 0.5
    done
}

server_says() {
    wget -qO- http://10.0.2.15:8080/status | sed -n "s/.*\"$1\": *\([0-9]*\).*/\1/p"
}

frames() {
    grep -c . job.log
}

# record_clip NUMBER: the frames before it outlast the lead-in.
record_clip() {
    until_count $(($(frames) + 11)) frames
    set_control 0 horizontal_flip=on
    until_count "$1" grep -c 'file-closed.*avi' events.jsonl
}

record job run --job camera.job &
until_count 1 frames
echo "host: alone"
until_count 2 server_says viewers
record_clip 1

echo vivid.0 >/sys/bus/platform/drivers/vivid/unbind
await job events.jsonl camera-lost
until_count $(($(server_says sent) + 6)) server_says sent
echo vivid.0 >/sys/bus/platform/drivers/vivid/bind
await job events.jsonl camera-back

# The camera comes back unmirrored, which is motion too.
until_count 2 grep -c 'file-closed.*avi' events.jsonl
record_clip 3
wget -qO status.json http://10.0.2.15:8080/status
stop
