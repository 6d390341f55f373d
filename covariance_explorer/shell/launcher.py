"""The `covariance-explorer` command."""

import argparse
import os
import re
import tomllib
from pathlib import Path

from covariance_explorer.shell import internals
from covariance_explorer.shell.keeping import KEEP_VARIABLE
from covariance_explorer.shell.state import FILE_VARIABLE
from mvlib.data.limits import check_file_size
from mvlib.errors import DataError


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="covariance-explorer",
        usage="%(prog)s [FILE] [STREAMLIT OPTION ...]",
        description="Open Covariance Explorer, on FILE if given. It listens on this machine only, unless "
        "server.address is set. Options of `streamlit run`, such as --server.port 8600, are passed on.",
        allow_abbrev=False,
    )
    file, options = _split(parser.parse_known_args()[1])
    if len(file) > 1:
        parser.error("give one file at most")
    if file:
        try:
            with Path(file[0]).open("rb") as stream:
                check_file_size(stream.seek(0, os.SEEK_END))
        except (OSError, DataError) as error:
            parser.error(f"cannot open {file[0]}: {getattr(error, 'strerror', error)}")
        os.environ[FILE_VARIABLE] = str(Path(file[0]).resolve())
    app, defaults = _locate()
    options = [*default_options(defaults), *options]
    addresses = re.findall(r"--server\.address[= ](\S+)", " ".join(options))
    if addresses and addresses[-1] in ("127.0.0.1", "localhost", "::1"):
        os.environ.setdefault(KEEP_VARIABLE, str(24 * 60))  # the user's own machine, which may sleep overnight
    internals.run([str(app), *options])


def _split(words: list[str]) -> tuple[list[str], list[str]]:
    """Files and options. Every Streamlit option takes a value, after = or as the next word."""
    files, options, rest = [], [], iter(words)
    for word in rest:
        if not word.startswith("--"):
            files.append(word)
        else:
            options += [word] if "=" in word else [word, next(rest, "")]
    return files, options


def _locate() -> tuple[Path, Path]:
    """The app and its settings, in an installed wheel or in a checkout."""
    package = Path(__file__).parents[1]
    if (package / "_app").is_dir():
        return package / "_app/app.py", package / "_app/defaults.toml"
    return package.parent / "app.py", package.parent / ".streamlit/config.toml"


def default_options(defaults: Path) -> list[str]:
    """Our defaults as options, for the settings that the user's config files and environment leave alone.

    The files are read here, because Streamlit asks for a restart if it has to parse its settings twice.
    """
    taken = {key for path in internals.config_files() for key in _settings(path)}
    variables = {name.replace("_", "") for name in os.environ}
    return [
        f"--{key}={str(value).lower() if isinstance(value, bool) else value}"  # as TOML spells it
        for key, value in ({"server.address": "127.0.0.1"} | _settings(defaults)).items()
        if key not in taken and f"STREAMLIT{key.replace('.', '').upper()}" not in variables
    ]


def _settings(path: Path) -> dict[str, object]:
    """A config file by dotted keys. A broken one counts as empty, and Streamlit then reports it."""
    try:
        pending = list(tomllib.loads(path.read_text("utf-8")).items())
    except OSError, ValueError:
        return {}
    for key, value in pending:
        if isinstance(value, dict):
            pending += [(f"{key}.{name}", inner) for name, inner in value.items()]
    return {key: value for key, value in pending if not isinstance(value, dict)}


if __name__ == "__main__":
    main()
