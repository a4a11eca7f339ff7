import cv2
import numpy as np
import pytest

from asd_vam.features.appearance.frame_maps import appearance_maps
from asd_vam.features.appearance.pyramid import pyramid_bands

GRID = 88, 56
PLACES = [(x, y) for x in range(36, 352, 56) for y in range(28, 224, 56)]


def peak_px(values):
    y, x = np.unravel_index(cv2.blur(values, (5, 5)).argmax(), values.shape)
    return 4 * x + 2, 4 * y + 2


def display(draw, odd_place):
    frame = np.full((224, 352, 3), 90, np.uint8)
    for place in PLACES:
        draw(frame, place, place == odd_place)
    return frame


def red_among_green(frame, place, odd):
    cv2.circle(frame, place, 9, (200, 35, 35) if odd else (35, 200, 35), -1)


def bright_among_dim(frame, place, odd):
    cv2.circle(frame, place, 9, (250,) * 3 if odd else (130,) * 3, -1)


def tilted_among_upright(frame, place, odd):
    half = np.array((10, -10) if odd else (0, 14))
    cv2.line(frame, tuple(place - half), tuple(place + half), (255,) * 3, 3, cv2.LINE_AA)


def skin_among_other_colours(frame, place, odd):
    cv2.circle(frame, place, 12, (200, 140, 120) if odd else [(220, 30, 30), (220, 220, 40)][place[0] > 170], -1)


@pytest.mark.parametrize("place", [(92, 84), (260, 140)])
@pytest.mark.parametrize(
    ("name", "draw"),
    [
        ("itti_colour", red_among_green),
        ("itti_intensity", bright_among_dim),
        ("itti_orientation", tilted_among_upright),
        ("skin", skin_among_other_colours),
    ],
)
def test_the_odd_one_out_pops_out(name, draw, place):
    assert peak_px(appearance_maps(display(draw, place), GRID)[name]) == pytest.approx(place, abs=12)


def test_the_pyramid_has_the_coefficients_of_pyrtools():
    from pyrtools.pyramids import SteerablePyramidFreq

    picture = np.random.default_rng(0).random((64, 96))
    reference = SteerablePyramidFreq(picture, height=3, order=3).pyr_coeffs
    keys = ["residual_highpass", *((scale, band) for scale in range(3) for band in range(4))]
    for key, band in zip(keys, (band for scale in pyramid_bands(picture) for band in scale), strict=True):
        assert np.abs(band - reference[key]).max() < 1e-3 * np.abs(reference[key]).max()


@pytest.mark.parametrize(("scale", "period_px"), [("fine", 4), ("medium", 8), ("coarse", 16)])
def test_each_band_answers_to_the_stripes_in_its_name(scale, period_px):
    y, x = np.mgrid[:224, :352]
    across = {"vertical": x, "rising": (x + y) / 2**0.5, "horizontal": y, "falling": (x - y) / 2**0.5}
    stripes = np.choose(x // 88, [np.sin(2 * np.pi * distance / period_px) for distance in across.values()])
    maps = appearance_maps(np.dstack([128 + 100 * stripes] * 3).astype(np.uint8), GRID)
    for quarter, edges in enumerate(across):
        band = maps[f"pyramid_{scale}_{edges}"]
        assert band.reshape(56, 4, 22).mean(axis=(0, 2)).argmax() == quarter
        assert band.mean() == pytest.approx(1)


@pytest.mark.parametrize("row_px", [64, 150])
def test_the_horizon_lies_between_sky_and_ground(row_px):
    frame = np.full((224, 352, 3), (60, 110, 40), np.uint8)
    frame[:row_px] = 150, 190, 250
    assert peak_px(appearance_maps(frame, GRID)["horizon"])[1] == pytest.approx(row_px, abs=8)
