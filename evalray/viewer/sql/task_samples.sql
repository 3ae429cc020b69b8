SELECT run_id, model, task_id, sample, outcome, left(reason, 200) AS reason, score, rubric, degraded, screenshot
FROM samples
WHERE task_id = $1
ORDER BY score DESC NULLS LAST, model, sample
