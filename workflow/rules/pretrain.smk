# Pretraining on random transducers.


rule make_machines:
    """Draw distinct machines of one family, with their pairs."""
    input:
        unpack(schedule.inputs("make_machines")),
    output:
        touch(in_run("make_machines", "done")),
    log:
        in_run("make_machines", "log"),
    wildcard_constraints:
        **schedule.constraints("make_machines"),
    resources:
        **schedule.resources("make_machines"),
    params:
        run=schedule.run_folder("make_machines"),
    shell:
        ON_CPU


rule pretrain:
    """Data-parallel over the job's GPUs. It goes on from its checkpoint if it was stopped."""
    input:
        unpack(schedule.inputs("pretrain")),
    output:
        touch(in_run("pretrain", "done")),
    log:
        in_run("pretrain", "log"),
    wildcard_constraints:
        **schedule.constraints("pretrain"),
    threads: schedule.threads("pretrain")
    resources:
        **schedule.resources("pretrain", trains=True),
    params:
        run=schedule.run_folder("pretrain"),
    shell:
        ON_GPUS
