import pytest
import torch
from torch import nn

from opinex import OpinexError
from opinex.training.loop import hardware
from opinex.training.networks.int8 import int8_products

CPU = torch.device("cpu")


@pytest.mark.skipif(not hardware.has_compiler(), reason="int8 training needs Linux and g++")
def test_int8_products_are_close_to_exact_ones_despite_an_outsized_feature():
    torch.manual_seed(0)
    layer, inputs, pull = nn.Linear(96, 40), torch.randn(3, 17, 96), torch.randn(3, 17, 40)
    inputs[..., 5] *= 60
    layer.weight.data[:, 5] /= 60
    inputs.requires_grad_()

    def output_and_gradients():
        output = layer(inputs)
        return output, *torch.autograd.grad(output, (inputs, layer.weight, layer.bias), pull)

    exact = output_and_gradients()
    with int8_products(layer):
        rounded = output_and_gradients()
    errors = [((ours - right).norm() / right.norm()).item() for ours, right in zip(rounded, exact, strict=True)]
    assert 0 < max(errors) < 0.04
    assert torch.equal(layer(inputs), exact[0])


def test_without_a_compiler_int8_is_refused_and_never_chosen(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert hardware.precision_for("fastest", CPU) in ("fp32", "bf16")
    with pytest.raises(OpinexError, match="precision=fastest"):
        hardware.precision_for("int8", CPU)
