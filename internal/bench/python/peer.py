"""What the Python peers of `edgewise bench` share: messages, timing and compiling.

A message is a line of JSON followed by the bytes of any number of arrays.
"""

import json
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import torch

# Messages get standard output to themselves, whatever a library prints.
MESSAGES = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)

DEVICE = "cuda"  # until start has read it


def send(value: object, *arrays: torch.Tensor) -> None:
    """Write a message, with each array in row-major order."""
    MESSAGES.write(json.dumps(value).encode() + b"\n")
    for array in arrays:
        MESSAGES.write(array.contiguous().view(torch.uint8).cpu().numpy().data)
    MESSAGES.flush()


def receive() -> Any:
    """Read the line of a message. If the input has ended, so does the process."""
    line = sys.stdin.buffer.readline()
    if not line:
        os._exit(0)  # An orderly exit from PyTorch takes seconds.
    return json.loads(line)


def read(dtype: torch.dtype, *shape: int) -> torch.Tensor:
    """Read an array of a message to the host."""
    data = bytearray(sys.stdin.buffer.read(dtype.itemsize * math.prod(shape)))
    return torch.frombuffer(data, dtype=dtype).reshape(shape)


def start(*versions: str) -> None:
    """Answer {"device", "threads"} with the peer's name, or fail without the device."""
    global DEVICE
    request = receive()
    DEVICE = request["device"]
    if DEVICE == "cuda":
        # Autograd goes back to the streams that it has seen, and the default stream
        # cannot be captured.
        torch.cuda.set_stream(torch.cuda.Stream())
    else:
        torch.set_num_threads(request["threads"])
    send(", ".join([f"PyTorch {torch.__version__}", *versions]))


def wall_ms(work: Callable[[], object]) -> float:
    """Return the median wall time of warm calls, over half a second and three calls."""
    window_s, fewest = 0.5, 3
    times: list[float] = []
    while len(times) < fewest or sum(times) < window_s:
        begin = time.perf_counter()
        work()
        times.append(time.perf_counter() - begin)
    return 1000 * statistics.median(times)


def replay_ms(work: Callable[[], object], calls: int, samples: int) -> float:
    """Return the median time of a call, over replays of a graph of several."""
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
        for _ in range(calls):
            work()
    marks = [torch.cuda.Event(enable_timing=True) for _ in range(samples + 1)]
    for mark in marks:
        graph.replay()
        mark.record()
    torch.cuda.synchronize()
    times: list[float] = [marks[i].elapsed_time(marks[i + 1]) for i in range(samples)]
    return statistics.median(times) / calls


def median_ms(work: Callable[[], object]) -> float:
    """Time warm calls in a replayed graph, which leaves out the host's share.

    The burst is about as short as ours: a longer one would meet the card's power limit.
    """
    sample_ms, most_calls = 1, 8
    work()
    ms = replay_ms(work, calls=1, samples=3)
    if ms > 2 * sample_ms:
        return ms
    return replay_ms(work, calls=min(1 + int(sample_ms / ms), most_calls), samples=5)


def make_room_for_tuning() -> None:
    """Raise the recorded peak of memory.

    While Inductor tunes a kernel, it keeps a copy of what the kernel overwrites. If
    that would pass the peak it keeps the copy on the host, which takes far longer.
    """
    free, _ = torch.cuda.mem_get_info()
    room = min(3 * torch.cuda.memory_allocated(), free // 2)
    torch.empty(room, dtype=torch.uint8, device="cuda")
    torch.cuda.empty_cache()


class Compiled:
    """A function under torch.compile, which can be compiled without being run.

    That lets many processes compile at once. Inductor tunes a kernel when it first
    runs, and must then have the GPU to itself.
    """

    class _Ready(Exception):
        """Ends a call between compiling and running."""

    def __init__(
        self,
        function: Callable[..., torch.Tensor],
        options: dict[str, object] | None = None,
    ) -> None:
        self._options = options  # Inductor's
        self._runs = True
        self._function = torch.compile(
            function, backend=self._inductor, fullgraph=True, dynamic=False
        )

    def __call__(self, *args: object) -> torch.Tensor:
        return self._function(*args)

    def prepare(self, *args: object) -> None:
        """Compile a call, and its backward pass if it has one."""
        self._runs = False
        try:
            with torch._functorch.config.patch(force_non_lazy_backward_lowering=True):
                self._function(*args)
        except self._Ready:
            pass
        finally:
            self._runs = True

    def _inductor(self, graph: object, inputs: object) -> Callable[..., object]:
        torch._inductor.config.compile_threads = 1  # The processes fill the cores.
        inductor = torch._dynamo.lookup_backend("inductor")
        kernels = inductor(graph, inputs, config_patches=self._options)

        def run(*args: object) -> object:
            if not self._runs:
                raise self._Ready
            return kernels(*args)

        return run
