"""The cookbook's inputs, made from the test scene."""

import cv2
import numpy as np

FRAMES = 16
WIDTH, HEIGHT = 240, 135
Y, X = np.mgrid[:HEIGHT, :WIDTH]


def as_bytes(levels):
    return np.rint(levels).clip(0, 255).astype(np.uint8)


def grain(deviation, *shape):
    return np.random.RandomState(1).normal(0, deviation, (*shape, HEIGHT, WIDTH))


def spot(x, y, across, down):
    return np.exp(-(((X - x) / across) ** 2 + ((Y - y) / down) ** 2) ** 2)


def gray(scene):
    return cv2.cvtColor(scene, cv2.COLOR_RGB2GRAY)


def plants(scene):
    red, green, blue = scene.astype(int).transpose(2, 0, 1)
    return green > np.maximum(red, blue) + 10


def infrared(scene):
    """Plants shine in the red channel, and one corner has no light at all."""
    seen = scene.copy()
    seen[..., 0] = np.where(plants(scene), as_bytes(scene[..., 1] * 1.7), scene[..., 0] // 2 + 30)
    seen[0, 0] = 0
    return seen


def soft(scene):
    return as_bytes(cv2.GaussianBlur(gray(scene), (0, 0), 0.8) + grain(0.7))


def printed():
    paper = np.full((HEIGHT, WIDTH), 255, np.uint8)
    for number, line in enumerate(["Ink is darker than", "the paper around", "it, in the sun and",
                                   "in the shade."]):
        cv2.putText(paper, line, (14, 30 + 28 * number), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 70, 2)
    return paper


def page():
    return as_bytes(printed() * (0.15 + 0.8 * np.exp(-(X ** 2 + Y ** 2) / 170 ** 2)) + grain(1))


def shading():
    corners = 1 / (1 + ((X - WIDTH / 2) ** 2 + (Y - HEIGHT / 2) ** 2) / 150 ** 2) ** 2
    return corners * (1 - 0.45 * spot(150, 28, 10, 10))


def ball(frame):
    return (X - 12 * frame + 20) ** 2 + (Y - 100 + 40 * abs(np.sin(frame / 3))) ** 2 < 13 ** 2


def street(scene):
    return np.array([np.where(ball(frame), 250, gray(scene)) for frame in range(FRAMES)])


def thermal():
    person = np.maximum(spot(90, 45, 20, 26), 0.7 * spot(90, 135, 52, 62))
    celsius = 17 + Y / 40 + 17 * person + 30 * spot(185, 105, 12, 16) + grain(0.1)
    return np.rint(100 * (celsius + 273.15)).astype(np.uint16)
