"""Builds the project again, somewhere else and with other tools."""

import shlex
import subprocess

import harness

JOB = ("-i test:scene --in-size 200x120 --frames 2 -o - "
       "-p resize=90x0,rotate=90,sharpen=0.5,gamma=1.3,format=bgr24")
CORTEX_A9 = ["qemu-arm", "-cpu", "cortex-a9"]
ARMHF_ROOT = ["-L", "/usr/arm-linux-gnueabihf"]


class BuildTest(harness.ProgramTest):
    def call(self, *command, status=0, env=None, text=True):
        done = subprocess.run(list(map(str, command)), cwd=self.folder, capture_output=True,
                              env={**self.env, **(env or {})}, text=text, check=False)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}\n{done.stderr}")
        return done

    def build(self, *options, source=harness.SOURCE_DIR, env=None):
        folder = self.folder / "build"
        self.call("cmake", "-S", source, "-B", folder, *options, env=env)
        self.call("cmake", "--build", folder, env=env)
        return folder

    def assert_gives_our_bytes(self, *program):
        """And on vectors."""
        job = shlex.split(JOB)
        self.assertEqual(self.call(*program, "run", *job, text=False).stdout,
                         self.pixlane("run", *job).stdout)
        self.assertRegex(self.call(*program, "plan", "--json", *job).stdout,
                         r'"backend": "(avx2|sse|neon)"')

    def cross_build(self, preset):
        folder = harness.BUILD_DIR.parent / preset
        if not (folder / "pixlane").exists():
            self.missing(f"the {preset} build")
        self.need("qemu-arm")
        return folder
