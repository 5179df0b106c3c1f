"""The torch half of each architecture."""

from typing import Any

from opinex.training.networks.base import Network
from opinex.training.networks.com_mrc import ComMrcNetwork
from opinex.training.networks.sbn import SbnNetwork
from opinex.training.networks.span_pair import SpanPairNetwork

NETWORKS: dict[str, type[Network[Any]]] = {"span-pair": SpanPairNetwork, "com-mrc": ComMrcNetwork, "sbn": SbnNetwork}
