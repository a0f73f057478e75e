# shellcheck shell=sh
# guest.sh NAME...: runs on the emulated board. Runs each NAME.sh in a folder NAME, with these
# functions and with fresh cameras. The scripts only record: NAME.py judges. The board's clock is
# the host's, so nothing may depend on how long a step takes.

# record NAME ARGUMENTS: runs pixlane, keeping its output, messages and exit status.
record() {
    name=$1
    shift
    echo "board: $name"
    pixlane "$@" >"$name.out" 2>"$name.err"
    echo $? >"$name.status"
}

# capture NAME CAMERA ARGUMENTS
capture() {
    name=$1 camera=$2
    shift 2
    record "$name" run -i "/dev/video$camera" --timeout 300 --json --log "$name.log" "$@"
}

set_control() {
    pixlane info -i "/dev/video$1" --set "$2" >/dev/null 2>>controls.err
}

# await NAME FILE WORDS: until the job NAME has written WORDS to FILE, or has ended.
await() {
    until grep -qs "$3" "$2" || [ -e "$1.status" ]; do
        sleep 0.2
    done
}

# The job that capture() left running in the background.
stop() {
    kill -INT "$(pidof pixlane)"
    wait
}

PATH=$PATH:$PWD
for script; do
    mkdir "$script"
    # shellcheck source=/dev/null
    (cd "$script" && . "../$script.sh")
    [ $# = 1 ] || reset-cameras || exit
    shift
done
# Only the results go back, since the way is slow.
find . -maxdepth 1 -type f -exec rm {} +
