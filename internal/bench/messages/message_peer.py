"""Times the message passing of PyG's GINEConv, ResGatedGraphConv and PNAConv, compiled.

Each starts after its layer's linear maps. The last two apply some of those within their
messages, for each edge, so here they are written again without them.
"""

import harness
import peer
import torch
import torch_geometric
from torch import Tensor
from torch_geometric.nn import GINEConv, MessagePassing
from torch_geometric.utils import scatter


class GINE(GINEConv):  # type: ignore[misc, unused-ignore]
    """Sums relu(x[j] + e)."""

    def __init__(self) -> None:
        super().__init__(torch.nn.Identity())

    def run(self, graph: Tensor, size: tuple[int, int], x: Tensor, e: Tensor) -> Tensor:
        """Pass the messages."""
        return self.propagate(graph, x=(x, None), edge_attr=e, size=size)


class GatedGCN(MessagePassing):  # type: ignore[misc, unused-ignore]
    """Sums sigmoid(k[i] + q[j]) * v[j], with a term of the edge in each factor or none."""

    def run(self, graph: Tensor, size: tuple[int, int], *inputs: Tensor) -> Tensor:
        """Pass the messages."""
        k, q, v, *edges = inputs
        return self.propagate(
            graph, k=(None, k), q=(q, None), v=(v, None), edges=edges, size=size
        )

    def message(
        self, k_i: Tensor, q_j: Tensor, v_j: Tensor, edges: list[Tensor]
    ) -> Tensor:
        """Return the message of each edge."""
        if edges:
            return torch.sigmoid(k_i + q_j + edges[0]) * (v_j + edges[1])
        return torch.sigmoid(k_i + q_j) * v_j


class PNA(MessagePassing):  # type: ignore[misc, unused-ignore]
    """Takes the four aggregates of t[i] + s[j], with a term of the edge or none."""

    def __init__(self) -> None:
        super().__init__(aggr=["mean", "min", "max", "std"])

    def run(self, graph: Tensor, size: tuple[int, int], *inputs: Tensor) -> Tensor:
        """Pass the messages."""
        t, s, *edges = inputs
        return self.propagate(graph, t=(None, t), s=(s, None), edges=edges, size=size)

    def message(self, t_i: Tensor, s_j: Tensor, edges: list[Tensor]) -> Tensor:
        """Return the message of each edge."""
        return t_i + s_j + edges[0] if edges else t_i + s_j

    def reference(self, t: Tensor, s: Tensor, *rest: Tensor) -> Tensor:
        """Return the same, for gradients that can be compared element by element.

        PyG shares a gradient among equal messages, where Edgewise gives it to the first.
        And its variance is a difference, whose rounding can cross the limit of 1e-5.
        """
        *edges, (source, target) = rest
        h = s[source] + edges[0] if edges else s[source]
        own = t * (torch.bincount(target, minlength=len(t)) > 0)[:, None]
        numbers = torch.arange(len(h), device=h.device)[:, None]

        def reduce(values: Tensor, reduction: str) -> Tensor:
            return scatter(values, target, 0, len(t), reduction)

        def first(reduction: str) -> Tensor:
            wins = h == reduce(h.detach(), reduction)[target]
            winners = reduce(torch.where(wins, numbers, len(h)), "min")
            return reduce(h * (winners[target] == numbers), "sum")

        mean = reduce(h, "mean")
        variance = reduce((h - mean[target]) ** 2, "mean")
        deviation = variance.clamp(min=1e-6).sqrt() * (variance > 1e-5)
        return torch.cat(
            [own + mean, own + first("min"), own + first("max"), deviation], 1
        )


def algorithms(request: harness.Request) -> list[harness.Algorithm]:
    """Read the graph, and return the problem's layer with and without tiling."""
    size = request["problem"]["cols"], request["out"][0]
    edge_index = harness.read_graph(size[1])
    layer = globals()[request["problem"]["layer"]]()

    def run(*operands: Tensor) -> Tensor:
        return layer.run(operands[-1], size, *operands[:-1])

    reference = getattr(layer, "reference", None)
    variants = {
        "compiled": peer.Compiled(run),
        "compiled, untiled": peer.Compiled(run, {"triton.max_tiles": 1}),
    }
    return [
        harness.Algorithm(name, variant, edge_index, reference)
        for name, variant in variants.items()
    ]


if __name__ == "__main__":
    peer.start(f"PyG {torch_geometric.__version__}")
    harness.serve(algorithms)
