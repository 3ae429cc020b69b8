-- Checks and rulings alike, from 0 to 1.
SELECT run_id, model, sample, 'check ' || check_id AS id, coalesce(nullif(name, ''), check_id) AS name, passed::DOUBLE AS value, step
FROM checks
WHERE task_id = $1
UNION ALL
SELECT run_id, model, sample, concat_ws(' ', 'ruling', criterion_id, criterion), criterion, value, steps[1]
FROM rulings
WHERE task_id = $1
