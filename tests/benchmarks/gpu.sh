#!/bin/sh
# The GPU tests, then the GPU benchmarks. Needs no network, pynini or snakemake, and no install of phonosweep.
#   tests/benchmarks/gpu.sh              on a GPU
#   tests/benchmarks/gpu.sh --rehearse   the same on a CPU, at toy sizes
set -eu
cd "$(dirname "$0")/../.."
python=${PYTHON:-python3}
export PYTHONPATH=src HF_HUB_OFFLINE=1
unset PHONOSWEEP_DATA

if [ "${1:-}" = --rehearse ]; then
    tests="-k cpu" sizes=--tiny
else
    tests="-m gpu" sizes=
    "$python" -c 'import sys, torch; torch.cuda.is_available() or sys.exit("torch finds no GPU")'
fi

status=0
# shellcheck disable=SC2086
"$python" -m pytest -q --tb=short $tests --confcutdir tests/learners/sip \
    --ignore tests/learners/sip/test_codecs.py tests/learners/sip || status=1
# shellcheck disable=SC2086
"$python" tests/benchmarks/bench_transformers.py $sizes || status=1
exit $status
