"""Sandboxes: one allowlist policy, rendered for bubblewrap, Landlock and Seatbelt."""

from bidbench.isolation.backend import Backend, SandboxError
from bidbench.isolation.box import Box, Child
from bidbench.isolation.choose import choose_backend
from bidbench.isolation.policy import Policy
from bidbench.isolation.sandboxes import Sandboxes, open_sandboxes

__all__ = [
    "Backend",
    "Box",
    "Child",
    "Policy",
    "SandboxError",
    "Sandboxes",
    "choose_backend",
    "open_sandboxes",
]
