"""The parsers that run in a child process: see `mvlib.data.isolation`.

Each has a function `read(data, **options)` that returns a `Message`. It checks `limits` before it builds anything
large, and raises `DataError` where it knows the cause. Any other exception, or a crash, means a damaged file.

A parser imports only what it needs, since every file pays for the imports again.
"""
