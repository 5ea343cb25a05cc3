"""Splits a segment's text into tokens."""

from array import array
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from .words import TOKEN


class Tokens(NamedTuple):
    words: list[str]
    starts: "array[int]"
    # For each line with tokens: the lines before it, where it starts, and its number of tokens.
    lines: list[tuple[int, int, int]]


@lru_cache(maxsize=1 << 16)  # the two sides have most of their text in common
def lex(text: str) -> Tokens:
    found = words, starts, lines = Tokens([], array("l"), [])
    number = start = first = 0
    for token in TOKEN.finditer(text):
        if word := token[2]:
            words.append(intern(word))
            starts.append(token.start(2))
            if "\n" not in word:
                continue
            breaks, following = word.count("\n"), starts[-1] + word.rindex("\n") + 1
        elif token[1]:
            breaks, following = 1, token.start(1) + 1
        else:
            continue
        if len(words) > first:
            lines.append((number, start, len(words) - first))
        number, start, first = number + breaks, following, len(words)
    if len(words) > first:
        lines.append((number, start, len(words) - first))
    return found
