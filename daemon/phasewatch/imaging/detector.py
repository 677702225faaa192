"""Detect discs of any size by merging the network's votes over many scales.

A candidate has the columns of a vote, with a score from 0 to 1 as its last.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from phasewatch.imaging.assemblies import CONTACT_MARGIN, DEFAULT_CONTACT, find_disc_pairs, find_points_within
from phasewatch.imaging.detection import MIN_PROBABILITY, Constraints, compute_typical_radius
from phasewatch.imaging.inference import RADIUS, SCORE, View, count_pixels, find_boxes, mark_boxes, run_tiled_inference
from phasewatch.imaging.network import Network
from phasewatch.imaging.polar import is_illumination, sample_rings
from phasewatch.imaging.preprocessing import rescale_points, resize_image

_MIN_SCORE = 0.4  # the decision threshold in an image with clear particles
# Logistic regression on the logits of the score and of the image's mean score; benchmarks/confidence.py checks it.
_CALIBRATION = -1.0, 1.1, 0.6
_MAX_MEAN_SCORE = 0.92
_UNIFORM_ERROR_FACTOR = 0.25
_VIEW_WEIGHTS = np.log([2.0, 4.0, 7.0, 17.0, 25.0]), (0, 0.3, 1, 1, 0)  # by the log radius in the view
_OPTIMAL_RADIUS = 11.0
_MAX_EXTRA_VIEWS = 8
_FULL_VIEW_COUNT = 2  # extra views that cover all candidates; later ones cover only the undecided
_DECIDED_SCORE = 0.7
_EXTRA_PIXEL_BUDGET = 2.6  # of all extra views together, relative to the image
_RING_RADII = np.array([0.3, 0.6, 0.85, 1.15, 1.35])  # in radii
_MIN_RELATIVE_CONTRAST = 0.45  # candidates with less than this fraction of the typical contrast are penalized
_MIN_GROUP_SIZE = 4
_NESTED_SCORE_MARGIN = 0.2  # by which an inner disc must exceed the outer


class _ViewResult(NamedTuple):
    votes: NDArray  # in pixels of the image
    coverage: NDArray[np.bool_]  # a coarse grid over the image: where the network ran

    def covers(self, points: NDArray, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        cells = (points[:, ::-1] * np.divide(self.coverage.shape, shape)).astype(int)
        return self.coverage[*cells.clip(0, np.array(self.coverage.shape) - 1).T]


def find_discs(network: Network, pyramid: list[NDArray], constraints: Constraints) -> tuple[NDArray, NDArray]:
    """Return the (N, 3) candidate discs in the `pyramid` of a normalized image, and their (N,) probabilities."""
    candidates = _merge_votes(_collect_votes(network, pyramid, constraints), constraints, pyramid[0].shape)
    candidates = candidates[~(is_illumination(pyramid, candidates) | _is_group(candidates))]
    profiles = sample_rings(pyramid, candidates, _RING_RADII, 12, 4).mean(axis=2)
    profiles -= profiles.mean(axis=1, keepdims=True)
    has_polarity = constraints.sign * (profiles[:, :2].mean(axis=1) - profiles[:, -1]) >= 0
    candidates, profiles = _penalize_outliers(candidates[has_polarity], profiles[has_polarity]), profiles[has_polarity]
    kept = _select_unnested(candidates)
    candidates, profiles = candidates[kept], profiles[kept]
    probability = _calibrate_scores(candidates[:, SCORE])
    return candidates[:, :3], _reward_uniformity(probability, candidates[:, RADIUS], profiles)


def _reward_uniformity(probability: NDArray, radius: NDArray, profiles: NDArray) -> NDArray:
    """Raise the probability of accepted discs that are nearly identical to several others, as debris is not."""
    is_accepted = probability >= MIN_PROBABILITY
    if np.count_nonzero(is_accepted) < _MIN_GROUP_SIZE:
        return probability
    typical = np.median(profiles[is_accepted], axis=0)
    is_uniform = is_accepted & (np.abs(np.log(radius / np.median(radius[is_accepted]))) < 0.15)
    is_uniform &= np.linalg.norm(profiles - typical, axis=1) < 0.5 * np.linalg.norm(typical)
    is_uniform &= np.count_nonzero(is_uniform) >= _MIN_GROUP_SIZE
    return np.where(is_uniform, 1 - _UNIFORM_ERROR_FACTOR * (1 - probability), probability)


def _calibrate_scores(score: NDArray) -> NDArray:
    """Convert scores to probabilities. Weak candidates are mostly real among clear ones, and texture otherwise."""
    mean_score = min(np.average(score, weights=score), _MAX_MEAN_SCORE) if len(score) else 0.5
    intercept, score_weight, mean_weight = _CALIBRATION
    return expit(intercept + score_weight * logit(score) + mean_weight * logit(mean_score))


def _collect_votes(network: Network, pyramid: list[NDArray], constraints: Constraints) -> dict[View, _ViewResult]:
    """Run the network on every octave, and then around the candidates at the scales that suit them."""
    shape, votes = pyramid[0].shape, {}

    def run_view(view: View, centers: NDArray | None, max_pixels: float) -> int:
        octave = min(max(0, -view.half_octaves // 2), len(pyramid) - 1)
        zoom = view.zoom * 2**octave
        rows, columns = (max(1, round(side * zoom)) for side in pyramid[octave].shape)
        view_shape = rows, columns
        boxes = [(0, 0, rows, columns)]
        if centers is not None:
            boxes = find_boxes(rescale_points(centers, shape, view_shape), view_shape)
        if (pixel_count := count_pixels(boxes, view_shape)) > max_pixels:
            return 0
        plane = pyramid[octave] if math.isclose(zoom, 1) else resize_image(pyramid[octave], zoom)
        view_votes = run_tiled_inference(network, plane, view.variant, boxes)
        view_votes[:, :2] = rescale_points(view_votes[:, :2], view_shape, shape)
        view_votes[:, RADIUS] *= math.sqrt(pyramid[0].size / plane.size)
        votes[view] = _ViewResult(view_votes, mark_boxes(boxes, view_shape))
        return pixel_count

    for octave in range(len(pyramid)):
        run_view(View(-2 * octave), None, math.inf)
    candidates = _merge_votes(votes, constraints, shape)
    budget = _EXTRA_PIXEL_BUDGET * pyramid[0].size
    for scale in _select_extra_scales(candidates):
        extra_count = len(votes) - len(pyramid)
        view = View(scale, 1 + extra_count % 7)
        centers = candidates[_get_view_weight(candidates[:, RADIUS], view.zoom) > 0, :2]
        if len(centers) and (pixel_count := run_view(view, centers, budget if extra_count else math.inf)):
            budget -= pixel_count
            if extra_count + 1 >= _FULL_VIEW_COUNT:
                candidates = _select_undecided(_merge_votes(votes, constraints, shape))
            if extra_count + 1 == _MAX_EXTRA_VIEWS:
                break
    return votes


def _select_undecided(candidates: NDArray) -> NDArray:
    """Return the candidates whose score or contact is close enough to its threshold for another view to change it."""
    likely = candidates[candidates[:, SCORE] > 0.6 * _MIN_SCORE]
    *pairs, distance = find_disc_pairs(likely, DEFAULT_CONTACT + CONTACT_MARGIN)
    is_undecided = likely[:, SCORE] <= _DECIDED_SCORE
    is_undecided[np.array(pairs)[:, distance >= DEFAULT_CONTACT - CONTACT_MARGIN]] = True
    return likely[is_undecided]


def _select_extra_scales(candidates: NDArray) -> list[int]:
    """Return scales in half octaves, in order of priority."""
    likely = candidates[candidates[:, SCORE] > 0.7 * candidates[:, SCORE].max(initial=0)]
    if not len(likely):
        return []
    radii = np.percentile(likely[:, RADIUS], [15, 50, 85])
    small, typical, large = np.round(2 * np.log2(_OPTIMAL_RADIUS / radii)).astype(int).tolist()
    # An odd scale comes first, since the pyramid has only even ones. Upscaling by 2 costs four times the image.
    first = 2 if radii[1] < 3.5 else min(typical | 1, 1)
    others = small, large, typical, typical - 1, typical + 1, small, typical, typical - 1, large
    return [first, *(min(scale, 2) for scale in others)]


def _get_view_weight(radius: NDArray, zoom: NDArray | float) -> NDArray:
    return np.interp(np.log(radius * zoom), *_VIEW_WEIGHTS)


def _merge_votes(results: dict[View, _ViewResult], constraints: Constraints, shape: tuple[int, ...]) -> NDArray:
    """Merge the votes for each disc; its score is the weighted mean probability over the views that cover it."""
    zooms = np.array([view.zoom for view in results])
    votes = np.concatenate([result.votes for result in results.values()])
    view_index = np.repeat(np.arange(len(zooms)), [len(result.votes) for result in results.values()])
    weight = votes[:, SCORE] * _get_view_weight(votes[:, RADIUS], zooms[view_index])
    order = np.argsort(-weight, kind="stable")[: np.count_nonzero(weight)]
    votes, view_index, weight = votes[order], view_index[order], weight[order]

    i, j, _ = find_points_within(votes[:, :2], 0.5 * votes[:, RADIUS])
    similar_radius = np.abs(np.log(votes[i, RADIUS] / votes[j, RADIUS])) < 0.35
    representative = np.arange(len(votes))  # the strongest vote for the same disc
    np.minimum.at(representative, i[similar_radius], j[similar_radius])
    representatives, disc_index = np.unique(representative[representative], return_inverse=True)

    weight *= votes[:, SCORE] ** 2
    means = [np.bincount(disc_index, weight * column) / np.bincount(disc_index, weight) for column in votes.T[:SCORE]]
    support = np.zeros((len(representatives), len(zooms)))
    np.maximum.at(support, (disc_index, view_index), votes[:, SCORE])
    centers = np.column_stack(means[:2])
    is_covered = np.transpose([result.covers(centers, shape) for result in results.values()]) | (support > 0)
    view_weight = _get_view_weight(means[RADIUS][:, None], zooms) * is_covered
    score = (support * view_weight).sum(axis=1) / view_weight.sum(axis=1).clip(0.2)
    return np.column_stack([*means, score.clip(0, 1)])[constraints.allows_radius(means[RADIUS])]


def _penalize_outliers(candidates: NDArray, profiles: NDArray) -> NDArray:
    """Lower the score of discs whose size or radial profile differs from that of the confident ones.

    The network sees one neighborhood and cannot make this comparison. The penalty is an exponent, so a second
    population with scores near 1 is not affected.
    """
    radius, score = candidates[:, RADIUS], candidates[:, SCORE]
    is_confident = score > 0.9 * score.max(initial=0)
    if not is_confident.any():
        return candidates
    typical = np.average(profiles[is_confident], axis=0, weights=radius[is_confident] ** 2)
    typical_norm = np.linalg.norm(typical) + 1e-9
    contrast_penalty = (1 - profiles @ typical / typical_norm**2 / _MIN_RELATIVE_CONTRAST).clip(0, 1)
    profile_distance = (2 * np.linalg.norm(profiles - typical, axis=1) / typical_norm).clip(0.25, 1)
    octave_distance = np.abs(np.log2(radius / compute_typical_radius(radius[is_confident])))
    size_penalty = profile_distance * (octave_distance - 1).clip(0, 2)
    return np.c_[candidates[:, :SCORE], score ** ((1 + 4 * size_penalty) * (1 + 10 * contrast_penalty))]


def _find_nested_pairs(candidates: NDArray) -> tuple[NDArray, NDArray]:
    """Return the (outer, inner) indices of the discs that lie inside another."""
    radius = candidates[:, RADIUS]
    outer, inner, relative_distance = find_disc_pairs(candidates, 1.0)
    nested = relative_distance * (radius[outer] + radius[inner]) < radius[outer] - 0.4 * radius[inner]
    return outer[nested], inner[nested]


def _is_group(candidates: NDArray) -> NDArray[np.bool_]:
    """Return which discs contain several clearer ones; at low resolution, a group of particles resembles one."""
    score, (outer, inner) = candidates[:, SCORE], _find_nested_pairs(candidates)
    is_clearer = score[inner] > np.maximum(score[outer], 0.8)
    return np.bincount(outer[is_clearer], minlength=len(candidates)) >= _MIN_GROUP_SIZE


def _select_unnested(candidates: NDArray) -> NDArray:
    """Return the indices to keep. Of two nested discs that is the outer, unless its score is much lower."""
    indices = np.flatnonzero(candidates[:, SCORE] > _MIN_SCORE / 3)
    candidates = candidates[indices]
    score, (outer, inner) = candidates[:, SCORE], _find_nested_pairs(candidates)
    kept = np.ones(len(candidates), bool)
    kept[outer[(score[outer] < _MIN_SCORE) | (score[outer] < score[inner] - _NESTED_SCORE_MARGIN)]] = False
    kept[inner[kept[outer]]] = False
    return indices[kept]
