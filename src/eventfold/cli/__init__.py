"""The `eventfold` command. Each command imports what it needs when it runs, so that `--help` is instant."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable

import typer

from ..errors import EventfoldError
from . import bench, evaluate, harvest, outputs, run, train

app = typer.Typer(
    help="Turn a pile of documents into one table of events, every value cited.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS: list[Callable[..., None]] = [
    run.run, run.extract, run.demo, outputs.serve, outputs.export, outputs.remove, outputs.explain, train.train,
    evaluate.evaluate, train.fit_link, train.fit_discourse, harvest.harvest, harvest.agreement, bench.bench,
]  # fmt: skip
for command in _COMMANDS:
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("eventfold"))
        raise typer.Exit


@app.callback()
def _options(
    _: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Show the version."),
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # The matrices outside the model are small, and BLAS threads that wait for them take cores from it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app()
    except EventfoldError as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit(
            "error: out of memory. Close other programs, or give fewer documents at a time; a run keeps what it has "
            "read."
        )
    except SystemExit as stop:
        if stop.code == 130:
            print("Interrupted. Run the same command again to carry on.", file=sys.stderr)
        raise
