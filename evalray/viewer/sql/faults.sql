-- What cost the samples of these tasks their points.
WITH faults AS (
    SELECT
        run_id, model, task_id, sample, kind, step, screenshot,
        concat_ws(': ', element, detail) || coalesce(' (' || file || ':' || line || ')', '') AS detail
    FROM findings
    UNION ALL
    SELECT
        run_id, model, task_id, sample, 'failed_check', step, screenshot,
        concat_ws('; ', coalesce(nullif(name, ''), check_id), 'expected ' || expected, 'found ' || found)
    FROM checks
    WHERE NOT passed
    UNION ALL
    SELECT run_id, model, task_id, sample, 'unmet_criterion', steps[1], NULL, concat_ws(': ', criterion, reason)
    FROM rulings
    WHERE value < 1
)
FROM faults
WHERE task_id IN (SELECT unnest($1::VARCHAR[]))
ORDER BY step, kind, detail
