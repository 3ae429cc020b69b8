-- The samples with their slice, which $1 names.
SELECT
    run_id, s.model, task_id, sample, outcome, score, rubric, degraded,
    CASE $1 WHEN 'category' THEN category WHEN 'difficulty' THEN difficulty WHEN 'language' THEN language END AS slice
FROM samples AS s LEFT JOIN tasks USING (run_id, task_id)
