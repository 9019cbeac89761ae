"""Works out every result again from the evidence. It trusts no summary and writes nothing."""

from bidbench.audit.findings import Audit
from bidbench.audit.run import audit_folder, audit_run

__all__ = ["Audit", "audit_folder", "audit_run"]
