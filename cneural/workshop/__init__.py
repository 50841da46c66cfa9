"""Learners' own code: running it, checking it, and training with it. See docs/workshop.md.

running it      source, program; process and child, which keep it at arm's length
`cneural check` conventions, learner, trials, equations, batches, marking, marksheet
the workshop    exercises, starter, ours, slips, checking; assembly, training, bugs
"""
