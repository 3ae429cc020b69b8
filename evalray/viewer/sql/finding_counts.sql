-- The commonest kind comes first. Only samples that have a score count: a fault keeps its findings too.
WITH found AS (
    SELECT model, kind, count(*) AS samples
    FROM (SELECT DISTINCT run_id, model, task_id, sample, kind FROM findings)
    SEMI JOIN (FROM samples WHERE score IS NOT NULL) USING (run_id, model, task_id, sample)
    GROUP BY ALL
),
counted AS (SELECT model, count(score) AS scores FROM samples GROUP BY model)
SELECT model, kind, samples, samples / scores AS share
FROM found JOIN counted USING (model)
ORDER BY sum(samples) OVER (PARTITION BY kind) DESC, kind, model
