"""Who runs the workloads.

Each module here has a function for each op that it can run, which does the untimed setup and
returns the call to time, or None for a form that it lacks. A module with an array type of its own
also has `from_numpy` and `to_numpy`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

# Keeps freed memory in the process. Otherwise page faults on large results swamp the peers' times.
KEEP_FREED_MEMORY = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": "8000000000",
    "MALLOC_ARENA_MAX": "1",
}
AVX2_CAP = {
    "PULLBACK_ISA": "avx2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}


@dataclass(frozen=True)
class Contender:
    name: str
    ops: str  # The module that runs the ops.
    arrays: str  # The module whose array type they are given.
    environment: Mapping[str, str] = field(default_factory=KEEP_FREED_MEMORY.copy, hash=False)

    def with_environment(self, variables: Mapping[str, str]) -> "Contender":
        return replace(self, environment={**self.environment, **variables})


PULLBACK = Contender("Pullback", ops="with_pullback", arrays="with_numpy")
PYTORCH = Contender("PyTorch", ops="with_pytorch", arrays="with_pytorch")
JAX = Contender("JAX", ops="with_jax", arrays="with_jax")
NUMPY = Contender("NumPy", ops="with_numpy", arrays="with_numpy")
CONVERTED = Contender("Pullback", ops="with_converted", arrays="with_pytorch")
