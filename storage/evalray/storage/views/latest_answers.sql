-- For each model, task and rubric, the run whose answers count: the latest, unless it has no result and another has.
-- `shared`: every model on that rubric has the task, with the same prompt and the same tests.
WITH answered AS (
    SELECT run_id, model, task_id, rubric, bool_or(outcome NOT IN ('pending', 'harness_fault')) AS has_result
    FROM all_samples
    WHERE {models}
    GROUP BY ALL
),
latest AS (
    SELECT
        run_id, model, task_id, rubric,
        task_definition(all_tasks) AS definition,
        start_order < max(start_order) OVER (PARTITION BY model, task_id, rubric) AS stands_in
    FROM answered LEFT JOIN all_tasks USING (run_id, task_id) JOIN runs USING (run_id)
    QUALIFY row_number() OVER (PARTITION BY model, task_id, rubric ORDER BY has_result DESC, start_order DESC) = 1
)
SELECT
    run_id, model, task_id, rubric, stands_in,
    min(definition) OVER task <> max(definition) OVER task AS changed,
    NOT changed AND count(*) OVER task = count(DISTINCT model) OVER (PARTITION BY rubric) AS shared
FROM latest
WINDOW task AS (PARTITION BY rubric, task_id)
