-- One page of the samples that pass every filter.
WITH chosen AS (
    SELECT run_id, model, task_id, sample, outcome, reason, score, rubric, degraded, screenshot, finished_at
    FROM ({matching})
    WHERE refused_by = []
)
SELECT *, (SELECT count(*) FROM chosen) AS total
FROM chosen
ORDER BY
    CASE $11::VARCHAR WHEN '' THEN score WHEN 'best' THEN -score WHEN 'recent' THEN -epoch(finished_at) END NULLS LAST,
    task_id, model, sample, rubric
LIMIT $12 OFFSET $13
