"""An agent asks with a generated form, and the database says whether it worked.

The loop, the rungs' values and the auditor follow GenUI-Harness. The tasks, the rungs' tests, the rubric, the prompts
and the auditor's held-out half are ours.
"""
