"""__half and __nv_bfloat16. Expressions are written for half, and renamed for bfloat16."""

import operator
import re
from fractions import Fraction

import numpy as np
import pytest

from library.evaluator import INTEGERS, Evaluator, bits, combinations, saturated, telling_integers
from library.small_floats import BFLOAT16, HALF

pytestmark = [pytest.mark.lengthy, pytest.mark.filterwarnings("ignore::RuntimeWarning")]

MODES = ["rn", "rz", "ru", "rd"]


def to_unit(x):
    return np.where(x > 0, np.minimum(x, 1), 0)


def ordered(pick, negative_zero_wins):
    def extreme(a, b):
        return np.where(a == b, np.where(np.signbit(a) == negative_zero_wins, a, b), pick(a, b))

    return extreme


def fused(a, b, c):
    """Exact, but for a tiny term, which is replaced by one that a long double can hold."""
    result = np.longdouble(a) * b + c
    for i in np.flatnonzero(np.isfinite(result)):
        error = (
            Fraction(a[i]) * Fraction(b[i])
            + Fraction(c[i])
            - Fraction(*result[i].as_integer_ratio())
        )
        if error:
            result[i] = np.nextafter(result[i], np.inf if error > 0 else -np.inf)
    return result


MATH = {
    **{
        name: getattr(np, name) for name in ["trunc", "ceil", "floor", "rint", "sqrt", "sin", "cos"]
    },
    **{name: getattr(np, name) for name in ["log", "log2", "log10", "exp", "exp2", "tanh"]},
    "rcp": lambda x: 1 / x,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "exp10": lambda x: 10**x,
    "tanh_approx": np.tanh,
}
BASIC = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}

# (scalar function, function for pairs, arguments, definition)
FUNCTIONS = [
    *((f"h{name}", f"h2{name}", 1, function) for name, function in MATH.items()),
    *(
        (f"__h{name}{end}", f"__h{name}2{end}", 2, f)
        for name, f in BASIC.items()
        for end in ("", "_rn")
    ),
    *(
        (f"__h{name}_sat", f"__h{name}2_sat", 2, lambda a, b, f=f: to_unit(f(a, b)))
        for name, f in BASIC.items()
    ),
    ("__hneg", "__hneg2", 1, operator.neg),
    ("__habs", "__habs2", 1, abs),
    ("__hdiv", "__h2div", 2, operator.truediv),
    ("__hmin", "__hmin2", 2, ordered(np.fmin, True)),
    ("__hmax", "__hmax2", 2, ordered(np.fmax, False)),
    ("__hmin_nan", "__hmin2_nan", 2, ordered(np.minimum, True)),
    ("__hmax_nan", "__hmax2_nan", 2, ordered(np.maximum, False)),
    ("__hfma", "__hfma2", 3, fused),
    ("__hfma_sat", "__hfma2_sat", 3, lambda *x: to_unit(fused(*x))),
    ("__hfma_relu", "__hfma2_relu", 3, lambda *x: np.where((y := fused(*x)) <= 0, 0, y)),
]
RELATIONS = [name + end for name in ["eq", "ne", "lt", "le", "gt", "ge"] for end in ("", "u")]
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def call(name, kind, arity):
    return f"{name}({', '.join([f'{{{kind}}}'] * arity)})"


EXPRESSIONS = [
    "__half2float({__half})",
    "__double2half({double})",
    "__hisinf({__half})",
    "__hisnan({__half})",
    *(f"__float2half_{mode}({{float}})" for mode in MODES),
    *(f"__half2{name}_{mode}({{__half}})" for name in INTEGERS for mode in MODES),
    *(f"__{name}2half_{m}({{{kind}}})" for name, (kind, _) in INTEGERS.items() for m in MODES),
    *(call(one, "__half", arity) for one, _, arity, _ in FUNCTIONS),
    *(call(pair, "__half2", arity) for _, pair, arity, _ in FUNCTIONS),
    *(call(f"__h{name}", "__half", 2) for name in RELATIONS),
    *(
        call(form.format(name), "__half2", 2)
        for name in RELATIONS
        for form in ("__h{}2", "__h{}2_mask", "__hb{}2")
    ),
    *(
        f"{{{kind}}} {symbol} {{{kind}}}"
        for symbol in OPERATORS | COMPARISONS
        for kind in ("__half", "__half2")
    ),
]


def renamed(expression):
    return re.sub(r"\{__half", "{__nv_bfloat16", expression).replace("half", "bfloat16")


@pytest.fixture(scope="module", params=[HALF, BFLOAT16], ids=["half", "bfloat16"])
def form(request):
    return request.param


@pytest.fixture(scope="module")
def evaluate(build, cxx, form):
    expressions = EXPRESSIONS if form is HALF else list(map(renamed, EXPRESSIONS))
    return Evaluator(EXPRESSIONS, Evaluator.in_kernel(expressions, build, cxx).program)


def test_the_reference_agrees_with_numpy():
    np.testing.assert_array_equal(HALF.values, HALF.codes.view(np.float16))
    np.testing.assert_array_equal(
        BFLOAT16.values, (BFLOAT16.codes.astype(np.uint32) << 16).view(np.float32)
    )
    x = HALF.telling_values(np.float64)
    x = x[~np.isnan(x)]
    np.testing.assert_array_equal(HALF.encode(x), bits(x.astype(np.float16)))


def test_every_value_widens_exactly(evaluate, form):
    evaluate.check("__half2float({__half})", form.values.astype(np.float32), form.codes)
    evaluate.check("__hisnan({__half})", np.isnan(form.values), form.codes)
    infinite = np.where(np.isinf(form.values), np.sign(form.values), 0).astype(np.int32)
    evaluate.check("__hisinf({__half})", infinite, form.codes)


def test_every_value_and_tie_narrows_correctly(evaluate, form):
    doubles, floats = form.telling_values(np.float64), form.telling_values(np.float32)
    evaluate.check("__double2half({double})", form.encode(doubles), doubles)
    for mode in MODES:
        expected = form.encode(floats.astype(np.float64), mode)
        evaluate.check(f"__float2half_{mode}({{float}})", expected, floats)


@pytest.mark.parametrize("name", INTEGERS)
def test_integer_conversions(evaluate, form, name):
    kind, dtype = INTEGERS[name]
    integers = form.codes.view(dtype) if "short" in name else telling_integers(dtype)
    for mode in MODES:
        whole = saturated(form.values, mode, dtype)
        evaluate.check(f"__half2{name}_{mode}({{__half}})", whole, form.codes)
        nearby = form.encode(integers.astype(np.longdouble), mode)
        evaluate.check(f"__{name}2half_{mode}({{{kind}}})", nearby, integers)


def operands(form, arity):
    """Columns of codes, of an even length."""
    if arity == 1:
        return [form.codes]
    # 1.5 * (1 + one step) is a tie, which the smallest addend must break.
    one = form.encode(np.array([1.0, 1.5]))
    sizes = np.array(
        [0, 1, *one, one[0] + 1, form.overflow - 1, form.overflow, form.nan], np.uint16
    )
    special = combinations(*[np.concatenate([sizes, sizes + np.uint16(form.sign)])] * arity)
    random = np.random.default_rng(arity)
    return [
        np.concatenate(
            [column, random.choice(form.codes, 1000), form.encode(random.normal(size=1000))]
        )
        for column in special
    ]


def paired(columns):
    return [column.view(np.uint32) for column in columns]


@pytest.mark.parametrize(
    ("one", "pair", "arity", "definition"), FUNCTIONS, ids=[f[0] for f in FUNCTIONS]
)
def test_functions_are_correctly_rounded(evaluate, form, one, pair, arity, definition):
    columns = operands(form, arity)
    precision = np.longdouble if arity < 3 else np.float64
    expected = form.encode(definition(*(form.values[codes].astype(precision) for codes in columns)))
    evaluate.check(call(one, "__half", arity), expected, *columns)
    evaluate.check(call(pair, "__half2", arity), *paired([expected, *columns]))


@pytest.mark.parametrize("name", RELATIONS)
def test_relations(evaluate, form, name):
    columns = operands(form, 2)
    a, b = (form.values[codes] for codes in columns)
    holds = np.where(
        np.isnan(a) | np.isnan(b), name.endswith("u"), getattr(operator, name[:2])(a, b)
    )
    evaluate.check(call(f"__h{name}", "__half", 2), holds, *columns)
    evaluate.check(call(f"__h{name}2", "__half2", 2), *paired([form.encode(holds * 1.0), *columns]))
    masks = holds * np.uint16(0xFFFF)
    evaluate.check(call(f"__h{name}2_mask", "__half2", 2), *paired([masks, *columns]))
    evaluate.check(call(f"__hb{name}2", "__half2", 2), holds[::2] & holds[1::2], *paired(columns))


def test_operators(evaluate, form):
    columns = operands(form, 2)
    a, b = (form.values[codes] for codes in columns)
    for symbol, function in OPERATORS.items():
        expected = form.encode(function(a, b))
        evaluate.check(f"{{__half}} {symbol} {{__half}}", expected, *columns)
        evaluate.check(f"{{__half2}} {symbol} {{__half2}}", *paired([expected, *columns]))
    for symbol, name in COMPARISONS.items():
        holds = getattr(operator, name)(a, b)
        evaluate.check(f"{{__half}} {symbol} {{__half}}", holds, *columns)
        evaluate.check(
            f"{{__half2}} {symbol} {{__half2}}", holds[::2] & holds[1::2], *paired(columns)
        )
