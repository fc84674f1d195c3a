"""The letters of one derivation, and its formulas in them: as LaTeX, or as plain text."""

import re
from collections.abc import Iterable

import sympy as sp
from sympy.printing.latex import greek_letters_set

from mlecourse.families import Family
from mlecourse.families.own.cases import Piece
from mlecourse.symbolic.lines import chain
from mlecourse.symbolic.model import Model
from mlecourse.symbolic.printing import Latex, Text
from mlecourse.symbolic.terms import OBSERVED, N, Total

# The customary letter for a parameter, by its name or by family and name.
_LETTERS = {
    "rate": r"\lambda",
    "shape": r"\alpha",
    "scale": "s",
    "loc": r"\mu",
    "mean": r"\mu",
    "size": "r",
    "df": r"\nu",
    "trials": "m",
    "low": "a",
    "high": "b",
    "gamma shape": "a",
    "weibull shape": "k",
    "weibull scale": r"\beta",
    "laplace scale": r"\beta",
    "gumbel scale": r"\beta",
}


def _letter(name: str) -> str:
    """A learner's name for a parameter, safe to put in a formula."""
    stem, index = re.fullmatch(r"(.*?)_?(\d*)", name, flags=re.DOTALL).groups()  # type: ignore[union-attr]
    stem = {"lam": "lambda", "lamda": "lambda"}.get(stem, stem)
    if stem in greek_letters_set - {"omicron"}:
        stem = "\\" + stem
    elif not re.fullmatch("[A-Za-z]", stem):
        stem = r"\mathrm{" + re.sub(r"[\W_]", "-", stem) + "}"
    return stem + (f"_{{{index}}}" if index else "")


def letter_for_n(family: Family) -> str:
    """The letter for the number of observations, which no parameter has."""
    return next((letter for letter in "nN" if letter not in family.names), "m")


class Notation:
    """Call it to print an expression."""

    def __init__(self, family: Family, model: Model, weighted: bool, plain: bool) -> None:
        self.model, self.weighted, self.plain = model, weighted, plain
        self.in_text = self if plain else Notation(family, model, weighted, plain=True)
        own = {name: _letter(name) for name in family.names}
        usual = {
            name: _LETTERS.get(f"{family.name} {name}") or _LETTERS.get(name, own[name])
            for name in family.names
        }
        self.letters = usual if len(set(usual.values())) == len(usual) else own
        self.n = letter_for_n(family)
        # A count is named after its value in a table, and otherwise after its place.
        parts = model.pieces.values()
        by_value = all(part.low == part.high and part.low.is_nonnegative for part in parts)
        self.counts = {
            Total(mark): sp.Dummy(f"{self.n}_{part.low if by_value else place}", positive=True)
            for place, (mark, part) in enumerate(model.pieces.items(), 1)
        }
        self.printer = Text if plain else Latex
        forms = self.printer.forms | (self.printer.weighted if weighted else {})
        self.forms = {key: form.replace("^{n}", f"^{{{self.n}}}") for key, form in forms.items()}

    def __call__(self, expr: sp.Expr, hats: Iterable[sp.Symbol] = (), index: bool = True) -> str:
        """With `hats` on the parameters that stand for their estimates, and x_i or else x."""
        expr = sp.sympify(expr).xreplace(self.counts)
        names = {each: self._name(each, index) for each in expr.free_symbols}
        names |= {each: self.forms["hat"] % self._name(each, index) for each in hats}
        return str(self.printer(self.model, names, self.forms).doprint(expr))

    def _name(self, symbol: sp.Symbol, index: bool) -> str:
        if symbol in self.model.pieces:
            return self.piece(self.model.pieces[symbol], index=True)
        if symbol in (N, OBSERVED):
            return self.n if symbol == N else self.forms["delta"]
        name = symbol.name if self.plain else self.letters.get(symbol.name) or _letter(symbol.name)
        if symbol == self.model.x and index:
            return f"{{{name}}}_i" if "_" in name and not self.plain else f"{name}_i"
        return str(name)

    def length(self, *formulas: sp.Expr) -> int:
        """How many characters they take in plain text."""
        return sum(len(self.in_text(each)) for each in formulas)

    def decimal(self, value: float) -> str:
        """A number to six significant digits, with more where whole units would be lost."""
        value = float(value)
        text = f"{value + 0.0:.6g}" if not 1e5 <= abs(value) < 1e12 else f"{value:.2f}"
        latex = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text).replace("inf", r"\infty")
        return text if self.plain else latex

    def between(self, low: sp.Expr, middle: str, high: sp.Expr, *closed: bool) -> str:
        """low < middle < high, with "at most" on a `closed` side, and without infinite ends."""
        has_low, has_high = closed or (True, True)
        if low == high:
            return chain(middle, self(low))
        if low != -sp.oo and high == sp.oo:
            return middle + (r" \ge " if has_low else r" \gt ") + self(low)
        before = "" if low == -sp.oo else self(low) + (r" \le " if has_low else r" \lt ")
        after = "" if high == sp.oo else (r" \le " if has_high else r" \lt ") + self(high)
        return before + middle + after

    def piece(self, piece: Piece, index: bool = False) -> str:
        x = self(self.model.x, index=index)
        return self.between(piece.low, x, piece.high, piece.has_low, piece.has_high)

    def ratio(self, at: sp.Expr) -> str:
        """L(N)/L(N - 1), where any other parameters go without saying."""
        return self.forms["fraction"] % (f"L({self(at)})", f"L({self(at - 1)})")

    def hat(self, parameter: sp.Symbol) -> str:
        return self(parameter, hats=[parameter])

    def listed(self, formulas: Iterable[sp.Expr]) -> str:
        return ", ".join(map(self, formulas))

    def derivative(self, *parameters: sp.Symbol) -> str:
        """The sign for a derivative of the log-likelihood."""
        printer = self.printer(self.model, {each: self(each) for each in parameters}, self.forms)
        return printer.derivative(r"\ell", parameters, partial=len(self.model.domains) > 1)

    def product(self, factor: str, bracket: bool = True) -> str:
        """The product over the observations. A weight is a power, so it may need a `bracket`."""
        bracketed = self.forms["square brackets"] % factor if bracket and self.weighted else factor
        return self.forms["product"] % bracketed

    def matrix(self, rows: list[list[str]]) -> str:
        """A matrix of formulas; a single entry stands alone."""
        if len(rows) == 1:
            return rows[0][0]
        shown = (self.forms["next entry"].join(row) for row in rows)
        return self.forms["matrix"] % self.forms["next row"].join(shown)

    def cases(self, rows: Iterable[tuple[str, str]]) -> str:
        """Formulas, each with the values of x for which it holds."""
        shown = (self.forms["case"] % row for row in rows)
        return self.forms["cases"] % self.forms["next case"].join(shown)
