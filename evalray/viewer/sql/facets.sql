-- Each value of each of the gallery's filters, with its number of samples.
WITH described AS (
    SELECT
        model, outcome, rubric, category, difficulty, language,
        CASE WHEN outcome <> 'scored' AND score IS NOT NULL THEN 'failed' END AS failed,
        CASE WHEN degraded THEN 'degraded' END AS degraded,
        count(*) AS samples
    FROM samples LEFT JOIN tasks USING (task_id)
    GROUP BY ALL
)
SELECT CASE WHEN name IN ('failed', 'degraded') THEN 'outcome' ELSE name END AS facet, value, sum(samples) AS samples
FROM (UNPIVOT described ON COLUMNS(* EXCLUDE samples))
GROUP BY ALL
UNION ALL
SELECT 'outcome', 'cut_off', count(*) FROM cut_off_samples() HAVING count(*) > 0
UNION ALL
SELECT 'finding', kind, count(DISTINCT (model, task_id, sample)) FROM findings GROUP BY kind
ORDER BY facet, value
