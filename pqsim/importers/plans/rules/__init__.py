"""From Oracle's operations to pqsim's steps.

Every PX SEND first becomes a `redistribute`, and every PX COORDINATOR a `serial`, so the server sets come out as in
Oracle's plan whatever lies between them. A step that implies its own sends then takes them back, for a shorter plan.
"""

# Importing a module of rules registers them.
from pqsim.importers.plans.rules import access_paths, dml_and_ddl, join_methods, row_operations  # noqa: F401
from pqsim.importers.plans.rules.translation import PROJECTED_ROW_BYTES, Translation

__all__ = ["PROJECTED_ROW_BYTES", "Translation"]
