-- As in the total, a sample without an app to measure counts as 0. So, if $2, does an unscored one.
-- A table has only the dimensions that were measured in it, or those zeros alone would make up a mean.
WITH sliced AS ({sliced}),
measured AS (
    SELECT rubric, slice, model, dimension, sum(value) AS total, count(value) AS n
    FROM sliced JOIN dimensions USING (run_id, model, task_id, sample)
    WHERE outcome = 'scored' AND value IS NOT NULL
    GROUP BY ALL
),
zeros AS (
    SELECT rubric, slice, model, count(*) FILTER (outcome <> 'scored' AND ($2 OR score IS NOT NULL)) AS n
    FROM sliced
    GROUP BY ALL
)
SELECT
    z.rubric, z.slice, z.model, d.dimension,
    100 * coalesce(m.total, 0) / nullif(coalesce(m.n, 0) + z.n, 0) AS mean
FROM zeros AS z
JOIN (SELECT DISTINCT rubric, slice, dimension FROM measured) AS d
    ON d.rubric = z.rubric AND d.slice IS NOT DISTINCT FROM z.slice
LEFT JOIN measured AS m
    ON (m.rubric, m.model, m.dimension) = (z.rubric, z.model, d.dimension) AND m.slice IS NOT DISTINCT FROM z.slice
ORDER BY d.dimension
