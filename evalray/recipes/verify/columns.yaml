# What each column means. docs/reference/generate.py makes the reference from this file.

verify_tests:
  about: One row for each requirement of each sample, with its last test. Every run of a test is a row in [`episodes`](reference/tables.md#episodes).
  columns:
    requirement_id, requirement: As `criterion_id` and `criterion` in `rulings`
    answer, reason: 'The ruling: `met`, `not met`, `missing` (the app has no working way to do it) or `unknown`'
    result: 'What evalray saw: `passed`, `failed`, `blocked` (it could not be carried out), `malformed`, or `open`
      (only a judge can tell)'
    tries: How many tests were run for it
    episode: The name of its steps in `steps`
    written: 'The test, as a JSON list of [actions](reference/formats.md#actions-of-an-agent). An element is a
      name, or has `name`, `role`, `row` and `nth`'
    performed: 'What was done, in JSON: for each single action or expectation, its `do`, its `element` and `onto`
      (with `role`, `name`, `label`, `placeholder`, `icon`, `row` and `selector`), its other keys as `given`, and
      any `problem`'
