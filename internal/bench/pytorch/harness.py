"""The peer's side of package pytorch.

After peer.start comes {"period", "shift"} with the series that the operands repeat.
A request that has "problem" is Go's Problem with an "id" and its arrays. Its answer is
true, once all is compiled. Any other is {"id", "backward"}. Its answer is a list of
attempts, {"algorithm"} with {"failure"} or with {"ms", "extra_bytes"}, and unless all
have failed, the fastest again with its folded results.
"""

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import peer
import torch

Request = dict[str, Any]
Attempt = dict[str, Any]
Measurement = tuple[float, int, list[torch.Tensor]]  # ms, extra bytes and the results


@dataclass
class Algorithm:
    """One way to compute function(*inputs, constants())."""

    name: str
    function: Callable[..., torch.Tensor]
    constants: Callable[[], object]  # what has no gradient, such as a mask or a graph
    # What to check, where function cannot agree with ours, as with ties or dropout.
    reference: Callable[..., torch.Tensor] | None = None

    def prepare(self, *arguments: object) -> None:
        """Compile a call, if that is needed and has not been done."""
        if isinstance(self.function, peer.Compiled):
            self.function.prepare(*arguments)

    def measure(self, operands: list[torch.Tensor], backward: bool) -> Measurement:
        """Time a call, given its inputs and then the gradient of its result."""
        *inputs, d_out = operands
        arguments = [*inputs, self.constants()]
        self.prepare(*arguments)

        def run(function: Callable[..., torch.Tensor]) -> list[torch.Tensor]:
            out = function(*arguments)
            return [out, *(torch.autograd.grad(out, inputs, d_out) if backward else ())]

        work = partial(run, self.function)
        if peer.DEVICE == "cuda":
            peer.make_room_for_tuning()
            ms = peer.median_ms(work)
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats()
            results = work()
            extra = torch.cuda.max_memory_allocated() - torch.cuda.memory_allocated()
        else:
            results, ms, extra = work(), peer.wall_ms(work), 0
        return ms, extra, run(self.reference) if self.reference else results


def eager_and_compiled(
    function: Callable[..., torch.Tensor], constants: Callable[[], object]
) -> list[Algorithm]:
    """Return a function as it is, and under torch.compile."""
    return [
        Algorithm("eager", function, constants),
        Algorithm("compiled", peer.Compiled(function), constants),
    ]


def read_graph(rows: int) -> Callable[[], torch.Tensor]:
    """Read CSR arrays, and return a function that makes PyG's edge_index of them."""
    row_ptr = peer.read(torch.int32, rows + 1)
    col_idx = peer.read(torch.int32, int(row_ptr[-1]))

    def edge_index() -> torch.Tensor:
        targets = torch.repeat_interleave(row_ptr.to(peer.DEVICE).long().diff())
        return torch.stack([col_idx.to(peer.DEVICE).long(), targets])

    return edge_index


def describe(error: Exception) -> str:
    """Return the first line of an error."""
    return f"{type(error).__name__}: {error}".splitlines()[0]


class Workload:
    """A problem. Between requests it keeps its operands off the GPU."""

    def __init__(self, request: Request, series: torch.Tensor, shift: int) -> None:
        self.series, self.period, self.shift = series, len(series), shift
        self.dtype = {"f32": torch.float32, "bf16": torch.bfloat16}[request["dtype"]]
        self.shapes: list[list[int]] = [*request["inputs"], request["out"] or []]

    def operands(self, backward: bool) -> list[torch.Tensor]:
        """Return the inputs and the result's gradient, and set the mode to match."""
        torch.set_grad_enabled(backward)
        series, tensors = self.series.to(peer.DEVICE, self.dtype), []
        for i, shape in enumerate(self.shapes):
            size = math.prod(shape)
            flat = series.roll(-i * self.shift).repeat(-(-size // self.period))
            tensors.append(flat[:size].reshape(shape).clone())
        return [t.requires_grad_(backward) for t in tensors[:-1]] + tensors[-1:]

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
        ms, extra, results = algorithm.measure(self.operands(backward), backward)
        return {"ms": ms, "extra_bytes": extra}, [self.fold(r) for r in results]

    def compile(self, algorithms: list[Algorithm], backward: bool) -> None:
        """Compile what needs it, without timing anything."""
        for algorithm in algorithms:
            # Other peers may have filled the GPU. What fails is tried again alone.
            with contextlib.suppress(RuntimeError):
                algorithm.prepare(*self.operands(backward)[:-1], algorithm.constants())
            torch.cuda.empty_cache()

    def answer(self, algorithms: list[Algorithm], backward: bool) -> None:
        """Time each algorithm, and send the attempts and the fastest's results."""
        attempts, successes = [], []
        for algorithm in algorithms:
            attempt: Attempt = {"algorithm": algorithm.name}
            attempts.append(attempt)
            try:
                figures, results = self.time(algorithm, backward)
                attempt |= figures
                successes.append((attempt, results))
            except RuntimeError as error:
                attempt["failure"] = describe(error)
            torch.cuda.empty_cache()
        peer.send(attempts)
        if successes:
            attempt, results = min(successes, key=lambda s: s[0]["ms"])
            peer.send(attempt, *results)


def serve(algorithms_for: Callable[[Request], list[Algorithm]]) -> None:
    """Compile the algorithms for each problem that comes, and time them on request."""
    # One function is compiled anew for each problem.
    torch._dynamo.config.recompile_limit = 256
    first = peer.receive()
    series = peer.read(torch.float32, first["period"])
    problems: dict[int, tuple[Workload, list[Algorithm]]] = {}
    while True:
        request = peer.receive()
        if "problem" not in request:
            workload, algorithms = problems[request["id"]]
            workload.answer(algorithms, request["backward"])
            continue
        workload = Workload(request, series, first["shift"])
        algorithms = algorithms_for(request)
        problems[request["id"]] = workload, algorithms
        for backward in (False, True):
            if request["backward" if backward else "forward"]:
                workload.compile(algorithms, backward)
        peer.send(True)
