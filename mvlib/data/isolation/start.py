"""The script that a child process runs: `python start.py PARSER FOLDER...`, with the folders of the parent's path."""

import os
import sys
import types
from contextlib import suppress
from pathlib import Path

# Arrow imports pandas if it can, which takes longer than all else that these parsers do with a small file.
WITHOUT_PANDAS = ("mvlib.data.parsers.arff", "mvlib.data.parsers.spss")


class _NoPandas:
    """An import hook under which pandas seems not to be installed."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def main(parser: str, *folders: str) -> None:
    _be_expendable()
    sys.path[:] = folders

    # An empty package in place of mvlib/__init__.py, which would import the whole library.
    package = types.ModuleType("mvlib")
    package.__path__ = [str(Path(__file__).parents[2])]
    sys.modules["mvlib"] = package
    if parser in WITHOUT_PANDAS:
        sys.meta_path.insert(0, _NoPandas())

    # Whatever a library prints must not get among the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    from mvlib.data.isolation.child import serve

    serve(parser, sys.stdin.buffer, replies)


def _be_expendable() -> None:
    """A crash must leave no copy of the file on disk, and a system short of memory should end this process first."""
    with suppress(ImportError):  # Windows has no core dumps
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):  # only Linux has this setting, whose highest value is 1000
        Path("/proc/self/oom_score_adj").write_text("1000")


if __name__ == "__main__":
    main(*sys.argv[1:])
