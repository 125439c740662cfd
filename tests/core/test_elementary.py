import jax
import numpy as np
import pytest
from scipy import special

from oljax.core import elementary

SIZES = np.geomspace(1e-30, 1, 20_001)


@pytest.mark.parametrize(
    ("ours", "exact", "points"),
    [
        (elementary.expm1, np.expm1, [0, -np.inf, *(-200 * SIZES), *(88 * SIZES), *np.linspace(-3, 3, 9999)]),
        (elementary.log1p, np.log1p, [0, *(-0.9999 * SIZES), *(1e37 * SIZES), *SIZES, *np.linspace(-0.99, 5, 9999)]),
        (elementary.exp, np.exp, [0, -np.inf, -200, *(-87 * SIZES), *(88 * SIZES), *np.linspace(-87, 88, 99_999)]),
        (elementary.exp2, np.exp2, [0, -np.inf, -200, *(-125 * SIZES), *(127 * SIZES), *np.linspace(-125, 127, 9999)]),
        (elementary.log, np.log, [*(1e-7 * SIZES), *(1e37 * SIZES), *(1 - SIZES / 2), *np.linspace(0.01, 5, 9999)]),
    ],
)
def test_right_to_a_few_last_bits_and_nan_stays_nan(ours, exact, points):
    points = np.float32([*points, np.nan])
    np.testing.assert_allclose(jax.jit(ours)(points), exact(points.astype(np.float64)), rtol=4e-7, atol=1e-38)


def test_log1p_of_minus_one():
    assert elementary.log1p(np.float32(-1)) == -np.inf


def test_the_normal_quantile_of_every_uniform_draw():
    cells = (np.arange(2**23) + 0.5) / 2**23
    np.testing.assert_allclose(jax.jit(elementary.normal_quantile)(np.float32(cells)), special.ndtri(cells), rtol=5e-7)


@pytest.mark.parametrize(
    ("ours", "slope", "tolerance"),
    [
        (elementary.exp, np.exp, 5e-6),
        (elementary.expm1, np.exp, 5e-6),
        (elementary.exp2, lambda x: np.log(2) * 2**x, 2e-5),  # its polynomial is one degree lower
        (elementary.log1p, lambda x: 1 / (1 + x), 5e-6),
    ],
)
def test_derivatives(ours, slope, tolerance):
    points = np.linspace(-0.9, 9, 1000, dtype=np.float32)
    np.testing.assert_allclose(jax.jit(jax.vmap(jax.grad(ours)))(points), slope(points), rtol=tolerance)
