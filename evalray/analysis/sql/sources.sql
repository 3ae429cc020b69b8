-- The runs that a leaderboard across runs draws on.
SELECT
    rubric, model, run_id, resumed_at, version,
    config -> ['$.recipe', '$.judge', '$.agent', '$.repairer'] AS settings,
    count(*) AS tasks,
    count(*) FILTER (stands_in) AS standing_in
FROM latest_answers JOIN runs USING (run_id)
WHERE shared
GROUP BY ALL
ORDER BY rubric, model, resumed_at, run_id
