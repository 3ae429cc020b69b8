# What each column means. docs/reference/generate.py makes the reference from this file.

accuracy:
  about: One row for each model, kind and category.
  columns:
    kind: '`general`, `3d` or `all`'
    category: '`functionality`, `data_display`, `design_validation`, one of your own, or `all`'
    accuracy: 100 × (`yes` + `partial` / 2) / `tests`
    build_failure_rate: The percentage of those tests' samples that are `build_failed` or `no_app`
    tests: Tests of samples that have a score, failed builds included
    yes, partial: Tests with that answer
    unscored: Tests of samples without a score. They are not in `tests`, so finish the run before you publish
    flagged: Tests in which the agent kept failing

prose_results:
  about: One row for each test of each sample.
  columns:
    test_id, category: The test's
    kind: '`3d` if the task''s category or one of its tags says 3D or three.js, and otherwise `general`'
    outcome: The sample's
    value: 1, 0.5 or 0. NULL if the sample has no score
    flagged: Whether the agent kept failing
    reason, steps: The evidence, or why the sample was not tested

appearance:
  about: The judge's appearance grades, by model.
  columns:
    grade: The mean grade, from 1 to 5, of the apps that have one. In `dimensions` it is divided by 5
    graded: How many have one
    failed: 'Samples that scored 0 without being looked at. WebGen-Bench counts them as grade 0: its figure is `grade
      * graded / (graded + failed)`'

saved_checks:
  about: The checks that were saved from passing episodes, in the shape that `tasks=` reads.
  columns:
    id, prompt: The task's
    test_cases: The sample's saved checks, as a JSON list
