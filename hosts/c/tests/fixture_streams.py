"""Finds the streams of a fixture. It knows only the layout that the generator writes."""

import re

from runs import FIXTURES, Stream


def streams_of(name: str) -> list[Stream]:
    path, streams = FIXTURES / name, []
    for match in re.finditer(rb"<< /Length (\d+) ([^\n]*)>>\nstream\n", path.read_bytes()):
        entries = match[2].decode()
        numbers = {key: int(value) for key, value in re.findall(r"/(\w+) (\d+)", entries)}
        parms = "".join(
            f",{key}={numbers[key]}" for key in ("Predictor", "Columns") if key in numbers
        )
        filters = tuple(found + parms for found in re.findall(r"/(\w+Decode)\b", entries))
        header = (numbers.get("N", 0), numbers.get("First", 0))
        streams.append(Stream(path, match.end(), int(match[1]), filters, *header))
    return streams


def container_of(name: str) -> Stream:
    (container,) = (stream for stream in streams_of(name) if stream.n)
    return container


def largest_of(name: str) -> Stream:
    return max(streams_of(name), key=lambda stream: stream.length)
