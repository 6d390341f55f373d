import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mvlib as mv
from tools.servers import ROOT

INPUTS = Path(__file__).parent / "inputs"


@pytest.fixture
def inputs():
    return INPUTS


@pytest.fixture
def faults():
    return INPUTS.with_name("faults")


@pytest.fixture
def sample():
    """The variables of one of the sample files."""

    def read(name):
        table = mv.read_table(INPUTS / name)
        return table.data[table.variables]

    return read


@pytest.fixture
def iris():
    table = mv.example("iris")
    return table.data[table.variables]


@pytest.fixture(params=range(6))
def cloud(request):
    """Seeded correlated rows of varying shape, for property tests."""
    rng = np.random.default_rng(request.param)
    p = int(rng.integers(2, 8))
    return rng.standard_normal((int(rng.integers(p + 5, 200)), p)) @ rng.standard_normal((p, p)) + rng.normal(0, 10, p)


@pytest.fixture
def planted():
    """From a seed: items of related factors, with reversed ones, unrelated columns and blanks; and the true blocks."""

    def make(seed):
        rng = np.random.default_rng(seed)
        n, sizes = int(rng.integers(200, 800)), rng.integers(3, 9, rng.integers(2, 7))
        factor_of = np.repeat(np.arange(len(sizes)), sizes)
        factors = rng.standard_normal((n, len(sizes))) + 0.4 * rng.standard_normal((n, 1))
        weights = rng.uniform(0.7, 1.4, len(factor_of)) * rng.choice([-1, 1], len(factor_of))
        x = np.column_stack([factors[:, factor_of] * weights, np.zeros((n, 2))])
        frame = pd.DataFrame(x + rng.standard_normal(x.shape)).mask(rng.random(x.shape) < 0.1)
        blocks = {frozenset(np.flatnonzero(factor_of == k).tolist()) for k in range(len(sizes))}
        return frame.sample(frac=1, axis=1, random_state=seed), blocks

    return make


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The `covariance-explorer` command of a wheel, installed in a new environment that borrows the dependencies."""
    folder = tmp_path_factory.mktemp("installed")
    venv.create(folder)
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    python, *_ = sorted(Path(paths["scripts"]).glob("python*"))
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, ROOT], check=True)
    install = ["install", "--no-deps", "--no-index", *folder.glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], check=True)
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return Path(paths["scripts"], "covariance-explorer")
