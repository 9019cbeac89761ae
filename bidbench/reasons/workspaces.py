"""A workspace's limits, its canary, and its tests."""

SENTENCES = {
    # Limits
    "cost_limit": "the attempt had used its budget of ${budget_usd:g}",
    "memory_limit": "its processes took more than {limit_mb:,} MB of memory",
    "disk_limit": "it filled its {limit_mb:,} MB of disk",
    "process_limit": "it started more than {limit:,} processes and threads",
    "time_limit": "it took more than {limit_s:g} s",
    "processes_refused": "The kernel refuses processes beyond the limit.",
    "processes_measured": "Processes are counted four times a second, because the kernel does not "
    "limit those of root.",
    "memory_measured": "Memory is measured four times a second, and can pass the limit in between.",
    "disk_measured": "The kernel limits the size of each file. Their total is measured, and can "
    "pass the limit in between.",
    "cli_finished": "the CLI said that it had finished",
    "cli_ended_by_command": "a command of the agent's ended its own CLI",
    # Requests that are refused
    "request_not_readable": "bidbench can't read this request, so it was not sent on.",
    "model_not_allowed": "bidbench does not allow the model {model!r:.200} here. Use {wanted}.",
    "tool_not_allowed": "bidbench does not allow {tool!r:.80} here, which runs at the provider.",
    # The canary
    "check_shell": "the agent's shell changes its copy of the workspace, and only the copy",
    "check_shell_reads": "the agent's shell can read no private file",
    "check_shell_writes": "the agent's shell can't change this machine's programs",
    "check_shell_network": "the agent's shell has no network",
    "check_shell_credential": "the agent's shell can't find the credential",
    "shell_said": "it printed {text!r:.300}",
    # Tests
    "check_tests": "test.sh",
    "check_test_setup": "the tests' set-up is unchanged",
    "tests_failed": "it exited with code {exit_code}",
    "tests_gave_part": "it gave a score of {score:.3g}",
    "tests_stopped": "it was stopped, as {cause}",
    "test_setup_changed": "the agent changed {files}",
    "tests_not_run": "test.sh could not be run: {error}",
    "tests_fail_solution": "test.sh fails solve.sh too: {cause}",
    "tests_always_stopped": "test.sh is stopped on the untouched workspace too, as {cause}",
    "tests_lack_program": "test.sh needs a program that its sandbox does not have",
    "score_unreadable": "test.sh gave something other than a number from 0 to 1 as the score",
    "changes_left_out": "the tests failed without {files}, which the run could not keep. Raise "
    "changes_mb in the case's [limits]",
    "workspace_not_recorded": "the evidence does not say what was left in the workspace",
}
