"""undistort and warp as a user runs them, against OpenCV."""

import json

import opencv_case
from opencv_case import HEIGHT, SIZE, WIDTH, cv2, np

CAMERA = "undistort=210.5/212.75/163.25/97.5"


def slashes(numbers):
    return "/".join(map(str, np.ravel(numbers)))


def remapping(maps, interpolation=1):
    return lambda picture: cv2.remap(picture, *maps, interpolation)


class Peers(opencv_case.OpenCvTest):
    def test_undistort(self):
        for k in ([-0.3, 0.1, 0.002, -0.001], [0.2, -0.1, 0, 0.003, 0.05],
                  [0.9, 0.2, -0.002, 0.001, 0.01, 1.3, 0.4, 0.05]):
            self.require_agreement(f"{CAMERA}:k={slashes(k)}",
                                   lambda p, k=k: cv2.undistort(p, self.camera, np.array(k)))

    def test_fisheye_and_zoom(self):
        k = np.array([0.05, -0.02, 0.004, -0.001])
        for zoom in 1, 0.55:
            wider = self.camera @ np.diag([zoom, zoom, 1])
            self.require_agreement(
                f"{CAMERA}:k={slashes(k)}:model=fisheye:zoom={zoom}",
                lambda p, new=wider: cv2.fisheye.undistortImage(p, self.camera, k, Knew=new))

    def test_turn_is_warp_affine(self):
        for degrees in 4.5, -100:
            matrix = cv2.getRotationMatrix2D(((WIDTH - 1) / 2, (HEIGHT - 1) / 2), -degrees, 1)
            self.require_agreement(f"warp=turn={degrees}",
                                   lambda p, m=matrix: cv2.warpAffine(p, m, SIZE))

    def test_corners_are_warp_perspective(self):
        corners = np.float32([[110, 30], [230, 41.5], [340, 190], [-10, 170]])
        frame = np.float32([[0, 0], [150, 0], [150, 170], [0, 170]])
        matrix = cv2.getPerspectiveTransform(corners - 0.5, frame - 0.5)
        self.require_agreement(f"warp=150x170:corners={slashes(corners)}",
                               lambda p: cv2.warpPerspective(p, matrix, (150, 170)), (150, 170))

    def test_a_map_is_remap(self):
        y, x = np.mgrid[:90, :130].astype(np.float32)
        noise = np.random.default_rng(1).uniform(-5, 210, (2, 90, 130)).astype(np.float32)
        for maps in (2 * x + 9 * np.sin(y / 9), y + x * x / 100), tuple(noise):
            np.save(self.folder / "map.npy", np.dstack(maps))
            self.require_agreement("warp=map=map.npy", remapping(maps), (130, 90))
        np.save(self.folder / "map.npy", np.dstack(tuple(noise.round() + 0.3)))
        np.testing.assert_array_equal(
            self.warped(self.picture, "warp=map=map.npy:filter=nearest", (130, 90)),
            remapping(noise.round(), cv2.INTER_NEAREST)(self.picture))

    def test_a_bent_checkerboard_comes_out_straight(self):
        k = np.array([-0.32, 0.1, 0, 0])
        pixels = np.mgrid[:WIDTH, :HEIGHT].T.reshape(-1, 1, 2).astype(float)
        ideal = cv2.undistortPoints(pixels, self.camera, k, P=self.camera)
        x, y = ideal.reshape(HEIGHT, WIDTH, 2).T
        waves = np.sin((x.T - 10) * np.pi / 30) * np.sin((y.T - 10) * np.pi / 30)
        board = (abs(x.T - 160) < 150) & (abs(y.T - 100) < 90)
        bent = np.where(board, 128 + 100 * np.tanh(8 * waves), 228).astype(np.uint8)

        def crookedness(picture):
            found, corners = cv2.findChessboardCorners(picture, (9, 5))
            self.assertTrue(found)
            stop = (cv2.TERM_CRITERIA_COUNT, 40, 0)
            corners = cv2.cornerSubPix(picture, corners, (6, 6), (-1, -1), stop).reshape(5, 9, 2)
            return max(np.ptp(corners[..., 1], axis=1).max(), np.ptp(corners[..., 0], axis=0).max())

        self.assertGreater(crookedness(bent), 2)
        self.assertLess(crookedness(self.warped(bent, f"{CAMERA}:k={slashes(k)}")), 0.2)

    def test_the_log_and_the_plan_give_a_mapping_only_where_it_is_exact(self):
        job = (f"-i test:scene --in-size 320x200 --frames 1 -p {CAMERA}:k=-0.2,flip=h -o a.raw "
               "-p warp=200x320:turn=90 -o b.raw")
        self.pixlane(f"run {job} --log log")
        for report in json.loads((self.folder / "log").read_text()), \
                self.pixlane_json(f"plan {job} --json"):
            self.assertEqual([output["mapping"] for output in report["outputs"]],
                             [None, {"xx": 0, "xy": -1, "x0": 200, "yx": 1, "yy": 0, "y0": 0}])

    def test_sharing_does_not_part_undistort_from_warp(self):
        source = "run -i test:scene --in-size 320x200 --in-format i420 --frames 1"
        chains = [f"blur=7,{CAMERA}:k=-0.2{rest}" for rest in ("", ",warp=turn=3", ",warp=turn=9")]
        for order in [0, 1, 2], [2, 1, 0]:
            self.pixlane(source + "".join(f" -p {chains[i]} -o {order[0]}{i}.raw" for i in order))
        for i, chain in enumerate(chains):
            alone = self.pixlane(f"{source} -p {chain} -o -").stdout
            for first in 0, 2:
                self.assertEqual((self.folder / f"{first}{i}.raw").read_bytes(), alone, chain)
