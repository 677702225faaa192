import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial import cKDTree

from phasewatch.imaging.stacks import locate_spheres
from phasewatch.imaging.stacks.filters import bin_volume, blur_volume
from phasewatch.imaging.stacks.locate import find_spheres
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Image
from phasewatch_schemas.images import DetectionOptions
from tests.imaging.stacks.synthetic import DIAMETER, VOXEL, draw_balls, draw_cores, make_jammed_packing, make_lattice

CRYSTAL = make_lattice(3, 4, 4)
GAS = CRYSTAL[np.random.default_rng(0).random(len(CRYSTAL)) < 0.1]
MIXED = np.random.default_rng(0).uniform(0.33, 0.5, len(CRYSTAL))


def locate_in_stack(stack, voxel=VOXEL):
    return locate_spheres(Image(stack, tuple(voxel)))


def compute_rms_error(frame, centers):
    """Assert a one-to-one match with `centers` and return the rms distance."""
    assert len(frame) == len(centers)
    distance = cKDTree(frame.positions[:, ::-1]).query(centers)[0]
    assert distance.max() < DIAMETER / 4
    return np.sqrt(np.mean(distance**2))


STACK_CASES = {
    "cores": (lambda: draw_cores(CRYSTAL), 9),
    "cores fading to a twentieth": (
        lambda: draw_cores(CRYSTAL, photons=400, fading=700),
        25,
    ),  # attenuation shifts the intensity peak by 20 nm
    "few cores": (lambda: draw_cores(GAS), 9),
    "one core": (lambda: draw_cores(CRYSTAL[:1]), 15),
    "touching balls": (lambda: draw_balls(CRYSTAL), 9),
    "dark balls": (lambda: draw_balls(CRYSTAL, dark=True), 9),
    "few dark balls": (lambda: draw_balls(GAS, dark=True), 9),
    "dark balls on a coverslip": (lambda: draw_balls(CRYSTAL, dark=True, coverslip=3), 12),
}


@pytest.mark.parametrize("case", STACK_CASES)
def test_every_sphere_is_found_to_a_fraction_of_a_voxel(case):
    draw, max_error_nm = STACK_CASES[case]
    stack, centers = draw()
    assert compute_rms_error(locate_in_stack(stack), centers) < max_error_nm


def test_polydisperse_radii():
    stack, centers = draw_balls(CRYSTAL, radii=MIXED)
    frame = locate_in_stack(stack)
    assert compute_rms_error(frame, centers) < 12
    found = frame.radii[cKDTree(frame.positions[:, ::-1]).query(centers)[1]]
    assert np.corrcoef(found, MIXED)[0, 1] > 0.95
    assert np.median(found / (MIXED * DIAMETER)) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("dark", [False, True])
def test_size_and_sign_are_found_in_any_part_of_a_dense_packing_of_mixed_sizes(dark):
    points, radii = make_jammed_packing(700)
    stack, centers = draw_balls(points, radii=radii, dark=dark, photons=40 if dark else 8, fading=3000)
    size = np.array([24, 70, 70])
    for corner in np.random.default_rng(0).integers([6, 16, 16], stack.shape - size - [6, 16, 16], (8, 3)):
        found = (
            locate_in_stack(stack[tuple(map(slice, corner, corner + size, strict=False))]).positions[:, ::-1]
            + corner * VOXEL
        )
        inner = centers[(abs(centers - (corner + size / 2) * VOXEL) < size / 2 * VOXEL - DIAMETER / 3).all(axis=1)]
        assert np.mean(cKDTree(found).query(inner)[0] < DIAMETER / 4) > 0.9
        assert np.mean(cKDTree(centers).query(found)[0] < DIAMETER / 4) > 0.9


@pytest.fixture(scope="module")
def cores():
    return draw_cores(CRYSTAL)


@pytest.mark.parametrize("convert", [np.uint8, np.int64, lambda s: s * 1e-12, lambda s: 5000 - s, lambda s: s * -1e20])
def test_result_is_invariant_to_dtype_scale_and_sign(cores, convert):
    stack, _ = cores
    assert compute_rms_error(locate_in_stack(convert(stack)), locate_in_stack(stack).positions[:, ::-1]) < 0.1


def test_non_square_pixels(cores):
    stack, centers = cores
    assert compute_rms_error(locate_in_stack(stack[:, ::2], VOXEL * [1, 2, 1]), centers) < 13


@pytest.mark.parametrize("points", [CRYSTAL, GAS], ids=["dense", "sparse"])
@pytest.mark.parametrize("axes", [[1, 0, 2], [2, 1, 0]], ids=["y", "x"])
def test_optical_axis_may_be_any_axis(points, axes):
    stack, centers = draw_cores(points, photons=3000)
    stack = np.random.default_rng(0).poisson(2 + ndimage.gaussian_filter1d(stack / 100, 1.5, axis=0))
    frame = locate_in_stack(stack.transpose(axes), VOXEL[axes])
    assert compute_rms_error(frame, centers[:, axes]) < 12
    assert np.median(frame.radii) == pytest.approx(70 * np.sqrt(np.log(4)), rel=0.1)  # the lateral half width


def test_hot_pixels_are_ignored(cores):
    stack, centers = cores
    corrupted = stack.copy()
    corrupted.ravel()[np.random.default_rng(0).integers(0, stack.size, 100)] = 4000
    assert compute_rms_error(locate_in_stack(corrupted), centers) < 9
    assert corrupted.max() == 4000  # the input is not modified


def test_smoothed_noise_in_empty_slices_is_ignored(cores):
    stack, centers = cores
    deeper = np.concatenate([stack, np.random.default_rng(0).poisson(2, stack.shape)]).astype(np.float32)
    assert compute_rms_error(locate_in_stack(ndimage.gaussian_filter(deeper, (0.5, 1, 1))), centers) < 10


def test_smoothed_noise_between_sparse_spheres_is_ignored():
    stack, centers = draw_cores(GAS, photons=100)
    coarse = bin_volume(np.pad(stack, [(0, 0), (0, 90), (0, 90)]), np.array([1, 2, 2]))
    coarse += np.random.default_rng(0).poisson(8, coarse.shape)
    assert (
        compute_rms_error(
            locate_in_stack(ndimage.gaussian_filter(coarse, 1.2), VOXEL * [1, 2, 2]), centers - [0, 15, 15]
        )
        < 15
    )


def test_bright_dust_does_not_affect_the_size_estimate(cores):
    stack, centers = cores
    dust_center = np.array([1200, 1500, 1500])
    axes = np.ogrid[tuple(map(slice, stack.shape))]
    squared = sum((axis * step - at) ** 2 for axis, step, at in zip(axes, VOXEL, dust_center, strict=True))
    found = locate_in_stack(stack + 300 * np.exp(-((squared / 350**2) ** 2))).positions[:, ::-1]
    distant_centers = centers[np.linalg.norm(centers - dust_center, axis=1) > 2 * DIAMETER]
    assert cKDTree(found).query(distant_centers)[0].max() < DIAMETER / 8


def generate_blank_stacks():
    random, shape = np.random.default_rng(0), (30, 100, 100)
    z, y, x = np.ogrid[: shape[0], : shape[1], : shape[2]]
    yield pytest.param(np.zeros(shape, np.uint8), id="zeros")
    yield pytest.param(np.full(shape, 1234.5), id="constant")
    yield pytest.param(random.poisson(0.02, shape), id="stray photons")
    yield pytest.param(random.poisson(3, shape), id="shot noise")
    yield pytest.param(ndimage.gaussian_filter(random.normal(100, 9, shape), 1.5), id="smoothed noise")
    yield pytest.param(ndimage.gaussian_filter(random.poisson(1, shape) * 1.0, 1.2), id="smoothed shot noise")
    yield pytest.param(random.poisson(2 + 60 * (z > 6) * np.exp(-z / 40), shape), id="dye above a coverslip")
    yield pytest.param(random.poisson(60 - ((x - 50) ** 2 + (y - 50) ** 2) / 200 - z / 2), id="vignetted")


@pytest.mark.parametrize("stack", list(generate_blank_stacks()))
def test_a_blank_stack_has_no_particles(stack):
    assert len(locate_in_stack(stack)) == 0


@given(
    st.tuples(st.integers(4, 20), st.integers(1, 50), st.integers(1, 50)),
    st.tuples(*[st.sampled_from([18.0, 30.0, 80.0, 900.0])] * 3),
)
def test_centers_are_inside_any_subvolume(cores, shape, voxel):
    found = locate_in_stack(cores[0][: shape[0], : shape[1], : shape[2]], voxel).positions[:, ::-1] / voxel
    assert ((found >= -0.5) & (found <= np.array(shape) - 0.5)).all()


@pytest.mark.parametrize(
    ("shape", "voxel", "message"),
    [
        ((9, 9, 9), (np.nan, 30, 30), "a.tif does not give its z step; give --voxel"),
        ((9, 9, 9), (np.nan,) * 3, "a.tif does not give its voxel size; give --voxel"),
        ((9, 9, 9), (0.08, 30, 30), "0.08,30,30 nm, differ over 50-fold"),
        ((9, 9), VOXEL, "a.tif is 9 x 9; a 3D model needs a stack"),
    ],
)
def test_invalid_shape_or_voxel_is_rejected(shape, voxel, message):
    with pytest.raises(InputError, match=message):
        locate_spheres(Image(np.zeros(shape), voxel, source="a.tif"))


def test_filters_match_reference():
    volume = np.random.default_rng(0).random((13, 61, 50), np.float32)
    means = volume[:12, :60, :48].reshape(6, 2, 20, 3, 12, 4).mean(axis=(1, 3, 5))
    np.testing.assert_allclose(bin_volume(volume, np.array([2, 3, 4])), means, rtol=1e-5)
    np.testing.assert_allclose(blur_volume(volume, [5, 3, 4]), ndimage.gaussian_filter(volume, [5, 3, 4]), atol=2e-3)


@pytest.mark.parametrize(("axes", "z_step"), [((0, 1, 2), 100), ((2, 1, 0), 100), ((0, 1, 2), 50), ((0, 1, 2), 200)])
def test_polarity_of_a_dense_sharp_packing_is_independent_of_axes_and_z_step(axes, z_step):
    points, _ = make_jammed_packing(300, spread=0.03, fraction=0.55)
    distance = cKDTree(9.5 * points).query(np.indices((56, 56, 56)).reshape(3, -1).T, distance_upper_bound=6)[0]
    intensity = ndimage.gaussian_filter((5 - distance).clip(0, 1).reshape(56, 56, 56), (1, 0.4, 0.4))
    stack = np.random.default_rng(0).poisson(4 + 20 * intensity).transpose(axes)
    particles = find_spheres(Image(stack, (z_step, 100, 100)))
    expected = 9.5 * points[((9.5 * points > 3) & (9.5 * points < 52)).all(axis=1)][:, axes]
    distance = cKDTree(particles.frame.positions[:, ::-1] / (z_step, 100, 100)).query(expected)[0]
    assert np.mean(distance < 1.5) > 0.97
    assert particles.doubt == ""


def test_dim_stack_is_flagged_for_missed_spheres_while_the_found_ones_are_confident():
    points, radii = make_jammed_packing(120, fraction=0.1)
    stack, centers = draw_balls(points, radii=radii, photons=1.5, fading=3000)
    frame, confidence, _, doubt = find_spheres(Image(stack, tuple(VOXEL)))
    is_real = cKDTree(centers).query(frame.positions[:, ::-1])[0] < DIAMETER / 4
    assert len(frame) < 0.8 * len(centers)
    assert "probably missed" in doubt
    assert confidence.mean() == pytest.approx(is_real.mean(), abs=0.04)


def test_empty_stack_is_flagged():
    assert find_spheres(Image(np.zeros((9, 30, 30)), tuple(VOXEL))).doubt == "no particles were found"


def test_overrides_apply_to_stacks(cores):
    stack, centers = cores

    def locate_with(**options):
        return locate_spheres(Image(stack, tuple(VOXEL), detection=DetectionOptions(**options)))

    found = locate_with(region=(40, 0, 1000, 1000), polarity="bright").positions[:, ::-1]
    assert len(found) == pytest.approx(np.count_nonzero(centers[:, 2] > 40 * VOXEL[2]), abs=24)  # one lattice plane
    assert np.median(cKDTree(centers).query(found)[0]) < 10
    assert len(locate_with(diameter=(100, 250))) == len(centers)
    assert len(locate_with(diameter=(10, 50))) == 0
