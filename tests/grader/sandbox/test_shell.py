import pytest

from blattwerk.grader.sandbox import StepValue

ORDINARY = {
    "magics": "%matplotlib inline\n%config InlineBackend.figure_format = 'retina'\n%time x = 1",
    "cell magic": "%%time\nx = 1",
    "autoreload": "%load_ext autoreload\n%autoreload 2\nx = 1",
    "pip": "!pip install absent\n%pip install absent\nlines = !ls\nx = 1",
    "help": "len?\nhelp(len)\nx = 1",
    "display": "from IPython.display import Markdown\ndisplay(Markdown('ä'), 2)\nprint('σ²')\nx = 1",
    "broken display": "class A:\n    def __repr__(self): 1 / 0\ndisplay(A())\nx = 1",
    "closed output": "import sys\nsys.stdout.close()\nprint(1)\nx = 1",
    "await": "import asyncio\nx = await asyncio.sleep(0, 1)",
    "cd": "%cd .\n%pwd\nx = 1",
    "indented": "  x = 1",
    "sympy": "import sympy as sp\nsp.init_printing()\nt = sp.Symbol('t')\ndisplay(t / 2)\n"
    "x = sp.lambdify(t, sp.integrate(2 * t, t))(1)",
    "files": "import os, shutil, numpy as np\nos.makedirs('a/b')\nnp.savez_compressed('a/n', n=1)\n"
    "shutil.copy('a/n.npz', 'm.npz')\nshutil.move('m.npz', 'a/b')\nx = np.load('a/b/m.npz')['n']",
    "tempfile": "import tempfile\nwith tempfile.TemporaryDirectory(), tempfile.TemporaryFile() as f:\n"
    "    x = f.write(b'a')",
    "module": "open('mine.py', 'w').write('x = 1')\nfrom mine import x",
    "threads": "from concurrent.futures import ThreadPoolExecutor\nimport time\n"
    "with ThreadPoolExecutor(16) as pool:\n    x = len(set(pool.map(time.sleep, [0.01] * 16)))",
    "classes": "import dataclasses, inspect, pickle\n@dataclasses.dataclass\nclass A:\n    n: int\n"
    "def f(): pass\ninspect.getsource(f)\nx = pickle.loads(pickle.dumps(A(1))).n",
    "standard library": "import sqlite3, ssl, platform, uuid, datetime, zoneinfo, logging\n"
    "logging.warning(platform.python_version())\nzoneinfo.ZoneInfo('Europe/Berlin')\n"
    "x = sqlite3.connect('a.db').execute('create table t as select 1').connection.total_changes + 1",
    "plot": "import matplotlib\nmatplotlib.use('TkAgg')\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\n"
    "plt.title('$\\\\sigma^2$')\nplt.savefig('a.png')\nplt.savefig('a.pdf')\nplt.show()\n"
    "x = len(plt.get_fignums()) + 1",
    "science": "from scipy import optimize\n"
    "from sklearn import cluster, ensemble, neighbors, model_selection\n"
    "X, y = [[0], [1], [2], [3]], [1, 1, 1, 1]\n"
    "cluster.KMeans(2).fit(X)\n"
    "ensemble.RandomForestRegressor(3, n_jobs=-1).fit(X, y)\n"
    "knn = neighbors.KNeighborsRegressor(1, algorithm='brute')\n"
    "x = int(model_selection.cross_val_predict(knn, X, y, cv=2, n_jobs=2)[0])",
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_code_works_in_isolation(isolated, kind):
    assert isolated(ORDINARY[kind]) == StepValue(1)


def test_the_last_expression_is_kept_as_underscore(isolated):
    assert isolated("1 + 1", "_ + 1", "pip install absent", "x = _") == StepValue(3)


def test_unseeded_randomness_and_set_order_repeat_in_another_server(isolated, unisolated):
    cell = (
        "import random, numpy as np\nrng = np.random.default_rng\n"
        "x = [random.random(), np.random.rand(), rng().random(), rng().random(), hash('a')]\n"
        "x += [random.Random().random(), random.Random().random(), random.SystemRandom().random()]\n"
        "random.seed(); x += [random.random(), np.random.RandomState().rand()]"
    )
    assert isolated(cell) == isolated(cell) == unisolated(cell)
    assert len(set(isolated(cell).data)) == 10
