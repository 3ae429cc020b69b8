-- The tasks that a leaderboard across runs leaves out, and the model that has the fewest tasks.
WITH counted AS (SELECT rubric, model, count(*) AS tasks FROM latest_answers GROUP BY ALL)
SELECT
    rubric,
    changed,
    list_sort(list(DISTINCT task_id)) AS tasks,
    (SELECT arg_min(model, (tasks, model)) FROM counted WHERE rubric IS NOT DISTINCT FROM answers.rubric) AS fewest
FROM latest_answers AS answers
WHERE NOT shared
GROUP BY rubric, changed
ORDER BY rubric, changed DESC
