"""Times the message passing of PyG's TransformerConv and GATConv, compiled.

The layers' own code runs, from after their linear maps.
"""

import harness
import peer
import torch_geometric
from torch import Tensor
from torch_geometric.nn import GATConv, TransformerConv

# Inductor's default kernels fail to launch on the largest graphs. This is the most
# that the last axis of a grid can cover.
TILED_ENTRIES = 65_535 * 1024


def algorithms(request: harness.Request) -> list[harness.Algorithm]:
    """Read the graph, and return the layer that has the problem's scores."""
    problem = request["problem"]
    rows, (cols, heads, width) = problem["q"][0], problem["v"]
    edge_index = harness.read_graph(rows)
    layer = (GATConv if problem["gat"] else TransformerConv)(1, width, heads)

    def dot(q: Tensor, k: Tensor, v: Tensor, edges: Tensor) -> Tensor:
        out = layer.propagate(
            edges, query=q, key=k, value=v, edge_attr=None, size=(cols, rows)
        )
        layer._alpha = None  # As its forward does, or they would be a result too.
        return out

    def gat(q: Tensor, k: Tensor, v: Tensor, edges: Tensor) -> Tensor:
        alpha = layer.edge_updater(
            edges, alpha=(k[..., 0], q[..., 0]), edge_attr=None, size=(cols, rows)
        )
        return layer.propagate(edges, x=(v, None), alpha=alpha, size=(cols, rows))

    name, attend = type(layer).__name__, gat if problem["gat"] else dot
    if peer.DEVICE == "cpu":
        return harness.eager_and_compiled(attend, edge_index)
    variants = {f"{name}, untiled": peer.Compiled(attend, {"triton.max_tiles": 1})}
    if edge_index().shape[1] < TILED_ENTRIES:
        variants[name] = peer.Compiled(attend)

    def widened(q: Tensor, k: Tensor, v: Tensor, edges: Tensor) -> Tensor:
        """Return what is checked in bfloat16, where PyG rounds its partial sums."""
        return attend(q.float(), k.float(), v.float(), edges).to(v.dtype)

    reference = widened if request["dtype"] == "bf16" else None
    return [
        harness.Algorithm(name, variant, edge_index, reference)
        for name, variant in variants.items()
    ]


if __name__ == "__main__":
    peer.start(f"PyG {torch_geometric.__version__}")
    harness.serve(algorithms)
