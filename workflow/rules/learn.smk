# Cells. A job computes many, and skips those that are already in the store.


rule learn:
    """Fit and score a learner that needs no GPU."""
    input:
        unpack(schedule.inputs("learn")),
    output:
        touch(in_run("learn", "done")),
    log:
        in_run("learn", "log"),
    wildcard_constraints:
        **schedule.constraints("learn"),
    resources:
        **schedule.resources("learn"),
    params:
        run=schedule.run_folder("learn"),
    shell:
        ON_CPU


rule fine_tune:
    """Fine-tune and score a transformer. The job's GPUs share out its cells."""
    input:
        unpack(schedule.inputs("fine_tune")),
    output:
        touch(in_run("fine_tune", "done")),
    log:
        in_run("fine_tune", "log"),
    wildcard_constraints:
        **schedule.constraints("fine_tune"),
    threads: schedule.threads("fine_tune")
    resources:
        **schedule.resources("fine_tune", trains=True),
    params:
        run=schedule.run_folder("fine_tune"),
    shell:
        ON_GPUS


rule learn_cell:
    """One cell that was named on the command line."""
    input:
        unpack(schedule.inputs("learn_cell")),
    output:
        "results/{study}/cells/{job}.json",
    log:
        "results/{study}/logs/{job}.log",
    wildcard_constraints:
        **schedule.constraints("learn_cell"),
    resources:
        **schedule.resources("learn_cell"),
    params:
        run=schedule.run_folder("learn_cell"),
    shell:
        ON_CPU


rule fine_tune_cell:
    """The same, for a transformer."""
    input:
        unpack(schedule.inputs("fine_tune_cell")),
    output:
        "results/{study}/cells/{job}.json",
    log:
        "results/{study}/logs/{job}.log",
    wildcard_constraints:
        **schedule.constraints("fine_tune_cell"),
    threads: schedule.threads("fine_tune_cell")
    resources:
        **schedule.resources("fine_tune_cell", trains=True),
    params:
        run=schedule.run_folder("fine_tune_cell"),
    shell:
        ON_GPUS
