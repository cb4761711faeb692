"""Plans to programs. Each operation has one rule, which adds its work to the flow of rows so far."""

# Importing a module of rules registers them.
from pqsim.oracle.compile import joins, reads, rowsets, totals, unions, writes  # noqa: F401
from pqsim.oracle.compile.compiler import Compiler
from pqsim.oracle.compile.statement import compile_statement

__all__ = ["Compiler", "compile_statement"]
