"""Jobs for the runner's tests. Workers import them from here."""

import os
from pathlib import Path


def square(number, log=None):
    if log:
        with Path(log).open("a") as file:
            file.write(f"{number}\n")
    if number < 0:
        raise ValueError("negative")
    return number**2


def die(times, log):
    """Ends its process the first ``times`` that it is tried."""
    with Path(log).open("a") as file:
        file.write(".")
    if len(Path(log).read_text()) <= times:
        os._exit(1)
    return "survived"
