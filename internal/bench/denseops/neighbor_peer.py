"""Times the searches of `edgewise bench dense` with torch.cdist, eager and compiled.

The clouds are padded to one size. The result is a list of neighbours for each point,
which is not yet a list of edges.
"""

import harness
import peer
import torch
from torch import Tensor


def algorithms(request: harness.Request) -> list[harness.Algorithm]:
    """Return the search of a problem."""
    problem = request["problem"]
    sizes, k, radius = problem["sizes"], problem["k"], problem["radius"]
    graphs, longest = len(sizes), max(sizes)
    ragged = min(sizes) < longest

    def constants() -> tuple[Tensor, Tensor]:
        """Return which places of the padded clouds hold points, and those points."""
        places = torch.arange(longest, device=peer.DEVICE)
        real = places < torch.tensor(sizes, device=peer.DEVICE)[:, None]
        return real, real.flatten().cumsum(0).view_as(real) - 1

    def padded(x: Tensor, points: Tensor) -> Tensor:
        return x[points] if ragged else x.view(graphs, longest, -1)

    def search(x: Tensor, layout: tuple[Tensor, Tensor]) -> Tensor:
        """Return the places of each point's neighbours, with -1 for none."""
        real, points = layout
        clouds = padded(x, points)
        distances = torch.cdist(clouds, clouds)
        if ragged:
            distances = distances.masked_fill(~real[:, None], torch.inf)
        places = torch.arange(longest, device=x.device)
        if k < longest:
            distances, places = distances.topk(k, largest=False, sorted=False)
        return torch.where(distances < radius, places, -1) if radius else places

    def sums(x: Tensor, layout: tuple[Tensor, Tensor]) -> Tensor:
        """Return what neighbors.go checks."""
        real, points = layout
        clouds, places = padded(x, points), search(x, layout)
        neighbors = clouds[torch.arange(graphs, device=x.device)[:, None, None], places]
        squares = (neighbors - clouds[:, :, None]).square().sum(-1)
        return ((squares - radius**2) * (places >= 0)).sum(-1)[real]

    both = harness.eager_and_compiled(search, constants)
    for algorithm in both:
        algorithm.reference = sums
    return both


if __name__ == "__main__":
    peer.start()
    harness.serve(algorithms)
