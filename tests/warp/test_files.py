"""Calibrations and maps as their tools write them, and as they go wrong."""

import json
from pathlib import Path

import opencv_case
from opencv_case import HEIGHT, SIZE, WIDTH, cv2, np

SAMPLES = Path(__file__).parent / "fuzz_calibration.seeds"
K = [-0.28, 0.07, 0.0015, -0.0005, 0.01]
TYPED = "undistort=210.5/212.75/163.25/97.5:k=-0.28/0.07/0.0015/-0.0005"


class Files(opencv_case.OpenCvTest):
    def store(self, name, flags=0, **entries):
        storage = cv2.FileStorage(str(self.folder / name), cv2.FILE_STORAGE_WRITE | flags)
        storage.write("calibration_time", "Tue 3 Mar 10:15:02 2026")
        storage.writeComment("flags: +fix_k4 camera_matrix: 1")
        for key, value in entries.items():
            storage.write(key, value)
        storage.write("extrinsic_parameters", np.ones((3, 6), np.float32))
        storage.release()
        return f"undistort=@{name}"

    def text(self, text):
        (self.folder / "lens").write_bytes(text if isinstance(text, bytes) else text.encode())
        return "undistort=@lens"

    def require_same(self, stages, other):
        np.testing.assert_array_equal(self.warped(self.picture, stages),
                                      self.warped(self.picture, other), stages)

    def require_refusal(self, stages, words):
        self.assertIn(words, self.run_on(self.picture, stages, status=2).stderr)

    def test_opencv_writes_yaml_xml_and_json(self):
        for name in "a.yml", "a.xml", "a.json":
            size = {"image_width": WIDTH, "image_height": HEIGHT}
            self.require_same(self.store(name, **size, camera_matrix=self.camera,
                                         distortion_coefficients=np.array(K)), TYPED + "/0.01")
            self.require_same(self.store(name, fisheye_model=1, cameraMatrix=self.camera,
                                         dist_coeffs=np.array([K[:4]])), TYPED + ":model=fisheye")
            self.require_refusal(self.store(name, cv2.FILE_STORAGE_BASE64, K=self.camera), "base64")

    def test_ros_and_scripts(self):
        for sample in SAMPLES.iterdir():
            typed = TYPED + (":model=fisheye" if "fisheye" in sample.name else "/0.01")
            text = sample.read_text()
            for saved in (text, "\ufeff" + text.replace("\n", "\r\n"),
                          text.replace(": ", ":\xa0").replace("\n", "\r")):
                self.require_same(self.text(saved), typed)
        script = {"mtx": self.camera.tolist(), "dist": [K], "height": HEIGHT,
                  "roi": {"height": 9, "width": 9}, "width": WIDTH}
        self.require_same(self.text(json.dumps(script)), TYPED + "/0.01")

    def test_a_vector_with_sizes_and_a_model_in_capitals(self):
        text = json.dumps({"K": self.camera.tolist(), "distortion_model": "Equidistant", "D": {
            "type_id": "opencv-nd-matrix", "sizes": [4], "dt": "d", "data": K[:4]}})
        self.require_same(self.text(text), TYPED + ":model=fisheye")

    def test_typed_numbers_for_another_size_get_a_note(self):
        self.assertNotIn("undistort", self.run_on(self.picture, TYPED).stderr)
        self.assertIn("far from this 320x200 frame's",
                      self.run_on(self.picture, "undistort=1100/1100/960/540:k=-0.3").stderr)

    def test_thin_prism_and_skew(self):
        k = np.array(K + [0.1, 0, 0, 0.01, -0.004, -0.008, 0.003, 0, 0])
        self.camera[0, 1] = 1.5
        self.require_agreement(self.store("a.yml", K=self.camera, D=k),
                               lambda p: cv2.undistort(p, self.camera, k))
        k[12] = 0.01
        self.require_refusal(self.store("a.yml", K=self.camera, D=k), "tilted")

    def test_another_size_is_scaled(self):
        larger = np.array([[4, 0, 1.5], [0, 4, 1.5], [0, 0, 1]]) @ self.camera
        entries = {"image_width": 4 * WIDTH, "K": larger, "D": np.array(K)}
        stages = self.store("a.yml", image_height=4 * HEIGHT, **entries)
        self.require_same(stages, TYPED + "/0.01")
        self.assertNotIn("undistort", self.run_on(self.picture, stages).stderr)
        stages = self.store("a.yml", image_height=5 * HEIGHT, **entries)
        self.assertIn("is for 1280x1000", self.run_on(self.picture, stages).stderr)
        stages = self.store("a.yml", K=larger, D=np.array(K))
        self.assertIn("names no size", self.run_on(self.picture, stages).stderr)

    def test_four_coefficients_without_a_model_get_a_note(self):
        stages = self.store("a.yml", K=self.camera, D=np.array(K[:4]))
        self.assertIn("add :model=fisheye", self.run_on(self.picture, stages).stderr)
        self.require_same(stages, TYPED)
        self.require_same(stages + ":model=fisheye", TYPED + ":model=fisheye")

    def test_bad_calibrations_name_the_cause(self):
        good = (SAMPLES / "ros.yaml").read_text()
        for text, words in (
                (good.replace("plumb_bob", "double_sphere"), "model 'double_sphere' is not known"),
                (good.replace("camera_matrix", "M1"), "lens: it has no camera_matrix"),
                (good.replace("distortion_coefficients", "D1"), "no distortion_coefficients"),
                (good.replace("0.070000", ".nan"), "holds '.nan'"),
                (good.replace("0.07", "0,07"), "has 6 numbers"),
                (good.replace("210.5", "0.0"), "not calibrated"),
                (good.replace("image_height", "tall"), "both a width and a height"),
                (good[:good.index("0.0015") + 3], "cut short"),
                (good + good, "keep one camera's"),
                (good.encode("utf-16"), "UTF-16"),
                (json.dumps({"K": self.camera.T.tolist(), "D": K}), "row by row"),
                ("", "no camera_matrix")):
            self.require_refusal(self.text(text), words)
        self.require_refusal(self.text(good) + ":model=fisheye", "of a pinhole lens")

    def test_maps(self):
        still = np.ascontiguousarray(np.mgrid[:WIDTH, :HEIGHT].T, np.float32)
        for version in (1, 0), (2, 0), (3, 0):
            with open(self.folder / "m.npy", "wb") as file:
                np.lib.format.write_array(file, still, version)
            np.testing.assert_array_equal(self.warped(self.picture, "warp=map=m.npy", SIZE),
                                          self.picture)
        self.text((self.folder / "m.npy").read_bytes()[:-1])
        self.require_refusal("warp=map=lens", "ends before")
        np.savez(self.folder / "m.npz", still)
        self.require_refusal("warp=map=m.npz", ".npz archive")
        holed = still.copy()
        holed[7, 11, 1] = np.nan
        for array, words in ((holed, "row 7, column 11 is NaN"),
                             (still[..., 0], "shape is (200, 320)"),
                             (still.transpose(2, 0, 1), "shape is (2, 200, 320)"),
                             (still[:0], "shape is (0, 320, 2)"),
                             (still.astype(float), "'<f8', not float32"),
                             (np.asfortranarray(still), "Fortran")):
            np.save(self.folder / "m.npy", array)
            self.require_refusal("warp=map=m.npy", words)
