-- Up to $1 samples that lost points, each model's lowest first.
SELECT run_id, model, task_id, sample, outcome, reason, score, rubric, screenshot
FROM samples
WHERE score < 100
ORDER BY row_number() OVER (PARTITION BY model ORDER BY score, task_id, sample), score, model
LIMIT $1
