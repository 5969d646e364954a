import numpy as np
from numba import njit

from venustas.forms import lanes


@njit
def exercise(reals, out, greys):
    x, few = lanes.load(reals, (1, 2)), lanes.load_some(reals, 61, 3)
    is_middling = (x > 20) & (x <= 24.5)
    lanes.store(out, 0, lanes.where(is_middling, max(np.sqrt(abs(-x)) * 7, 33), 1 - x))
    lanes.store_woven(out, 8, (x, few, lanes.gather(reals, 1, lanes.lane_numbers() * 3)))
    lanes.store_block(out, 32, 4, np.ceil(lanes.load_block(reals, 0, 16) / 3))
    lanes.store_some(greys, 1, 5, lanes.backward(x) + 0.9)
    lanes.store(out, 40, is_middling * 0.5)
    return lanes.bits(is_middling), lanes.first_bit(lanes.bits(is_middling)), lanes.highest(few)


def test_lanes_compute_as_arrays_do():
    reals = np.arange(64, dtype="f4").reshape(4, 16)
    out, greys = np.zeros(48, "f4"), np.zeros(8, "u1")
    assert exercise(reals, out, greys) == (0b01111000, 3, 63)
    x, few = reals[1, 2:10], [61, 62] + [63] * 6
    assert (out[:8] == np.where((x > 20) & (x < 25), np.maximum(np.sqrt(x) * 7, 33), 1 - x)).all()
    assert (out[8:32] == np.column_stack([x, few, np.arange(1, 25, 3)]).ravel()).all()
    assert (out[32:40] == np.ceil(reals[:2, :4] / 3).ravel()).all()
    assert (out[40:] == ((x > 20) & (x < 25)) * 0.5).all()
    assert greys.tolist() == [0, 25, 24, 23, 22, 21, 0, 0]
