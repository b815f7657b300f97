"""Belth's D2L, from the algophon package, as a phonosweep learner."""

import tempfile
from pathlib import Path

from algophon.models.D2L import D2L


class Learner:
    def fit(self, pairs, chart, seed):
        with tempfile.TemporaryDirectory() as folder:
            # D2L takes its features from a file, or from panphon if it is given none.
            self.model = D2L(ipa_file_path=write_chart(chart, Path(folder)) if chart else None)
            self.model.train([(" ".join(word), " ".join(output)) for word, output in pairs])

    def predict(self, inputs):
        return [tuple(str(segment) for segment in self.model.produce(" ".join(word))) for word in inputs]

    def describe(self):
        return str(self.model.rule)


def write_chart(chart, folder):
    rows = [("SEG", *chart.features), *((segment, *values) for segment, values in chart.values.items())]
    path = folder / "chart.tsv"
    path.write_text("\n".join("\t".join(row) for row in rows), encoding="utf-8")
    return str(path)
