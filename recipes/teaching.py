"""What the recipes' teachers share."""

from torch import nn


def keep_weights_in_bf16(encoder: nn.Module) -> None:
    """Autocast would convert them anew for every batch. The encoder cannot be trained after this."""
    for layer in encoder.modules():
        if isinstance(layer, nn.Linear):
            layer.bfloat16()
