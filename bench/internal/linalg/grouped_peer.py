"""Times PyTorch's grouped product in bfloat16, as a peer of `edgewise bench blas`.

It prints its version as a line of JSON, and then answers requests until its input
ends. A request is a line {"width", "ends"} followed by the bytes of x and of w. An
answer is a line {"ms", "algorithm"} followed by the bytes of the product.
"""

import json
import math
import statistics
import sys

import torch

CALLS = 8
SAMPLES = 9


def read(*shape: int) -> torch.Tensor:
    """Read a row-major tensor from standard input to the GPU."""
    data = bytearray(sys.stdin.buffer.read(2 * math.prod(shape)))
    return torch.frombuffer(data, dtype=torch.bfloat16).reshape(shape).cuda()


def send(value: object, data: bytes = b"") -> None:
    """Write a line of JSON, and the data that goes with it."""
    sys.stdout.buffer.write(json.dumps(value).encode() + b"\n")
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def multiply(x: torch.Tensor, w: torch.Tensor, ends: torch.Tensor) -> torch.Tensor:
    """Multiply each group of the rows of x by its matrix of w."""
    return torch._grouped_mm(x, w, offs=ends)


def median_ms(x: torch.Tensor, w: torch.Tensor, ends: torch.Tensor) -> float:
    """Time warm calls in a replayed graph, which leaves out the host's share."""
    multiply(x, w, ends)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(CALLS):
            multiply(x, w, ends)
    marks = [torch.cuda.Event(enable_timing=True) for _ in range(SAMPLES + 1)]
    for mark in marks:
        graph.replay()
        mark.record()
    torch.cuda.synchronize()
    times: list[float] = [marks[i].elapsed_time(marks[i + 1]) for i in range(SAMPLES)]
    return statistics.median(times) / CALLS


def answer(width: int, row_ends: list[int]) -> None:
    """Time one product with its weights in either order, and send the faster."""
    x, w = read(row_ends[-1], width), read(len(row_ends), width, width)
    ends = torch.tensor(row_ends, dtype=torch.int32, device="cuda")
    orders = {"rows": w, "columns": w.mT.contiguous().mT}
    ms, order = min((median_ms(x, v, ends), name) for name, v in orders.items())
    y = multiply(x, orders[order], ends).contiguous().view(torch.int16)
    send(
        {"ms": ms, "algorithm": f"grouped_mm, w by {order}"}, y.cpu().numpy().tobytes()
    )


def main() -> None:
    """Fail before the first line unless the product runs here, then serve."""
    ones = torch.ones(1, 16, 16, dtype=torch.bfloat16, device="cuda")
    multiply(ones[0], ones, torch.tensor([16], dtype=torch.int32, device="cuda"))
    send(torch.__version__)
    while line := sys.stdin.buffer.readline():
        request = json.loads(line)
        answer(request["width"], request["ends"])


if __name__ == "__main__":
    main()
