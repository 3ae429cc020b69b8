-- One row for each table, model and task. $2: count the unscored as 0. $3: the score that passes.
WITH counted AS (
    SELECT *, CASE WHEN $2 AND rubric IS NOT NULL THEN coalesce(score, 0) ELSE score END AS points
    FROM ({sliced}) LEFT JOIN (SELECT *, true AS cut_off FROM cut_off_samples()) USING (run_id, model, task_id, sample)
)
SELECT
    rubric,
    slice,
    model,
    hash(task_id) AS task,
    coalesce(sum(points), 0) AS total,
    coalesce(sum(points * points), 0) AS squares,
    count(points) AS counted,
    count(*) FILTER (points >= $3) AS passes,
    count(*) AS planned,
    count(*) FILTER (outcome = 'scored') AS scored,
    count(*) FILTER (outcome <> 'scored' AND score IS NOT NULL) AS failed,
    count(*) FILTER (degraded) AS degraded,
    count(*) FILTER (outcome = 'unsupported') AS unsupported,
    count(*) FILTER (outcome = 'harness_fault') AS harness_faults,
    count(*) FILTER (outcome = 'pending') AS pending,
    count(cut_off) AS cut_off
FROM counted
GROUP BY rubric, slice, model, task_id
ORDER BY rubric, slice, model, task
