-- In the shape that tasks= reads.
CREATE VIEW specifications AS
SELECT
    task_id,
    written_by,
    unnest(from_json(specification, '{
        "title": "VARCHAR",
        "summary": "VARCHAR",
        "mechanisms": ["VARCHAR"],
        "state": ["VARCHAR"],
        "modules": [{"name": "VARCHAR", "content": "VARCHAR"}],
        "interactions": [{"module": "VARCHAR", "control": "VARCHAR", "effect": "VARCHAR"}]
    }'))
FROM (SELECT DISTINCT task_id, written_by, specification FROM paper_specifications)
ORDER BY task_id;

CREATE VIEW controls AS
SELECT
    model,
    task_id,
    sample,
    arg_min(target, step) AS control,
    arg_min(action, step) AS action,
    bool_or(mutated) AS mutated,
    bool_or(effect <> '') AS responded,
    list(step ORDER BY step) AS steps
FROM steps
WHERE episode LIKE 'control %' AND action <> 'load'
GROUP BY model, task_id, sample, episode
HAVING count(mutated) > 0
ORDER BY model, task_id, sample, min(step);

-- An app that failed is in the rates per app, as in the paper. One that we could not score is in none.
CREATE VIEW paper_rates AS
WITH apps AS (
    SELECT model, task_id, sample, rubric, score, outcome IN ('scored', 'app_hung', 'app_crashed') AS built
    FROM samples
    WHERE rubric LIKE 'iwebgen%' AND score IS NOT NULL
),
mended AS (
    SELECT DISTINCT model, task_id, sample, true AS mended FROM build_repairs
),
swept AS (
    SELECT
        model,
        task_id,
        sample,
        max(value) FILTER (name = 'sweep_controls') AS tried,
        max(value) FILTER (name = 'sweep_mutating') AS mutating,
        max(value) FILTER (name = 'sweep_responding') AS responding
    FROM measurements
    GROUP BY ALL
)
SELECT
    model,
    rubric,
    count(*) AS apps,
    avg(score) AS mean_score,
    avg((built AND mended IS NULL)::INT) AS built_at_once,
    avg(built::INT) AS built,
    avg(CASE WHEN mutating > 0 THEN 1 ELSE 0 END) AS apps_mutating,
    avg(CASE WHEN responding > 0 THEN 1 ELSE 0 END) AS apps_responding,
    sum(tried)::BIGINT AS controls,
    sum(mutating) / nullif(sum(tried), 0) AS controls_mutating,
    sum(responding) / nullif(sum(tried), 0) AS controls_responding
FROM apps
LEFT JOIN mended USING (model, task_id, sample)
LEFT JOIN swept USING (model, task_id, sample)
GROUP BY model, rubric
ORDER BY rubric, mean_score DESC, model;
