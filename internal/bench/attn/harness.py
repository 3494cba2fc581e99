"""The peer's side of one problem of `edgewise bench attention`.

The first request is {"problem", "period", "tile"} with the four series that the
operands repeat, and for a graph, its row pointers and columns. The answer is true,
once all is compiled. Each later request says whether to run the backward pass too.
Its answer is a list of attempts, {"algorithm"} with {"failure"} or with {"ms",
"extra_bytes"}, and unless all have failed, the fastest again with its folded results.
"""

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import peer
import torch

Request = dict[str, Any]
Attempt = dict[str, Any]


@dataclass
class Algorithm:
    """One way to compute attend(q, k, v, mask())."""

    name: str
    attend: Callable[..., torch.Tensor]
    mask: Callable[[], object]

    def prepare(self, *arguments: object) -> None:
        """Compile a call, if that is needed and has not been done."""
        if isinstance(self.attend, peer.Compiled):
            self.attend.prepare(*arguments)


def describe(error: Exception) -> str:
    """Return the first line of an error."""
    return f"{type(error).__name__}: {error}".splitlines()[0]


class Workload:
    """A problem. Between requests it keeps its operands off the GPU."""

    def __init__(self, request: Request) -> None:
        problem = request["problem"]
        self.period: int = request["period"]
        self.dtype = {"f32": torch.float32, "bf16": torch.bfloat16}[problem["dtype"]]
        q, k, v = problem["q"], problem["k"], problem["v"]
        self.shapes: list[list[int]] = [q, k, v, q[:-1] + v[-1:]]
        self.series = peer.read(torch.float32, len(self.shapes), self.period)

    def operands(self, backward: bool) -> list[torch.Tensor]:
        """Return q, k, v and the gradient of the result, and set the mode to match."""
        torch.set_grad_enabled(backward)
        tensors = []
        for series, shape in zip(self.series, self.shapes, strict=True):
            size = math.prod(shape)
            flat = series.to("cuda", self.dtype).repeat(-(-size // self.period))
            tensors.append(flat[:size].reshape(shape).clone())
        return [t.requires_grad_(backward) for t in tensors[:3]] + tensors[3:]

    def fold(self, result: torch.Tensor) -> torch.Tensor:
        """Sum the elements that are a period apart."""
        flat = result.detach().flatten()
        sums = torch.zeros(min(len(flat), self.period), device=flat.device)
        for part in flat.split(self.period):
            sums[: len(part)] += part
        return sums.cpu()

    def time(
        self, algorithm: Algorithm, backward: bool
    ) -> tuple[Attempt, list[torch.Tensor]]:
        """Return an algorithm's figures and its folded results."""
        *inputs, d_out = self.operands(backward)
        arguments = [*inputs, algorithm.mask()]
        algorithm.prepare(*arguments)

        def work() -> list[torch.Tensor]:
            out = algorithm.attend(*arguments)
            return [out, *(torch.autograd.grad(out, inputs, d_out) if backward else ())]

        peer.make_room_for_tuning()
        ms = peer.median_ms(work)
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
        results = work()
        extra = torch.cuda.max_memory_allocated() - torch.cuda.memory_allocated()
        return {"ms": ms, "extra_bytes": extra}, [self.fold(r) for r in results]


def serve(algorithms_for: Callable[[Request], list[Algorithm]]) -> None:
    """Compile the algorithms for the problem that comes, and time them on request."""
    request = peer.receive()
    workload = Workload(request)
    algorithms = algorithms_for(request)
    for algorithm in algorithms:
        for backward in sorted({False, request["problem"]["backward"]}):
            # Other peers may have filled the GPU. What fails is tried again alone.
            with contextlib.suppress(RuntimeError):
                algorithm.prepare(*workload.operands(backward)[:3], algorithm.mask())
            torch.cuda.empty_cache()
    peer.send(True)

    while True:
        backward = peer.receive()
        attempts, successes = [], []
        for algorithm in algorithms:
            attempt: Attempt = {"algorithm": algorithm.name}
            attempts.append(attempt)
            try:
                figures, results = workload.time(algorithm, backward)
                attempt |= figures
                successes.append((attempt, results))
            except RuntimeError as error:
                attempt["failure"] = describe(error)
            torch.cuda.empty_cache()
        peer.send(attempts)
        if successes:
            attempt, results = min(successes, key=lambda s: s[0]["ms"])
            peer.send(attempt, *results)
