import numpy as np
import onnxruntime
import pytest
import torch

from eventfold.extract.quantise import PROBE, integer_weights, saturates
from eventfold.model.adapter import LowRankLinear
from eventfold.model.hardware import Hardware

MATRIX = np.random.default_rng(0).standard_normal((64, 48)).astype(np.float32)


def test_paired_weights_cannot_overflow_sixteen_bits():
    def largest_sum(paired):
        steps = integer_weights(MATRIX, paired=paired)[0].astype(int)
        return 255 * abs(steps[::2] + steps[1::2]).max()

    assert largest_sum(paired=True) < 2**15 <= largest_sum(paired=False)


def test_the_weights_chosen_for_this_processor_multiply_exactly():
    steps, scales = integer_weights(MATRIX, paired=saturates())
    x = np.random.default_rng(1).choice(np.array([0, 255], np.uint8), (200, 64))
    (product,) = onnxruntime.InferenceSession(PROBE).run(None, {"a": x, "b": steps})
    np.testing.assert_array_equal(product, x.astype(int) @ steps)
    assert (abs(steps * scales - MATRIX) <= scales * 0.501).all()


@pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="needs x86")
@pytest.mark.parametrize("bias", [True, False])
def test_a_training_step_in_int8_is_close_to_float32_despite_large_channels(bias):
    torch.manual_seed(0)
    frozen, x, gradient = torch.nn.Linear(96, 80, bias), torch.randn(30, 96), torch.randn(30, 80)
    x[:, 5] *= 100
    gradient[:, 7] *= 100
    x[3] = gradient[4] = 0
    found = []
    for integer in (False, True):
        layer, given = LowRankLinear(frozen, 4, Hardware(torch.device("cpu"), torch.float32, integer)), x.clone()
        (output := layer(given.requires_grad_())).backward(gradient)
        found.append((output, given.grad))
        with torch.no_grad():
            torch.testing.assert_close(layer(x), frozen(x))
    for exact, close in zip(*found, strict=True):
        assert 0 < (exact - close).norm() / exact.norm() < 0.002
