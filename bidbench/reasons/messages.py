"""What the graders of a message in free text find. None of it may give a private answer away."""

SENTENCES = {
    "message_empty": "The last message is empty.",
    # expected.txt
    "check_short_answer": "the answer",
    "short_answer_absent": "The last message gives no one short answer.",
    "short_answer_wrong": "{given!r} is wrong",
    # Phrases and patterns
    "check_phrase": "{rule} rule {number}",
    "phrase_absent": "The message does not have it.",
    "phrase_present": "The message has it.",
    # check.py
    "check_gave": "It gave a score of {score:g}.",
    "check_raised": "check.py raised {error} at line {line}.",
    "check_returned": "check.py returned a {kind} that is not True, False or from 0 to 1.",
    "check_too_slow": "check.py ran for more than {limit:g} s.",
    "check_died": "check.py ended without a result.",
    "check_no_sandbox": "check.py was not run. {error}",
    # rubric.md
    "check_criterion": "criterion {number} (model-judged)",
    "criterion_unmet": "The judge found that it is not met.",
    "judge_not_asked": "The judge has not been asked.",
    "judge_failed": "The call to the judge ended as {outcome}: {cause}.",
    "judge_unreadable": "The judge's reply did not decide each criterion once.",
}
