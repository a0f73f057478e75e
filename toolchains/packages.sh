# shellcheck shell=bash
# The Debian and Ubuntu packages behind each of ./dev's jobs.

declare -A packages=(
    [build]="gcc libc6-dev cmake ninja-build libjpeg-dev libpng-dev libevent-dev opencl-c-headers"
    [armhf]="gcc-arm-linux-gnueabihf libc6-dev-armhf-cross"
    [arm64]="gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
    [fuzz]="clang libclang-rt-dev lld llvm check python3"
    [board]="qemu-system-arm make cpio xz-utils debian-archive-keyring python3"
    [test]="systemd strace
            check qemu-user g++ make git pkg-config file dpkg-dev musl-tools pocl-opencl-icd oclgrind
            ocl-icd-libopencl1 ffmpeg libjpeg-turbo-progs python3-numpy python3-opencv python3-pil
            python3-pip mypy chromium gstreamer1.0-tools gstreamer1.0-plugins-bad"
    [lint]="check git clang-format clang-tidy shellcheck flake8 mypy python3-numpy"
    [bench]="g++ pkg-config qemu-user python3 ffmpeg time libyuv-dev libopencv-imgproc-dev
             libopencv-imgcodecs-dev libzimg-dev python3-numpy"
)

fail() {
    echo "dev: $*" >&2
    exit 1
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

apt_as_root() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

# A release that has no such package keeps its files in another: Ubuntu 22.04's clang holds what
# is now libclang-rt-dev.
is_offered() {
    [[ -n $(apt-cache madison "$1") ]]
}

declare -A handled=()

# install_for JOB...
install_for() {
    local job package missing=() offered=()
    for job in "$@"; do
        for package in ${packages[$job]}; do
            [[ -v handled[$package] ]] || is_installed "$package" || missing+=("$package")
            handled[$package]=1
        done
    done
    ((${#missing[@]})) || return 0

    if ! command -v apt-get >/dev/null; then
        echo "This needs your system's equivalents of Debian's: ${missing[*]}" >&2
        return 0
    fi
    ((EUID == 0)) || command -v sudo >/dev/null ||
        fail "there is no sudo here; as root, run: apt-get install ${missing[*]}"
    echo "Installing ${missing[*]}" >&2
    apt_as_root update >&2 || echo "dev: some package lists are stale; trying with them" >&2
    for package in "${missing[@]}"; do
        if is_offered "$package"; then
            offered+=("$package")
        else
            echo "dev: this release offers no $package; going on without it" >&2
        fi
    done
    apt_as_root install -y --no-install-recommends "${offered[@]}" >/dev/null ||
        fail "could not install ${offered[*]}"
}
