"""Coloured pictures of Julia sets."""

import numpy as np

from asd_vam.stimuli.opencv import Array, cv2

# Just outside the Mandelbrot set: all spirals, with no plain interior in which motion could not be seen.
_CONSTANTS = (-0.8 + 0.17j, -0.4 + 0.61j, 0.285 + 0.012j, -0.70176 - 0.3842j, -0.835 - 0.2321j, -0.1 + 0.66j)
_STEPS, _ESCAPED, _HALF_WIDTH = 160, 16, 0.8
# The colours come round this often each time the steps to escape grow by a factor of e.
_COLOUR_CYCLES = 1.2
# Later bands are too narrow for beads.
_BEADED_STEPS = 16


def julia_picture(side_px: int, number: int, seed: int) -> Array:
    """Square RGB. Consecutive numbers give different sets."""
    axis = np.linspace(-_HALF_WIDTH, _HALF_WIDTH, side_px, dtype=np.float32)
    # A Julia set is the same upside down, so half is enough.
    z = (axis + 1j * axis[: (side_px + 1) // 2, None]).ravel()
    steps, remaining = np.full(z.size, _STEPS, np.float32), np.arange(z.size)
    angles = np.zeros_like(steps)
    constant = np.complex64(_CONSTANTS[(number + seed) % len(_CONSTANTS)])
    for step in range(_STEPS):
        z = z * z + constant
        gone = z.real**2 + z.imag**2 > _ESCAPED**2
        steps[remaining[gone]] = step + 4 - np.log2(np.log(np.abs(z[gone])))
        angles[remaining[gone]] = np.angle(z[gone])
        z, remaining = z[~gone], remaining[~gone]
    # Beads along the bands, since motion along a smooth band cannot be seen.
    beads = np.sin(np.pi * steps) * np.sin(angles) * np.minimum(1, (_BEADED_STEPS / steps) ** 2)
    half = (_COLOUR_CYCLES * np.log(steps) + 0.15 * beads).reshape(-1, side_px)
    turns = np.vstack([half, half[: side_px // 2][::-1, ::-1]])
    # Channels that are nearly in step give light and dark bands as well as hues.
    phases = np.random.default_rng([seed, number]).permutation([0, 0.13, 0.26]).astype(np.float32)
    colours = 127.5 + 127.5 * np.cos(2 * np.pi * (turns[..., None] + phases))
    return np.asarray(cv2.GaussianBlur(colours.astype(np.uint8), (0, 0), 0.8))
