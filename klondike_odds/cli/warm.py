"""``klondike-odds warm``."""

import tempfile

import click

from klondike_odds.cli._options import COUNT, format_option
from klondike_odds.cli._output import print_csv, print_json
from klondike_odds.cli._streams import say


@click.command(short_help="Compile everything now, so that no later command waits.")
@click.option("--workers", type=COUNT, help="How many processes compile.  [default: one a core]")
@format_option
def command(workers: int | None, output_format: str) -> None:
    """Compile everything now, so that no later command waits for the compiler.

    The code is kept in the user's cache folder, or in $KLONDIKE_ODDS_CACHE. It is made for this
    processor. For an image that must run on others too, set NUMBA_CPU_NAME=generic, both now and
    when it runs.
    """
    import joblib

    from klondike_odds.cli._rehearsals import rehearsals
    from klondike_odds.engine import kernel_cache
    from klondike_odds.engine.ahead import compile_ahead

    folder, cores = kernel_cache.cache_folder(), joblib.cpu_count()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise click.ClickException(_not_kept(folder, error)) from None
    compile_ahead(rehearsals(), min(workers or cores, cores))
    if kernel_cache.unsaved:
        raise click.ClickException(_not_kept(folder, kernel_cache.unsaved[0]))
    if output_format == "json":
        print_json({"cache": str(folder)})
    elif output_format == "csv":
        print_csv([{"cache": str(folder)}])
    else:
        say(f"Everything is compiled, and kept in {folder}.")


def _not_kept(folder: object, error: OSError) -> str:
    return (
        f"compiled code cannot be kept in {folder} ({error.strerror}): "
        "make room there, or set KLONDIKE_ODDS_CACHE to another folder"
    )
