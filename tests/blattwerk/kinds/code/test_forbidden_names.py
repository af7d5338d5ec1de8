import pytest

from blattwerk.kinds.code.forbidden_names import forbidden_use

FORBID = ["sklearn", "np.linalg.inv", "sorted", ".sort"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["def f(x):\n    from sklearn import metrics as m\n    return m.f1_score(x)"], "sklearn"),
        (["%matplotlib inline\nfrom sklearn.svm import SVC as S", "class f(S): pass"], "sklearn"),
        (["import sklearn.svm", "def g(): return sklearn.svm.SVC()", "def f(): return g()"], "sklearn"),
        (["from sklearn.svm import *", "def f(): return SVC()"], "sklearn"),
        (["from sklearn.svm import SVC as f"], "sklearn"),
        (["def f(): return __import__('sklearn.svm')"], "sklearn"),
        (["from numpy import linalg as la", "f = lambda x: la.inv(x)"], "np.linalg.inv"),
        (["def f(x): return sorted(x)"], "sorted"),
        (["def f(x):\n    x.sort()"], ".sort"),
        (["def f(x): return np.linalg.solve(x, x)  # not sklearn"], None),
        (["from sklearn.svm import SVC\nX = SVC()", "def f(X): return X"], None),
        (["from sklearn.metrics import f1_score", "def f1_score(): pass", "def f(): f1_score()"], None),
        (["from sklearn.svm import SVC\ndef f(): return 1\nassert f() == SVC()"], None),
        (["def f(x): return sorted(x)", "def f(x): return x"], None),
        (["from sklearn.svm import *", "def f(x): return len(np.abs(x))"], None),
    ],
)
def test_only_what_the_function_reaches_counts(cells, expected):
    assert forbidden_use(cells, ["f"], FORBID) == expected
