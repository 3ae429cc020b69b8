-- Each model's mean on each task, with the number of its apps that have each kind of finding or of failed outcome.
WITH scored AS (FROM samples WHERE score IS NOT NULL),
failures AS (
    SELECT DISTINCT run_id, model, task_id, sample, kind FROM findings SEMI JOIN scored USING (run_id, model, task_id, sample)
    UNION ALL
    SELECT run_id, model, task_id, sample, outcome FROM scored WHERE outcome <> 'scored'
    UNION ALL
    SELECT DISTINCT run_id, model, task_id, sample, 'failed_check'
    FROM checks SEMI JOIN scored USING (run_id, model, task_id, sample)
    WHERE NOT passed
),
kinds AS (SELECT run_id, model, task_id, list(kind) AS kinds FROM failures GROUP BY ALL),
means AS (SELECT run_id, model, rubric, task_id, avg(score) AS score, count(*) AS apps FROM scored GROUP BY ALL)
SELECT model, rubric, task_id, task_definition(tasks) AS definition, score, apps, coalesce(kinds, []) AS kinds
FROM means LEFT JOIN kinds USING (run_id, model, task_id) LEFT JOIN tasks USING (run_id, task_id)
ORDER BY model, rubric, task_id
