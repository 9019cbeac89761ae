"""Counting a script's work, which is the same on every machine and under any load.

QuickJS counts a step for each branch, call and move of a regular expression, and calls a handler
after a fixed number of them. The binding's own handler only looks at the clock, so ours is set
through the engine's C interface. The binding is pinned, and a test checks the count.
"""

import ctypes

import _quickjs

_STEPS_PER_POLL = 10_000
_Handler = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
_set_handler = ctypes.CDLL(_quickjs.__file__).JS_SetInterruptHandler
_set_handler.argtypes = ctypes.c_void_p, _Handler, ctypes.c_void_p
_set_handler.restype = None


class StepBudget:
    """Interrupts whatever runs in the context once its steps are spent, until `lift`."""

    def __init__(self, context: _quickjs.Context, steps: int) -> None:
        self.left = steps
        # The runtime is the first field of the binding's object.
        self._runtime = ctypes.c_void_p.from_address(id(context) + object.__basicsize__)
        self._handler = _Handler(lambda runtime, opaque: not self.spend(_STEPS_PER_POLL))
        _set_handler(self._runtime, self._handler, None)

    def spend(self, steps: int) -> bool:
        """Returns whether the script may go on."""
        self.left -= steps
        return self.left >= 0

    def lift(self) -> None:
        _set_handler(self._runtime, _Handler(), None)
