"""QuickJS with hard limits: each call runs in its own process."""

from bidbench.isolation.js.engine import (
    LIMITS,
    BlockingEngine,
    Engine,
    EngineError,
    Evaluation,
    ScriptLimits,
    open_engine,
)

__all__ = [
    "LIMITS",
    "BlockingEngine",
    "Engine",
    "EngineError",
    "Evaluation",
    "ScriptLimits",
    "open_engine",
]
