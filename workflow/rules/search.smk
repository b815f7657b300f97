# Searches for sufficient samples.


rule search:
    """Every run of AMβA, the synthesis and the pruning for one case."""
    input:
        unpack(schedule.inputs("search")),
    output:
        touch(in_run("search", "done")),
    log:
        in_run("search", "log"),
    wildcard_constraints:
        **schedule.constraints("search"),
    resources:
        **schedule.resources("search"),
    params:
        run=schedule.run_folder("search"),
    shell:
        ON_CPU
