import math

import numpy as np
from numpy.testing import assert_allclose

from cneural.nn.attention import Attention
from cneural.nn.patches import Patches


def test_attention_by_hand():
    """One head of one feature. The first query scores 0 and ln 3; the second 0 and 0."""
    queries, keys, values = [math.log(3), 0], [0, 1], [4, 8]
    gathered, saved = Attention(heads=1, patches=2).forward(np.array([queries, keys, values]), None)
    assert_allclose(saved.attention[0, 0], [[0.25, 0.5], [0.75, 0.5]])
    assert_allclose(gathered, [[0.25 * 4 + 0.75 * 8, 6]])


def test_patches_come_in_reading_order_with_zeros_past_the_edge():
    image = np.arange(1.0, 13).reshape(1, 4, 3, 1)
    columns, _ = Patches(2).forward(image, None)
    assert columns.T.tolist() == [[1, 2, 4, 5], [3, 0, 6, 0], [7, 8, 10, 11], [9, 0, 12, 0]]
