include: "workflow/Snakefile"


# An included file's default target does not carry over.
rule default:
    default_target: True
    input:
        usual=usual_targets,
        by_data=targets_that_depend_on_data,
