"""Times PyTorch's grouped product in bfloat16, as a peer of `edgewise bench blas`.

A request is {"width", "ends"} with x and w. Its answer is {"ms", "algorithm"} with
the product.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import peer
import torch


def multiply(x: torch.Tensor, w: torch.Tensor, ends: torch.Tensor) -> torch.Tensor:
    """Multiply each group of the rows of x by its matrix of w."""
    return torch._grouped_mm(x, w, offs=ends)


def answer(request: dict[str, Any]) -> None:
    """Time one product with its weights in either order, and send the faster."""
    width, row_ends = request["width"], request["ends"]
    x = peer.read(torch.bfloat16, row_ends[-1], width).cuda()
    w = peer.read(torch.bfloat16, len(row_ends), width, width).cuda()
    ends = torch.tensor(row_ends, dtype=torch.int32, device="cuda")
    orders = {"rows": w, "columns": w.mT.contiguous().mT}
    ms, order = min(
        (peer.median_ms(partial(multiply, x, v, ends)), name)
        for name, v in orders.items()
    )
    y = multiply(x, orders[order], ends)
    peer.send({"ms": ms, "algorithm": f"grouped_mm, w by {order}"}, y)


def serve(respond: Callable[[dict[str, Any]], None]) -> None:
    """Fail before the first message unless the product runs here, then serve."""
    ones = torch.ones(1, 16, 16, dtype=torch.bfloat16, device="cuda")
    multiply(ones[0], ones, torch.tensor([16], dtype=torch.int32, device="cuda"))
    peer.start()
    while True:
        respond(peer.receive())


if __name__ == "__main__":
    serve(answer)
