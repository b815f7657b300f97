# Downloads and checks. They run where snakemake was typed: compute nodes often have no network.


rule download_data:
    """Fetch a pinned lexicon, corpus or chart, from PHONOSWEEP_DATA if it is there."""
    input:
        unpack(schedule.inputs("download_data")),
    output:
        touch(in_run("download_data", "done")),
    log:
        in_run("download_data", "log"),
    wildcard_constraints:
        **schedule.constraints("download_data"),
    localrule: True
    resources:
        **schedule.resources("download_data"),
    params:
        run=schedule.run_folder("download_data"),
    shell:
        ON_CPU


rule download_weights:
    """Fetch a backbone or checkpoint, and record its revision and hash."""
    input:
        unpack(schedule.inputs("download_weights")),
    output:
        touch(in_run("download_weights", "done")),
    log:
        in_run("download_weights", "log"),
    wildcard_constraints:
        **schedule.constraints("download_weights"),
    localrule: True
    resources:
        **schedule.resources("download_weights"),
    params:
        run=schedule.run_folder("download_weights"),
    shell:
        ON_CPU


rule prepare_task:
    """Apply the rules to the lexicon, or read the corpus, and check that every size can be filled."""
    input:
        unpack(schedule.inputs("prepare_task")),
    output:
        touch(in_run("prepare_task", "done")),
    log:
        in_run("prepare_task", "log"),
    wildcard_constraints:
        **schedule.constraints("prepare_task"),
    localrule: True
    resources:
        **schedule.resources("prepare_task"),
    params:
        run=schedule.run_folder("prepare_task"),
    shell:
        ON_CPU


rule check:
    """The gate before submitted jobs: tasks are prepared, and searches and users' learners load."""
    input:
        unpack(schedule.inputs("check")),
    output:
        touch(in_run("check", "done")),
    log:
        in_run("check", "log"),
    wildcard_constraints:
        **schedule.constraints("check"),
    localrule: True
    resources:
        **schedule.resources("check"),
    params:
        run=schedule.run_folder("check"),
    shell:
        ON_CPU
