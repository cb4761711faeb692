"""Exit statuses. The last two are what a shell gives for SIGINT and SIGPIPE."""

TARGET_MISSED = 1
BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141


def exit_unless(targets_met: bool) -> None:
    if not targets_met:
        raise SystemExit(TARGET_MISSED)
