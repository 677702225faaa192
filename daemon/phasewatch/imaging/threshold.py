"""Detect discs by blurring, Otsu's threshold and watershed, in the polarity that gives rounder segments."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from phasewatch.imaging.assemblies import find_points_within
from phasewatch.imaging.detection import MIN_PROBABILITY, Constraints, compute_typical_radius
from phasewatch.imaging.preprocessing import convert_to_uint8, resize_image

Mask = NDArray[np.uint8]
_MIN_AREA = 20  # pixels
_MAX_RESIDUAL_NOISE = 0.013  # of the image's range
_CLIP_PERCENTS = (0.3, 3)  # clipped at each end, so that saturated text does not set the threshold
_MIN_BIMODALITY = 0.72  # fraction of the variance that the threshold explains; 0.64 for Gaussian noise
_MIN_SPARSE_CONTRAST = 7.0  # standard deviations of the background
_MAX_SPARSE_FRACTION = 0.01  # of the pixels
_RADIUS_CORRECTION = 1.08  # the threshold contour lies inside a sphere's outline
# Logistic regression, in the order of `_estimate_probability`; benchmarks/confidence.py checks it.
_CALIBRATION = -18.6, 6.4, 13.5, 6.0, -2.7
_NOISE_COVERAGE = (0.15, 0.28), (0.1, 0.6)  # mask area fractions, and the coverage that round segments of noise reach


def find_discs_published(plane: NDArray[np.float32], constraints: Constraints) -> tuple[NDArray, NDArray]:
    """Apply the published method to a normalized image; return the discs and their probabilities."""
    smooth = cv2.GaussianBlur(convert_to_uint8(plane), (5, 5), 0)
    attempts = []
    for mask in _compute_otsu_masks(smooth, constraints.sign):
        distance = cv2.distanceTransform(mask, cv2.DIST_L2, 5)
        markers = cv2.connectedComponents((distance > 0.5 * distance.max()).view(np.uint8))[1]
        segments = _segment_watershed(smooth, mask, markers, constraints)
        attempts.append((segments[:, 3].sum() / max(1, len(segments)), segments, _compute_coverage(mask, segments)))
    _, segments, coverage = max(attempts, key=lambda attempt: attempt[0])
    return segments[:, :3], _estimate_probability(segments, coverage).clip(MIN_PROBABILITY)  # it reports every segment


def find_discs_refined(plane: NDArray[np.float32], constraints: Constraints) -> tuple[NDArray, NDArray]:
    """Apply the method with adaptive blur, background subtraction, per-particle markers and shape filters."""
    flattened = _subtract_background(_denoise_image(plane))
    segments, coverage = _segment_best_mask(_generate_otsu_masks(plane, flattened, constraints.sign), constraints)
    if not len(segments):
        segments, coverage = _segment_best_mask(_generate_sparse_masks(flattened, constraints.sign), constraints)
    return segments[:, :3] * (1, 1, _RADIUS_CORRECTION), _estimate_probability(segments, coverage)


def _segment_best_mask(masks: Iterable[Mask], constraints: Constraints) -> tuple[NDArray, float]:
    """Return the round segments of the mask that has the most and roundest, and the fraction of it that they cover."""
    best_score, best = 0.0, (np.zeros((0, 5)), 0.0)
    for mask in masks:
        markers = _place_markers(cv2.distanceTransform(mask, cv2.DIST_L2, 5))
        segments = _select_round_segments(_segment_watershed(mask * np.uint8(255), mask, markers, constraints))
        coverage = _compute_coverage(mask, segments)
        score = coverage**2 * np.sum(segments[:, 2] * (segments[:, 3] - 0.6).clip(0) ** 2)
        is_noise = coverage <= np.interp(cv2.countNonZero(mask) / mask.size, *_NOISE_COVERAGE)
        if score > best_score and not is_noise:
            best_score, best = score, (segments, coverage)
    return best


def _estimate_probability(segments: NDArray, coverage: float) -> NDArray:
    _, _, radius, circularity, enclosing_radius = segments.T
    size_deviation = np.abs(np.log(radius / compute_typical_radius(radius))) if len(radius) else radius
    features = np.broadcast_arrays(1, circularity, radius / enclosing_radius, coverage, size_deviation)
    return expit(np.dot(_CALIBRATION, features))


def _generate_otsu_masks(plane: NDArray, flattened: NDArray, sign: int) -> Iterator[Mask]:
    for percent in _CLIP_PERCENTS:
        clipped = convert_to_uint8(
            flattened.clip(*np.percentile(flattened[::4, ::4], [percent, 100 - percent]).tolist())
        )
        yield from map(_fill_holes, _compute_otsu_masks(clipped, sign))
    # In a dense layer, denoising and hole filling would merge the particles.
    sharp = convert_to_uint8(cv2.GaussianBlur(plane, (0, 0), 0.7))
    masks = _compute_otsu_masks(sharp, 0)
    bright_fraction, contrast = masks[0].mean(), cv2.mean(sharp, masks[0])[0] - cv2.mean(sharp, masks[1])[0]
    if bright_fraction * (1 - bright_fraction) * contrast**2 > _MIN_BIMODALITY * sharp[::3, ::3].var():
        yield from _compute_otsu_masks(sharp, sign)


def _generate_sparse_masks(flattened: NDArray, sign: int) -> Iterator[Mask]:
    """Threshold at half the peak contrast. Otsu's threshold splits the background if particles cover under 0.5%."""
    centered = flattened - np.median(flattened[::4, ::4])
    noise = 1.48 * np.median(np.abs(centered[::4, ::4]))
    for contrast in [centered] * (sign >= 0) + [-centered] * (sign <= 0):
        mask = contrast > (peak := contrast.max()) / 2
        if peak > _MIN_SPARSE_CONTRAST * noise and mask.mean() < _MAX_SPARSE_FRACTION:
            yield _fill_holes(mask.view(np.uint8))


def _compute_otsu_masks(smooth: NDArray, sign: int) -> list[Mask]:
    bright = np.asarray(cv2.threshold(smooth, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1], np.uint8)
    return [bright] * (sign >= 0) + [bright ^ np.uint8(1)] * (sign <= 0)


def _segment_watershed(intensity: NDArray, mask: Mask, markers: NDArray, constraints: Constraints) -> NDArray:
    """Return rows of x, y, radius, circularity and enclosing radius."""
    background = markers.max() + 1
    markers[cv2.dilate(mask, np.ones((5, 5))) == 0] = background
    cv2.watershed(cv2.cvtColor(intensity, cv2.COLOR_GRAY2BGR), markers)
    separated = cv2.erode(((markers > 0) & (markers < background)).view(np.uint8), np.ones((2, 2)))
    rows = []
    for contour in _find_contours(separated):
        if (area := -cv2.contourArea(contour, oriented=True)) >= _MIN_AREA:
            moments = cv2.moments(contour)
            center = moments["m10"] / area, moments["m01"] / area
            circularity = 4 * np.pi * area / cv2.arcLength(contour, True) ** 2
            rows.append((*center, np.sqrt(area / np.pi), circularity, cv2.minEnclosingCircle(contour)[1]))
    # The erosion shifts centers by 0.5 pixels; it, the watershed line and the contour each remove 0.5 of the radius.
    segments = np.array(rows).reshape(-1, 5) + np.array([-0.5, -0.5, 1.5, 0, 1.5])
    is_background = segments[:, 2] >= min(mask.shape) / 3
    return segments[~is_background & constraints.allows_radius(segments[:, 2])]


def _find_contours(mask: NDArray) -> list[NDArray]:
    """Oriented areas are negative for segments and positive for holes."""
    return list(cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0])


def _compute_coverage(mask: Mask, segments: NDArray) -> float:
    return min(1.0, np.pi * np.sum(segments[:, 2] ** 2) / max(1, cv2.countNonZero(mask)))


def _denoise_image(plane: NDArray) -> NDArray:
    for sigma in (1.0, 1.5, 2.2, 3.3):
        smooth = cv2.GaussianBlur(plane, (0, 0), sigma)
        if np.median(np.abs(smooth[::8] - np.roll(smooth[::8], round(3 * sigma), axis=1))) < _MAX_RESIDUAL_NOISE:
            break
    return smooth


def _subtract_background(plane: NDArray) -> NDArray:
    """Subtract a quadratic surface, fitted by least trimmed squares."""
    small = resize_image(plane, min(1, 64 / max(plane.shape)))
    y, x = np.indices(small.shape).reshape(2, -1) / 64
    basis = np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])
    residual = np.abs(small.ravel() - np.median(small))
    for _ in range(8):
        background = residual <= np.median(residual)
        surface = basis @ np.linalg.lstsq(basis[background], small.ravel()[background], rcond=None)[0]
        residual = np.abs(small.ravel() - surface)
    return plane - cv2.resize(surface.reshape(small.shape).astype(np.float32), plane.shape[::-1])


def _fill_holes(mask: Mask) -> Mask:
    """Fill small or convex holes; gaps between particles are concave."""
    filled = mask.copy()
    for contour in _find_contours(mask):
        area = cv2.contourArea(contour, oriented=True)
        if area > 0 and (area < _MIN_AREA or area > 0.8 * cv2.contourArea(cv2.convexHull(contour))):
            cv2.fillPoly(filled, [contour], 1)
    return filled


def _place_markers(distance: NDArray) -> NDArray[np.int32]:
    """Mark each local maximum of `distance` that is not near the circle of a larger one."""
    is_maximum = (
        (distance == cv2.dilate(distance, np.ones((5, 5)))) & (distance > 2) & (distance < min(distance.shape) / 2)
    )
    points, radius = np.argwhere(is_maximum)[:, ::-1], distance[is_maximum]
    # Every pixel of a ridge is a maximum. Keep one per grid cell of half its distance, so that the search is linear.
    order = np.argsort(-radius, kind="stable")
    octave = np.log2(radius[:, None]).astype(int) - 1
    cells = np.hstack([octave, points >> octave])[order]
    thinned = order[np.sort(np.unique(cells, axis=0, return_index=True)[1])]
    points, radius = points[thinned], radius[thinned]
    i, j, _ = find_points_within(points, 1.3 * radius)
    markers = np.zeros(distance.shape, np.int32)
    for marker, index in enumerate(np.setdiff1d(np.arange(len(points)), j[i < j]), 1):
        cv2.circle(markers, points[index].tolist(), int(0.9 * radius[index] - 1), marker, -1)
    return markers


def _select_round_segments(segments: NDArray) -> NDArray:
    segments = segments[(segments[:, 3] > 0.55) & (segments[:, 2] > 0.75 * segments[:, 4])]
    return segments[segments[:, 2] > 0.35 * compute_typical_radius(segments[:, 2])] if len(segments) else segments
