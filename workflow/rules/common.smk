# What the rules share. A job's work is in its run's plan.json, so every rule has the same command.

import shlex

PYTHON = f"PYTHONHASHSEED=0 PYTHONUTF8=1 TQDM_MININTERVAL=10 {shlex.quote(sys.executable)} -u"
# tee outlasts the SIGTERM of a time limit, so that the job can still write while it saves its state.
LOGGED = "2>&1 | (trap '' TERM; tee {log:q})"
WORK = PYTHON + " -m phonosweep.sweep.worker {params.run:q} {rule} {wildcards.job:q} "
ON_CPU = WORK + LOGGED
ON_GPUS = WORK + "--gpus {resources.gpu} " + LOGGED


def in_run(rule, suffix):
    return f"results/{{study}}/runs/{{run}}/{rule}/{{job}}.{suffix}"
