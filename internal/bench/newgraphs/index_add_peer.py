"""Times a product with a list of edges, and one with its transpose, by index_add_.

The time is wall time until the device is done, since the host's share is much of it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import harness
import peer
import torch
from torch import Tensor


def there_and_back(x: Tensor, edges: tuple[Tensor, Tensor]) -> Tensor:
    """Send x along the edges, and the sums back."""
    targets, sources = edges
    y = torch.zeros_like(x).index_add_(0, targets, x.index_select(0, sources))
    return torch.zeros_like(x).index_add_(0, sources, y.index_select(0, targets))


def finish(work: Callable[[], object]) -> None:
    """Do some work, and wait for the device."""
    work()
    if peer.DEVICE == "cuda":
        torch.cuda.synchronize()


@dataclass
class Walled(harness.Algorithm):
    """An algorithm that is timed by the wall clock, as calls or as a CUDA graph."""

    replayed: bool = False

    def measure(self, operands: list[Tensor], backward: bool) -> harness.Measurement:
        """Time the forward pass."""
        work = partial(self.function, operands[0], self.constants())
        out = work()
        if not self.replayed:
            return peer.wall_ms(partial(finish, work)), 0, [out]
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            out = work()
        return peer.wall_ms(partial(finish, graph.replay)), 0, [out]


def algorithms(request: harness.Request) -> list[harness.Algorithm]:
    """Read the edges, and return an algorithm for each type of index."""
    problem = request["problem"]
    targets = peer.read(torch.int32, problem["edges"])
    sources = peer.read(torch.int32, problem["edges"])

    def edges(dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        return targets.to(peer.DEVICE, dtype), sources.to(peer.DEVICE, dtype)

    return [
        Walled(name, there_and_back, partial(edges, dtype), None, problem["replayed"])
        for name, dtype in {"int32": torch.int32, "int64": torch.int64}.items()
    ]


if __name__ == "__main__":
    peer.start(f"PyTorch {torch.__version__}")
    harness.serve(algorithms)
