-- Each value of each filter, with the number of samples that it would show beside the other filters.
WITH grouped AS (SELECT refused_by, COLUMNS('^of_'), count(*) AS samples FROM ({matching}) GROUP BY ALL),
counted AS (
    SELECT name, unnest(value) AS value, samples
    FROM (UNPIVOT grouped ON COLUMNS('^of_'))
    WHERE refused_by IN ([], [name])
)
SELECT name[4:] AS facet, value, sum(samples) AS samples FROM counted GROUP BY ALL ORDER BY ALL
