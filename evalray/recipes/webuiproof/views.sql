-- Every test of an app that did not build or run counts as a NO.
CREATE VIEW prose_results AS
WITH tests AS (
    SELECT
        task_id,
        CASE
            WHEN regexp_matches(concat_ws(' ', category, array_to_string(tags, ' ')), '(?i)(^|[^a-z0-9])3d|three\.?js')
                THEN '3d'
            ELSE 'general'
        END AS kind,
        unnest(from_json(prose_tests, '[{"id": "VARCHAR", "category": "VARCHAR"}]')) AS test
    FROM tasks
)
SELECT
    s.model,
    s.task_id,
    s.sample,
    t.test.id AS test_id,
    t.test.category AS category,
    t.kind,
    s.outcome,
    CASE WHEN s.outcome = 'scored' THEN r.value WHEN s.score = 0 THEN 0 END AS value,
    coalesce(e.flagged, false) AS flagged,
    coalesce(r.reason, s.reason) AS reason,
    r.steps
FROM samples AS s
JOIN tests AS t ON t.task_id = s.task_id
LEFT JOIN rulings AS r
    ON r.model = s.model AND r.task_id = s.task_id AND r.sample = s.sample AND r.criterion_id = t.test.id
LEFT JOIN episodes AS e
    ON e.model = s.model AND e.task_id = s.task_id AND e.sample = s.sample AND e.episode = t.test.id
WHERE s.rubric = 'webuiproof';

CREATE VIEW accuracy AS
SELECT
    model,
    CASE WHEN grouping(kind) = 1 THEN 'all' ELSE kind END AS kind,
    CASE WHEN grouping(category) = 1 THEN 'all' ELSE category END AS category,
    100 * avg(value) AS accuracy,
    100 * count(DISTINCT (task_id, sample)) FILTER (outcome IN ('no_app', 'build_failed'))
        / nullif(count(DISTINCT (task_id, sample)) FILTER (value IS NOT NULL), 0) AS build_failure_rate,
    count(value) AS tests,
    count(*) FILTER (value = 1) AS yes,
    count(*) FILTER (value = 0.5) AS partial,
    count(*) FILTER (value IS NULL) AS unscored,
    count(*) FILTER (flagged) AS flagged
FROM prose_results
GROUP BY model, CUBE (kind, category)
ORDER BY grouping(kind) DESC, 2, grouping(category) DESC, 3, accuracy DESC NULLS LAST, model;

CREATE VIEW appearance AS
SELECT
    s.model,
    5 * avg(d.value) AS grade,
    count(d.value) AS graded,
    count(*) FILTER (s.outcome <> 'scored' AND s.score = 0) AS failed
FROM samples AS s
LEFT JOIN dimensions AS d
    ON d.model = s.model AND d.task_id = s.task_id AND d.sample = s.sample AND d.dimension = 'appearance'
    AND s.outcome = 'scored'
WHERE s.rubric = 'webuiproof'
GROUP BY s.model
ORDER BY grade DESC NULLS LAST, s.model;

-- Its last three columns are a tasks file.
CREATE VIEW saved_checks AS
SELECT
    e.model,
    e.sample,
    e.task_id AS id,
    any_value(t.prompt) AS prompt,
    '[' || string_agg(e.saved_check, ', ' ORDER BY e.first_step) || ']' AS test_cases
FROM episodes AS e
JOIN tasks AS t ON t.task_id = e.task_id
WHERE e.saved_check IS NOT NULL
GROUP BY e.model, e.sample, e.task_id
ORDER BY e.model, e.task_id, e.sample;
