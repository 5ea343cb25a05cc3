"""The vocabulary of C++ and CUDA, as far as the rewriter needs it."""

import re


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# `<` and `>` are tokens of their own even where they make a shift, as `<< <` opens a launch too.
TOKEN = re.compile(
    r"""[ \t\f\v\r]*+(?:
        (?P<newline> \n (?:[ \t]*\#.*)? )  # a directive is no token
      | (?P<word>
            (?:u8|[uUL])? (?: R"(?P<delimiter>[^\s()\\]{0,16})\( (?s:.*?) (?:\)(?P=delimiter)"|\Z)
                            | "(?:[^"\\\n]|\\.)*+"?
                            | '(?:[^'\\\n]|\\.)*+'? )
          | [A-Za-z_$\\\x80-\xff] [\w$\\\x80-\xff]*
          | \.?\d (?:[eEpP][+-]|'?\w|\.)*
          | :: | \.\.\. | -> | <=> | && | \|\| | \+\+ | -- | [-+*/%^&|<>=!]=
          | [^/] | /(?![/*]) )
      | (?P<comment> //.* | /\* (?s:.*?) (?:\*/|\Z) )
      | \Z
    )""",
    re.VERBOSE | re.ASCII,
)

VARIABLE_SPACES = word_set("__device__ __constant__ __managed__")
PLAIN_QUALIFIERS = VARIABLE_SPACES | word_set("__global__ __host__ __shared__ __grid_constant__")
QUALIFIERS_WITH_ARGUMENTS = word_set("__launch_bounds__ __maxnreg__ __cluster_dims__")
QUALIFIERS = PLAIN_QUALIFIERS | QUALIFIERS_WITH_ARGUMENTS | {"__noinline__"}


ASM = word_set("asm __asm __asm__")
ATTRIBUTES = QUALIFIERS_WITH_ARGUMENTS | word_set("__attribute__ __attribute alignas __declspec")
TYPE_OPERATORS = word_set(
    "decltype __decltype typeof __typeof __typeof__ __underlying_type _Atomic"
)
STORAGE_CLASSES = word_set("static extern")
CLASS_KEYS = word_set("struct class union")
BUILTIN_TYPES = word_set(
    """void bool char char8_t char16_t char32_t wchar_t short int long signed unsigned float double
    auto __int128 __signed__ _Complex __complex__"""
)
SPECIFIERS = (QUALIFIERS - QUALIFIERS_WITH_ARGUMENTS) | word_set(
    """const volatile __const __volatile__ __restrict __restrict__ static extern inline __inline
    __inline__ constexpr consteval constinit thread_local __thread register mutable virtual explicit
    friend typedef typename template __extension__"""
)
# An expression may follow these, so they are never the type or the scope of the name after them.
BEFORE_EXPRESSION = word_set(
    """return else do case throw new delete sizeof if while for switch co_return co_yield co_await
    and or not xor constexpr __extension__"""
)


def is_name(word: str) -> bool:
    """Whether a token is an identifier or a keyword."""
    first = word[:1]
    return (first.isalpha() or first in ("_", "$", "\\") or first > "\x7f") and word[
        -1
    ] not in "\"'"


def is_literal(word: str) -> bool:
    return word[:1].isdigit() or word[-1:] in ("'", '"') or word in ("true", "false", "nullptr")


def can_end_type(word: str) -> bool:
    """Whether a name that follows this token is being declared."""
    return is_name(word) and word not in BEFORE_EXPRESSION
