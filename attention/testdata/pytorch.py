"""Computes attention and its gradients on the GPU with PyTorch and PyG.

It reads a list of problems as JSON, and writes a list of results. Tensors have the
names that the Go test gives them, and their heads come first.
"""

import json
import sys
from typing import Any

UNAVAILABLE = 77

try:
    import torch
    from torch_geometric.nn import GATConv, GATv2Conv, TransformerConv
except ImportError as error:
    print(error, file=sys.stderr)
    sys.exit(UNAVAILABLE)

Tensors = dict[str, torch.Tensor]


def by_messages(score: str, t: Tensors, edges: torch.Tensor) -> torch.Tensor:
    """Run a layer of PyG from after its linear maps."""
    q, k, v = (t[name].transpose(0, 1) for name in "qkv")
    size, (heads, width) = (len(k), len(q)), v.shape[1:]
    if score == "dot":
        layer = TransformerConv(1, width, heads)
        out = layer.propagate(edges, query=q, key=k, value=v, edge_attr=None, size=size)
        return out.transpose(0, 1)
    if score == "gat":
        layer = GATConv(1, width, heads)
        operands = {"alpha": (k[..., 0], q[..., 0])}
    else:
        layer = GATv2Conv(1, width, heads)
        del layer.att
        layer.att, operands = t["weights"], {"x": (k, q)}
    alpha = layer.edge_updater(edges, edge_attr=None, size=size, **operands)
    return layer.propagate(edges, x=(v, None), alpha=alpha, size=size).transpose(0, 1)


def by_dense_mask(t: Tensors, edges: torch.Tensor) -> torch.Tensor:
    """Run scaled_dot_product_attention, with the bias in a mask of -inf."""
    q, k, v = (t[name][None] for name in "qkv")
    mask = q.new_full((*q.shape[:3], k.shape[2]), -torch.inf)
    mask[0, :, edges[1], edges[0]] = t["bias"]
    attend = torch.nn.functional.scaled_dot_product_attention
    return attend(q, k, v, attn_mask=mask, enable_gqa=True)[0]


def solve(problem: dict[str, Any]) -> dict[str, list[float]]:
    """Return out and the gradient of each operand."""
    dtype = {"f32": torch.float32, "bf16": torch.bfloat16}[problem["dtype"]]
    t = {
        name: torch.tensor(x["values"]).to("cuda", dtype).reshape(x["shape"])
        for name, x in problem["tensors"].items()
    }
    d_out = t.pop("dOut")
    for operand in t.values():
        operand.requires_grad_()
    edges = torch.tensor([problem["cols"], problem["rows"]], device="cuda")
    if "bias" in t:
        out = by_dense_mask(t, edges)
    else:
        out = by_messages(problem["score"], t, edges)
    out.backward(d_out)
    results = {"out": out} | {"d" + name.title(): x.grad for name, x in t.items()}
    return {name: x.flatten().tolist() for name, x in results.items()}


if __name__ == "__main__":
    if not torch.cuda.is_available():
        print("PyTorch finds no GPU", file=sys.stderr)
        sys.exit(UNAVAILABLE)
    json.dump([solve(problem) for problem in json.load(sys.stdin)], sys.stdout)
