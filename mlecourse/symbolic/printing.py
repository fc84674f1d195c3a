"""Print formulas as a textbook does, in LaTeX and in plain text, with terms in a fixed order."""

from decimal import Decimal
from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter
from sympy.printing.printer import Printer
from sympy.printing.str import StrPrinter

from mlecourse.symbolic.model import Model
from mlecourse.symbolic.terms import Gamma, LogGamma, LogSurvival, Total

_FUNCTIONS = (sp.log, sp.exp, sp.polygamma, LogGamma, LogSurvival, sp.Derivative)


class _Textbook(Printer):
    """The layout that both forms share. A subclass supplies the templates."""

    weighted: dict[str, str]  # the forms that frequencies change
    closed = False  # whether a sum or a function always has brackets round its argument

    def __init__(self, model: Model, names: dict[sp.Expr, str], forms: dict[str, str]) -> None:
        super().__init__()
        self.model, self.names, self.forms = model, names, forms

    def _form(self, name: str, *parts: Any) -> str:
        shown = (part if isinstance(part, str) else self._print(part) for part in parts)
        return self.forms[name] % tuple(shown)

    def _wrapped(self, expr: sp.Expr) -> str:
        simple = expr.is_Symbol or expr is sp.pi or (expr.is_Integer and expr >= 0)
        return self._print(expr) if simple else self._form("brackets", expr)

    def _print_Symbol(self, expr: sp.Symbol) -> str:
        return self.names.get(expr, expr.name)

    _print_Dummy = _print_Symbol

    def _print_Rational(self, expr: sp.Rational) -> str:
        if expr.q == 1:
            return str(expr.p)
        if is_short_decimal(expr):
            return format(Decimal(expr.p) / expr.q, "f")
        return "-" * (expr.p < 0) + self._form("fraction", str(abs(expr.p)), str(expr.q))

    def _print_Add(self, expr: sp.Expr, order: Any = None) -> str:
        def place(term: sp.Expr) -> tuple[Any, ...]:
            bare = term.as_coeff_Mul()[1]
            powers = [f.as_base_exp() for f in sp.Mul.make_args(bare)]
            powers = [(b, e) for b, e in powers if b in self.model.domains or len(powers) == 1]
            degree = max([1, *(power for _base, power in powers if power.is_Integer)])
            constant = not term.has(*self.model.domains) and bare != self.model.x
            return constant, term.is_number, term.has(Total), -degree, _size(bare)

        terms = sorted(expr.args, key=place)
        positive = [
            t for t in terms if not _is_negative(t) and (len(terms) == 2 or not place(t)[0])
        ]
        positive = positive or [t for t in terms if t.is_Rational and t > 0]
        if terms[1:] == [1] and terms[0].args:
            terms.reverse()
        elif positive:
            terms.insert(0, terms.pop(terms.index(positive[0])))
        shown = ""
        for term, following in zip(terms, [*terms[1:], None], strict=True):
            text = self._print(term)
            # Without brackets, a learner could take the next term to be inside the sum.
            bare = isinstance(term, Total) and not (self.closed or term.args[0].is_Add)
            if bare and following is not None and not following.has(Total):
                text = self._form("brackets", text)
            joint = " - " if text.startswith("-") else " + "
            shown += joint + text.removeprefix("-") if shown else text
        return shown

    def _print_Mul(self, expr: sp.Expr) -> str:
        number, top, bottom = sp.S.One, [], []
        for factor in sp.Mul.make_args(expr):
            if factor.is_Add and (factor.has(self.model.x) or _is_negative(factor)):
                content, factor = self.model.orient(factor)
                number *= content
            if factor.is_Rational:
                number *= factor
            elif factor.is_Pow and _is_negative(factor.exp):
                one = factor.exp == -1
                bottom.append(factor.base if one else _upturned(factor))
            else:
                top.append(factor)
        sign, number = "-" * bool(number < 0), abs(number)
        if expr.is_number or not is_short_decimal(number):
            number, bottom = sp.Integer(number.p), [sp.Integer(number.q)] * (number.q > 1) + bottom
        top.sort(key=lambda f: (isinstance(f, Total), isinstance(f, _FUNCTIONS), self._rank(f)))
        bottom.sort(key=lambda f: (not f.is_number, isinstance(f, Total), self._rank(f)))
        # A sum or a function follows the fraction; a sum that a log would follow takes brackets.
        after = [each for each in top if isinstance(each, (Total, *_FUNCTIONS))]
        if self.closed or any(each.has(Total, self.model.x) for each in bottom):
            after = []
        top = [number] * (number != 1) + [each for each in top if each not in after]
        if len(after) > 1:
            after.sort(key=lambda each: not isinstance(each, Total))
        if not bottom:
            return sign + self._product(top + after)
        fraction = self._fraction(top or [sp.S.One], bottom)
        return sign + self.forms["times"].join([fraction] + [self._product(after)] * bool(after))

    def _rank(self, factor: sp.Expr) -> tuple[Any, ...]:
        base = factor.as_base_exp()[0]
        data = base.is_Dummy or (base.is_Add and base.free_symbols and base.atoms(sp.Dummy))
        return not factor.is_number, not data, _size(base)

    def _product(self, factors: list[sp.Expr]) -> str:
        shown = ""
        for position, factor in enumerate(factors):
            last = position == len(factors) - 1
            open_ended = isinstance(factor, Total) and not (last or self.closed)
            text = self._form("brackets", factor) if factor.is_Add or open_ended else None
            text = text or self._print(factor)
            joint = self.forms["dot" if text[0].isdigit() else "times"]
            shown += joint + text if shown else text
        return shown or "1"

    def _fraction(self, top: list[sp.Expr], bottom: list[sp.Expr]) -> str:
        raise NotImplementedError

    def _print_Pow(self, expr: sp.Pow, rational: bool = False) -> str:
        if _is_negative(expr.exp):
            return self._print_Mul(expr)
        if expr.exp == sp.S.Half:
            return self._form("sqrt", expr.base)
        return self._power(self._wrapped(expr.base), expr.exp)

    def _power(self, base: str, exponent: sp.Expr) -> str:
        raise NotImplementedError

    def _print_Root(self, expr: sp.Expr) -> str:
        value, degree = expr.args
        if degree == 2:
            return self._form("sqrt", value)
        return self._power(self._wrapped(value), 1 / degree)

    def _print_Total(self, expr: Total) -> str:
        for mark in expr.free_symbols & set(self.model.pieces):
            summand = expr.args[0] / mark
            shown = self._form("brackets", summand) if summand.is_Add else self._print(summand)
            return self.forms["sum where"] % {"where": self.names[mark], "of": shown}
        return self._form("sum of several" if expr.args[0].is_Add else "sum", expr.args[0])

    def _print_log(self, expr: sp.log, exp: Any = None) -> str:
        plain = expr.args[0].is_Atom and not (expr.args[0].is_Rational and expr.args[0].q > 1)
        return self._form("ln" if plain else "ln of several", expr.args[0])

    def _print_Function(self, expr: sp.Expr, exp: Any = None) -> str:
        if isinstance(expr, LogGamma):
            return self._form("ln", Gamma(*expr.args))
        if isinstance(expr, Gamma):
            whole = expr.args[0] - 1
            if self.model.discrete and not whole.has(*set(self.model.domains) - self.model.whole):
                return self._wrapped(whole) + "!"
        if isinstance(expr, LogSurvival):
            return self._form("ln S", expr.args[0])
        if type(expr).__name__ in self.forms:
            return self._form(type(expr).__name__, ", ".join(map(self._print, expr.args)))
        return super()._print_Function(expr)

    def _print_Piecewise(self, expr: sp.Piecewise) -> str:
        *others, last = expr.args
        rest = sp.Not(sp.Or(*(case.cond for case in others))) if last.cond is sp.true else last.cond
        rows = (self._form("case", *case) for case in [*others, (last.expr, rest)])
        return self._form("cases", self.forms["next case"].join(rows))

    def _print_Abs(self, expr: sp.Abs, exp: Any = None) -> str:
        number, inside = self.model.orient(expr.args[0])
        return self._form("Abs", abs(number) * inside)

    def _print_polygamma(self, expr: sp.Expr, exp: Any = None) -> str:
        return self._form("psi", "'" * int(expr.args[0]), expr.args[1])

    def _print_Derivative(self, expr: sp.Derivative) -> str:
        return self.derivative(self._print(expr.expr), expr.variables, partial=True)

    def derivative(self, of: str, parameters: Any, partial: bool) -> str:
        """The sign for a first or second derivative of something already printed."""
        d = self.forms["partial"] if partial else "d"
        names = [d + self._print(each) for each in parameters]
        if len(names) == 1:
            return self._form("fraction", d + of, names[0])
        below = names[0] + "^2" if names[0] == names[1] else self.forms["space"].join(names)
        return self._form("fraction", f"{d}^2 {of}", below)


class Latex(_Textbook, LatexPrinter):
    """Formulas for MathJax."""

    forms = {
        "brackets": r"\left(%s\right)",
        "fraction": r"\frac{%s}{%s}",
        "times": r"\,",
        "dot": r" \cdot ",
        "space": r"\,",
        "partial": r"\partial ",
        "sqrt": r"\sqrt{%s}",
        "sum": r"\sum_{i=1}^{n} %s",
        "sum of several": r"\sum_{i=1}^{n} \left(%s\right)",
        "sum where": r"\sum_{%(where)s} %(of)s",
        "case": r"\displaystyle %s, & %s",
        "next case": r" \\[1ex] ",
        "cases": r"\begin{cases} %s \end{cases}",
        "ln": r"\ln %s",
        "ln of several": r"\ln\left(%s\right)",
        "ln S": r"\ln S(%s)",
        "psi": r"\psi%s\left(%s\right)",
        "Abs": r"\lvert %s \rvert",
        "Gamma": r"\Gamma\left(%s\right)",
        "Smallest": r"\min_i %s",
        "Largest": r"\max_i %s",
        "Median": r"\mathrm{median}(%s)",
        "Larger": r"\max\left\lbrace %s \right\rbrace",
        "Smaller": r"\min\left\lbrace %s \right\rbrace",
        "Floor": r"\left\lfloor %s \right\rfloor",
        "Ceiling": r"\left\lceil %s \right\rceil",
        "hat": r"\hat{%s}",
        "delta": r"\delta_i",
        "product": r"\prod_{i=1}^{n} %s",
        "square brackets": r"\left[%s\right]",
        "censored": r"%s^{\delta_i}\,S(%s)^{1 - \delta_i}",
        "tail": r"\int_{%s}^\infty f(t)\,dt",
        "matrix": r"\begin{pmatrix} \displaystyle %s \end{pmatrix}",
        "next entry": r" & \displaystyle ",
        "next row": r" \\[1ex] \displaystyle ",
    }
    weighted = {
        "sum": r"\sum_i w_i\,%s",
        "sum of several": r"\sum_i w_i \left(%s\right)",
        "sum where": r"\sum_{%(where)s} w_i\,%(of)s",
        "product": r"\prod_i %s^{w_i}",
        "n": r"\sum_i w_i",
    }

    def _fraction(self, top: list[sp.Expr], bottom: list[sp.Expr]) -> str:
        sides = (side[0] if len(side) == 1 else self._product(side) for side in (top, bottom))
        return self._form("fraction", *sides)

    def _power(self, base: str, exponent: sp.Expr) -> str:
        shown = self._print(exponent)
        if exponent.is_Pow and exponent.exp == -1:
            shown = "1/" + self._wrapped(exponent.base)
        elif exponent.is_Rational and not is_short_decimal(exponent):
            shown = str(exponent)
        return f"{base}^{{{shown}}}"

    def _print_ExpBase(self, expr: sp.exp, exp: Any = None) -> str:
        power = self._print(expr.args[0])
        return rf"\exp\left({power}\right)" if r"\frac" in power else f"e^{{{power}}}"


class Text(_Textbook, StrPrinter):
    """Formulas for a terminal."""

    closed = True
    forms = {
        "brackets": "(%s)",
        "fraction": "%s/%s",
        "times": "*",
        "dot": "*",
        "space": " ",
        "partial": "d",
        "sqrt": "sqrt(%s)",
        "sum": "sum(%s)",
        "sum of several": "sum(%s)",
        "sum where": "sum(%(of)s for %(where)s)",
        "case": "%s [%s]",
        "next case": ";  ",
        "cases": "{%s}",
        "ln": "ln(%s)",
        "ln of several": "ln(%s)",
        "ln S": "ln(S(%s))",
        "psi": "psi%s(%s)",
        "Abs": "|%s|",
        "Gamma": "Gamma(%s)",
        "Smallest": "min(%s)",
        "Largest": "max(%s)",
        "Median": "median(%s)",
        "Larger": "max(%s)",
        "Smaller": "min(%s)",
        "Floor": "floor(%s)",
        "Ceiling": "ceiling(%s)",
        "hat": "%s_hat",
        "delta": "delta_i",
        "product": "product(%s)",
        "square brackets": "(%s)",
        "censored": "%s^delta_i*S(%s)^(1 - delta_i)",
        "tail": "integral of f above %s",
        "matrix": "[[%s]]",
        "next entry": ", ",
        "next row": "], [",
    }
    weighted = {
        "sum": "sum(w_i*%s)",
        "sum of several": "sum(w_i*(%s))",
        "sum where": "sum(w_i*%(of)s for %(where)s)",
        "product": "product(%s^w_i)",
        "n": "sum(w_i)",
    }

    def _fraction(self, top: list[sp.Expr], bottom: list[sp.Expr]) -> str:
        below = self._product(bottom)
        return f"{self._product(top)}/{below if len(bottom) == 1 else f'({below})'}"

    def _power(self, base: str, exponent: sp.Expr) -> str:
        return f"{base}^{self._wrapped(exponent)}"


def is_short_decimal(number: sp.Rational) -> bool:
    """Whether a fraction reads better as a decimal: 12.35 does, 3/8 and 1/3 do not."""
    return (number.q > 8 or number.q == 5) and 10**12 % number.q == 0 and abs(number.p) < 10**15


@sp.cacheit
def _size(expr: sp.Expr) -> tuple[int, str]:
    """Short before long, then by spelling: an order that no sympy release will change."""
    if not expr.args:
        return 1, expr.name if expr.is_Symbol else "#" * expr.is_Number
    parts = sorted(_size(arg) for arg in expr.args)
    return 1 + sum(size for size, _name in parts), " ".join(name for _size, name in parts)


def _is_negative(term: sp.Expr) -> bool:
    return all(each.as_coeff_Mul()[0].is_negative for each in sp.Add.make_args(term))


def _upturned(power: sp.Pow) -> sp.Pow:
    return sp.Pow(power.base, -power.exp, evaluate=False)
