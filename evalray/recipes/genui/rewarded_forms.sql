-- Each episode's last form, with what came of it.
SELECT
    model,
    task_id,
    sample,
    brief,
    source,
    screenshot,
    rung,
    reward,
    defect_share,
    ratings,
    submission,
    success,
    failure,
    genui_episodes.detail,
    goal
FROM genui_forms
JOIN genui_episodes USING (model, task_id, sample)
QUALIFY round = max(round) OVER (PARTITION BY model, task_id, sample)
ORDER BY task_id, model, sample
