"""Learners' own code: running it, checking it, and training with it. See docs/workshop.md.

running it       source, statements, program; process and child, which keep it at arm's length
`cneural check`  marksheet, marking, attempt; learner, conventions, trials; equations, suspects,
                 batches
the workshop     exercises, starter, ours, slips, checking; networks, assembly, training
find the bug     bugs, evidence
"""
