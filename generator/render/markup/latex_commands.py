r"""The LaTeX commands that pdflatex, the browser and Typst all set alike.

math-core knows more (\R, \lt, \color), but those would break the .tex or differ in the PDF.
"""

# Each stands for one character. Of two names for a character, the first is the one written for it.
SYMBOLS = """
alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi
psi omega varepsilon vartheta varpi varrho varsigma varphi Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi
Psi Omega aleph imath jmath ell wp Re Im partial infty prime emptyset nabla top bot triangle forall exists
neg lnot flat natural sharp clubsuit diamondsuit heartsuit spadesuit coprod bigvee bigwedge biguplus bigcap
bigcup prod sum bigotimes bigoplus bigodot bigsqcup triangleleft triangleright bigtriangleup bigtriangledown
wedge vee land lor cap cup ddagger dagger sqcap sqcup uplus amalg diamond bullet wr div odot oslash otimes
ominus oplus mp pm circ bigcirc setminus cdot ast times star propto sqsubseteq sqsupseteq parallel mid dashv
vdash nearrow searrow nwarrow swarrow Leftrightarrow Leftarrow Rightarrow leq geq le ge succ prec approx
succeq preceq supset subset supseteq subseteq in ni owns gg ll leftrightarrow leftarrow rightarrow gets to
sim simeq perp equiv asymp smile frown leftharpoonup leftharpoondown rightharpoonup rightharpoondown colon
Vert vert uparrow downarrow updownarrow Uparrow Downarrow Updownarrow backslash rangle langle rbrace lbrace
rceil lceil rfloor lfloor ulcorner urcorner llcorner lrcorner rightleftharpoons angle hbar sqsubset sqsupset
mho square lozenge vartriangleright vartriangleleft trianglerighteq trianglelefteq rightsquigarrow lhd unlhd
rhd unrhd boxdot boxplus boxtimes blacksquare circlearrowright circlearrowleft leftrightharpoons boxminus
Vdash Vvdash vDash twoheadrightarrow twoheadleftarrow leftleftarrows rightrightarrows upuparrows
downdownarrows upharpoonright downharpoonright upharpoonleft downharpoonleft rightarrowtail leftarrowtail
leftrightarrows rightleftarrows Lsh Rsh leftrightsquigarrow looparrowleft looparrowright circeq succsim
gtrsim gtrapprox multimap therefore because doteqdot triangleq precsim lesssim lessapprox eqslantless
eqslantgtr curlyeqprec curlyeqsucc preccurlyeq leqq leqslant lessgtr backprime risingdotseq fallingdotseq
succcurlyeq geqq geqslant gtrless between blacktriangleright blacktriangleleft eqcirc lesseqgtr gtreqless
lesseqqgtr gtreqqless Rrightarrow Lleftarrow veebar barwedge measuredangle sphericalangle Subset Supset Cup
Cap curlywedge curlyvee leftthreetimes rightthreetimes bumpeq Bumpeq lll ggg dotplus backsim backsimeq
complement intercal circledcirc circledast circleddash nleq ngeq nless ngtr nprec nsucc lneqq gneqq lneq
gneq npreceq nsucceq precnsim succnsim lnsim gnsim lnapprox gnapprox nsim ncong subsetneq supsetneq
nsubseteq nsupseteq nparallel nmid nvdash nVdash nvDash nVDash ntrianglerighteq ntrianglelefteq
ntriangleleft ntriangleright nleftarrow nrightarrow nLeftarrow nRightarrow nLeftrightarrow nleftrightarrow
divideontimes varnothing nexists eth eqsim beth gimel daleth lessdot gtrdot ltimes rtimes approxeq
curvearrowleft curvearrowright varkappa Bbbk hslash ne neq notin cong doteq models mapsto longmapsto
hookrightarrow hookleftarrow longrightarrow longleftarrow longleftrightarrow Longrightarrow Longleftarrow
Longleftrightarrow int oint iint iiint cdots vdots ddots checkmark lVert rVert lvert rvert bowtie
""".split()  # noqa: SIM905

STRUCTURES = """
frac dfrac tfrac binom dbinom tbinom sqrt left middle right
big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm
hat bar tilde vec dot ddot check breve acute grave widehat overline underline overrightarrow
underbrace overbrace overset underset stackrel xrightarrow xleftarrow boxed not
mathbb mathbf mathcal mathfrak mathit mathrm mathsf mathtt boldsymbol
text textrm textbf textit texttt operatorname mathbin mathrel mathord limits nolimits
displaystyle textstyle quad qquad dots ldots implies impliedby iff bmod pmod begin end hline
arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf limsup ln log
max min Pr sec sin sinh sup tan tanh
""".split()  # noqa: SIM905

COMMANDS = frozenset([*SYMBOLS, *STRUCTURES, *"\\ ,:;!{}|%&#_$"])

ENVIRONMENTS = frozenset(
    ["aligned", "gathered", "cases", "array", "matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix"]
)

_SMALL_GREEK = "|".join(SYMBOLS[: SYMBOLS.index("Gamma")])
_LETTERS = "|".join(SYMBOLS[: SYMBOLS.index("triangle")])
_FONTS = "math(?:bb|bf|cal|frak|it|rm|sf|tt)|text(?:rm|bf|it|tt)?"
_TWO_ARGUMENTS = "[dt]?frac|[dt]?binom|overset|underset|stackrel"
_ONE_ARGUMENT = (
    f"{_FONTS}|boldsymbol|mathbin|mathrel|mathord|hat|bar|tilde|vec|d?dot|check|breve|acute|grave|widehat|"
    "(?:over|under)(?:line|brace)|overrightarrow|boxed|pmod"
)
_END = "(?![A-Za-z])"
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
# What TeX takes as an argument without braces.
_SINGLE = rf"(?:[^\\{{}}~^_'& ]|\\(?:{_LETTERS}|circ|ast|star|dagger|perp|pm|cdot|times|bullet){_END})"
_NO_ARGUMENT = rf" ?+(?!\{{|{_SINGLE})"

# What math-core accepts, but pdflatex stops at or sets as something else.
PITFALLS = {
    r'["`]': r"use typographic quotation marks („ “ ”) inside \text.",
    rf"\\not{_END} ?+[^\\=<>]": r"\not strikes out relations only.",
    r"^(?!.*\\left).*\\middle": r"\middle belongs between \left and \right.",
    r"\\operatorname(?!\*? ?\{(?:[\w .-]|\\[,; ])+\})": r"\operatorname takes a plain name in braces.",
    r"\\math(?:bb|cal)(?! ?(?:[A-Z]|\{[A-Z ]+\}))": r"\mathbb and \mathcal have capital letters only.",
    rf"\\math(?:bf|rm|sf|tt|frak) ?(?:\{{[^{{}}]*)?\\(?:{_SMALL_GREEK}){_END}": (
        r"small Greek letters change their look only with \boldsymbol."
    ),
    rf"(?<!\\)[_^](?! ?\\(?:{_FONTS}|frac){_END}){_NO_ARGUMENT}": "put braces around what follows ^ or _.",
    rf"\\(?:{_ONE_ARGUMENT}|{_TWO_ARGUMENTS}|sqrt|x(?:left|right)arrow){_END}{_NO_ARGUMENT}"
    rf"|\\(?:{_TWO_ARGUMENTS}){_END} ?(?:{_GROUP}|{_SINGLE}){_NO_ARGUMENT}": (
        "put braces around each argument of a command."
    ),
    r"(?:\\\\|\\begin ?\{(?:aligned|gathered|array)\} ?)(?:\*|\[(?!-?[\d.]+ ?(?:pt|mm|cm|em|ex)\]))": (
        "LaTeX reads the [ or * at the start of a row as an option. Put {} before it."
    ),
}
