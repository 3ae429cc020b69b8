-- One page of tasks, first those on which the models differ most.
WITH means AS (SELECT task_id, rubric, model, avg(score) AS score, count(*) AS samples FROM samples GROUP BY ALL)
SELECT task_id, rubric, sum(samples) AS samples, min(score) AS lowest, max(score) AS highest, count(*) OVER () AS total
FROM means
GROUP BY task_id, rubric
ORDER BY highest - lowest DESC NULLS LAST, task_id, rubric
LIMIT $1 OFFSET $2
