"""The built-in names, and which of them a file may take for itself."""

from polycert_grammar.tree import FUNCTIONS, MODELS

STATEMENTS = ("polycert", "let", "def", "claim", "proof")
KEYWORDS = frozenset((*STATEMENTS, "forall", "exists", "not", "and", "or", "in", "union"))
# The names that format 1 began with. This never grows, so that no file loses a name of its own.
RESERVED = KEYWORDS | {
    *("abs", "sgn", "sqrt", "exp", "log", "log2", "floor", "ceil", "min", "max", "erf", "erfc"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"),
    *("gamma", "lgamma", "factorial", "binomial", "pi", "e", "inf", "R", "poly", "norm"),
    *("E", "P", "sum", "sup", "integral", "normal", "laplace", "exppower", "binom"),
    *("kwise", "kwise_bounded", "weighted_signs"),
}

# The laws whose arguments are all numbers, with the names of these in the order of `Op.args`.
LAWS = {
    "exppower": ("g",),
    "binom": ("n", "p"),
    "poisson": ("mean",),
    "chi2": ("d",),
    "hypergeom": ("total", "marked", "draws"),
}
OTHER_LAWS = ("uniform", "table", "law", "iid_sum")
# Functions of x, or of x and y, that stand for their bodies. Each body has the function's domain.
DEFINED = {
    "ln": "log(x)",
    "arcsin": "asin(x)",
    "arccos": "acos(x)",
    "arctan": "atan(x)",
    "log": "log(x)/log(y)",
    "log10": "log(x)/log(10)",
    "log1p": "log(1 + x)",
    "expm1": "exp(x) - 1",
    "sech": "1/cosh(x)",
    "asinh": "log(x + sqrt(x^2 + 1))",
    "acosh": "log(x + sqrt(x^2 - 1))",
    "atanh": "(log(1 + x) - log(1 - x))/2",
    "cbrt": "sgn(x)*abs(x)^(1/3)",
}

_OTHERS = (*OTHER_LAWS, "prod", "where")
# A file's own definition or variable hides one of these, and a variable is printed by another name.
UNRESERVED = frozenset((*FUNCTIONS, *DEFINED, *LAWS, *MODELS, *_OTHERS)) - RESERVED
