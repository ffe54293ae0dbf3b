"""A classifier that a release kept with joblib gives the answers that it gave then."""

from pathlib import Path

import joblib
import numpy as np
import pytest
import torch
from sklearn.base import clone

import textnb
from tools.samples import LABELS, LONG_PROBES, PROBES, TEXTS

PICKLED = sorted((Path(__file__).parent / "pickled").glob("*/*.joblib"))


@pytest.mark.parametrize("path", PICKLED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_pickle_predicts_explains_saves_and_fits_again(path, tmp_path):
    before = torch.get_rng_state()
    model, expected = joblib.load(path)
    assert torch.equal(torch.get_rng_state(), before)
    model.save(tmp_path / "saved")
    joblib.dump(model, tmp_path / "again")
    for each in (model, textnb.load(tmp_path / "saved"), joblib.load(tmp_path / "again")):
        np.testing.assert_allclose(each.predict_proba(PROBES + LONG_PROBES), expected, atol=1e-5)
    assert model.explain(PROBES[0]).tokens == textnb.words(PROBES[0])
    assert clone(model).fit(TEXTS, LABELS).classes_.tolist() == ["neg", "pos"]
