"""The torch half of each architecture."""

from pkgutil import resolve_name
from typing import Any

from transformers import PreTrainedModel

from opinex.schemes.base import Scheme
from opinex.training.networks.base import Network


def network_for(encoder: PreTrainedModel, scheme: Scheme[Any]) -> Network[Any]:
    network: Network[Any] = resolve_name(scheme.network)(encoder, scheme)
    return network
