"""DMA-BUFs, an HDMI input and imx-media, with the kernel's own drivers."""

import results
from results import BARS


class Drivers(results.BoardTest):
    def test_each_imx_media_node_has_its_own_name(self):
        nodes = [c["node"] for c in self.report("list")["cameras"]
                 if c["driver"] == "imx-capture"]
        self.assertEqual(len(set(nodes)), 8, nodes)
        self.assertIn("ipu1_csi0 capture", nodes)

    def test_imx_media_without_links_names_media_ctl(self):
        self.assertIn("media-ctl", self.ended("unlinked", status=1))

    def test_the_library_exports_maps_and_refuses(self):
        for name in ("library-0", "library-1"):
            self.ended(name)
            found = dict(line.split(": ", 1) for line in self.text(f"{name}.out").splitlines())
            self.assertEqual([found[key] for key in ("exported", "before", "written")],
                             ["same", "different", "same"])
            self.assertIn("too few for a frame of 86400", found["short"])
            self.assertIn("another kind of file", found["file"])
            self.assertIn("another kind of file", found["device"])

    def test_both_kinds_of_output_take_the_cameras_buffers(self):
        outputs = self.report("plan")["outputs"]
        self.assertEqual([(o["uncopied"], o["copy_reason"]) for o in outputs], [(True, None)] * 2)

    def test_an_output_shows_them_until_the_camera_is_unplugged(self):
        messages = self.ended("sender", status=1)
        self.assertIn("it reads the camera's buffers, uncopied", messages)
        self.assertNotIn("are copied", messages)
        self.assertIn("/dev/video0: the device is unplugged", messages)
        self.ended("looped")
        expected = [level for colour in BARS for level in colour]
        shown = (self.folder / "looped.rgb").read_bytes()
        self.assertEqual(len(shown), len(expected))
        self.assertLessEqual(max(abs(a - b) for a, b in zip(shown, expected)), 3)

    def test_an_hdmi_input_follows_its_signal(self):
        self.assertIn("capturing 640x480", self.ended("hdmi"))
        widths = [frame["outputs"][0]["width"] for frame in self.log("hdmi")]
        self.assertEqual((widths[0], widths[-1]), (1280, 640))
