import cv2
import numpy as np


def draw_discs(count):
    pixels = np.random.default_rng(count).integers(20, 40, (96, 200), np.uint8)
    for index in range(count):
        cv2.circle(pixels, (25 + 37 * index, 48), 11, 220, -1)
    return pixels
