"""Running a parser in a process of its own, where a crash, a hang or a runaway allocation costs only one file.

`parent` starts the process with `start`, and watches it. `child` answers there with one of `mvlib.data.parsers`.
They talk in `messages`, over pipes.
"""
