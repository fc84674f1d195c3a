// Typeset each element of the class "math" with KaTeX, and keep displayed formulas inside the page.
"use strict";

const SMALLEST_UNBROKEN = 0.88; // a formula is broken into lines sooner than shrunk below this
const SHORT_LATEX = 24; // characters: in running text, a shorter formula stays on one line

// A line does not break inside a short bracket, such as (x - m).
const heldTogether = (latex) =>
  latex.replace(/\([^()]{1,32}\)/g, (bracket) => bracket.replace(/(?<!\\)[-+]/g, "$&\\nobreak "));

const latexHtml = (latex, displayMode) =>
  katex.renderToString(displayMode ? latex : heldTogether(latex), { displayMode, throwOnError: false, strict: false });

// The lines of a formula, without their alignment marks, each in the pieces that \quad sets apart.
// What is inside braces, a matrix or `cases` stays whole.
function formulaLines(latex) {
  const whole = /^(?:\\displaystyle)?\s*\\begin\{(aligned|gathered|split|align\*?)\}(.*)\\end\{\1\}(.*)$/s.exec(latex);
  const tokens = /\\(?:begin|end)\{[^}]*\}|\\\\(?:\[[^\]]*\])?|\\[A-Za-z]+|\\.|./gs;
  const marks = { "&": "{}", ",": ",\\allowbreak ", "\\quad": "\t", "\\qquad": "\t" };
  let [marked, depth] = ["", 0];
  for (const [token] of (whole ? whole[2] + whole[3] : latex).replace(/\s+/g, " ").matchAll(tokens)) {
    if (/^(\{|\\begin\{|\\left$)/.test(token)) depth++;
    if (/^(\}|\\end\{|\\right$)/.test(token)) depth--;
    marked += depth ? token : token.startsWith("\\\\") ? "\n" : (marks[token] ?? token);
  }
  return marked.split("\n").map((line) => line.split("\t").filter((piece) => piece.replaceAll("{}", "").trim()));
}

// KaTeX breaks a formula in running text after = or +, though never between \left and \right.
function brokenHtml(latex, openBrackets) {
  if (openBrackets) {
    latex = latex.replace(/\\(left|middle|right)(?![A-Za-z])/g, (_, side) => `\\Big${side[0]}`);
  }
  const piece = (text) => `<div>${latexHtml(`\\displaystyle ${text}`, false)}</div>`;
  return formulaLines(latex).map((line) => `<div class="formula-line">${line.map(piece).join("")}</div>`).join("");
}

function fitFormula(formula) {
  const { latex } = formula.dataset;
  const room = () => formula.clientWidth / formula.scrollWidth;
  if (formula.style.fontSize) formula.style.fontSize = "";
  if (formula.querySelector(".formula-line")) formula.innerHTML = latexHtml(latex, true);
  for (const openBrackets of [false, true]) {
    if (!(room() < SMALLEST_UNBROKEN)) break;
    formula.innerHTML = brokenHtml(latex, openBrackets);
  }
  for (let size = 1, tries = 0; room() < 1 && tries < 4; tries++) {
    size *= 0.99 * room();
    formula.style.fontSize = `${size}em`;
  }
}

// Call `fit` once the fonts are in, and whenever the element's width changes, as when it is unfolded.
const fitted = new Map();
const widths = new ResizeObserver((entries) => requestAnimationFrame(() => refit(entries.map((e) => e.target))));

function keepFitted(element, fit) {
  fitted.set(element, { fit });
  widths.observe(element);
}

function refit(elements = fitted.keys(), always = false) {
  for (const element of elements) {
    const state = fitted.get(element);
    if (!element.clientWidth || (state.width === element.clientWidth && !always)) continue;
    state.width = element.clientWidth;
    state.fit(element);
  }
}

function typeset(root) {
  for (const formula of root.querySelectorAll(".math")) {
    const displayed = formula.tagName === "DIV";
    formula.dataset.latex = formula.textContent.trim();
    formula.innerHTML = latexHtml(formula.dataset.latex, displayed);
    formula.classList.toggle("short", !displayed && formula.dataset.latex.length < SHORT_LATEX);
    if (displayed) keepFitted(formula, fitFormula);
  }
}

typeset(document);
document.fonts.addEventListener("loadingdone", () => refit(undefined, true));
matchMedia("print").addEventListener("change", () => refit());
