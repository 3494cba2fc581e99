"""Times PyTorch on a layer of experts in bfloat16, as a peer of `edgewise bench blas`.

A request is {"product", "sizes", "in", "out", "pool", "step"} with three pools of
numbers, which x, w and dy repeat. Its answer is {"ms", "algorithm"} with every step-th
row of the product, which is "y", "dx" or "dw".
"""

import math
from functools import partial
from typing import Any

import peer
import torch
from grouped_peer import multiply, serve
from torch import Tensor


def repeated(pool: Tensor, *shape: int) -> Tensor:
    """Fill a shape with the pool, over and over."""
    n = math.prod(shape)
    return pool.repeat(n // len(pool) + 1)[:n].view(shape)


def answer(request: dict[str, Any]) -> None:
    """Time one product, with the weights in either order, and send the faster."""
    pools = peer.read(torch.bfloat16, 3, request["pool"]).cuda()
    sizes, k, n = request["sizes"], request["in"], request["out"]
    ends = torch.tensor(sizes, device="cuda").cumsum(0, dtype=torch.int32)
    x, dy = repeated(pools[0], sum(sizes), k), repeated(pools[2], sum(sizes), n)
    if request["product"] == "dw":
        ways = {"": (x.T, dy)}
    else:
        w = repeated(pools[1], len(sizes), k, n)
        a, b = (x, w) if request["product"] == "y" else (dy, w.mT)
        ways = {
            ", w by rows": (a, b.contiguous()),
            ", w by columns": (a, b.mT.contiguous().mT),
        }
    ms, way = min(
        (peer.median_ms(partial(multiply, *operands, ends)), name)
        for name, operands in ways.items()
    )
    rows = multiply(*ways[way], ends).flatten(0, -2)
    peer.send({"ms": ms, "algorithm": "grouped_mm" + way}, rows[:: request["step"]])


if __name__ == "__main__":
    serve(answer)
