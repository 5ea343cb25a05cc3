"""Whether a suppression's glob names a file or a function, as people write those."""

import posixpath
import re
from fnmatch import fnmatchcase

# With `const` in front of a type, where a demangler has it behind.
_LEADING_CONST = re.compile(r"(?<=[(,<]) ?const ((?:unsigned |long )*[\w:]+(?:<[^()]*?>)?)")


def is_file(file: str, pattern: str) -> bool:
    """The pattern may leave out leading folders, or have `./` or `../` in their place."""
    tail = re.sub(r"^(?:\.\./)+", "", posixpath.normpath(pattern))
    return (
        f"/{file}".endswith(f"/{tail}")  # such as `a[1].cu`
        or fnmatchcase(file, pattern)
        or fnmatchcase(f"/{file}", f"*/{tail}")
    )


def is_function(function: str, pattern: str) -> bool:
    """The pattern may leave out the return type, the template arguments and the parameters."""
    function = function.replace("(anonymous namespace)::", "")
    head, opener, parameters = function.partition("(")
    bare = re.sub(r"<.*>", "", head).rpartition(" ")[2]
    if fnmatchcase(bare, pattern) or bare == pattern:
        return True
    if not re.search(r"[(<]", pattern):
        return False
    name = head[head.partition("<")[0].rfind(" ") + 1 :]
    # After a type, a star is a pointer's.
    glob = re.sub(r"(?<=[\w>*])\*(?=[^(<]*[),>])", "[*]", _compact(pattern).replace("[", "[[]"))
    forms = (each + end for each in (head, name, bare) for end in ("", opener + parameters))
    return any(fnmatchcase(_compact(form), glob) for form in forms)


def _compact(name: str) -> str:
    name = _LEADING_CONST.sub(r"\1 const", re.sub(r"\s+", " ", name))
    return re.sub(r" ?([^\w ]) ?", r"\1", name).removesuffix("const")
