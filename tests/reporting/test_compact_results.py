"""The committed results of the compact study, and the page that reports them."""

import pandas as pd

from phonosweep.evaluation.comparisons import claim_verdicts
from phonosweep.reporting.results import CELL, Results
from phonosweep.reporting.score_files import read_scores
from phonosweep.sweep.keys import Sweep


def test_the_verdicts_on_the_page_follow_from_the_scores_of_every_cell(repository):
    sweep, folder = Sweep.read(repository / "config/compact.yaml"), repository / "results/compact"
    scores, study = read_scores(folder / "scores.tsv"), sweep.study
    assert sorted(scores[CELL].itertuples(index=False, name=None)) == sorted(sweep.all_cells())
    results = Results(
        study.name, study.designs(), list(study.learners), scores, comparisons=study.comparisons
    )
    claims = claim_verdicts(results.compared)
    assert claims.values.tolist() == pd.read_table(folder / "tables/claims.tsv").values.tolist()
    page = (repository / "docs/replication.md").read_text(encoding="utf-8")
    for claim in claims.itertuples():
        assert (
            f"| {claim.claim} | {claim.verdict} | {claim.holds}, {claim.undecided}, {claim.reversed} |"
            in page
        )
