-- Each sample that holds all the words $1 and has a score from $2 and below $3, with its values for the filters.
-- ∅ stands for a label that is NULL. Without words, the tables that hold text are not read.
WITH words AS (SELECT DISTINCT unnest($1::VARCHAR[]) AS word),
texts AS (
    SELECT run_id, model, task_id, sample, concat_ws(' ', model, task_id, outcome, reason) AS text FROM samples
    UNION ALL
    SELECT run_id, model, task_id, sample, concat_ws(' ', kind, element, detail) FROM findings
    UNION ALL
    SELECT run_id, model, task_id, sample, concat_ws(' ', kind, element, detail) FROM consequences
    UNION ALL
    SELECT run_id, model, task_id, sample, concat_ws(' ', check_id, name) FROM checks
),
hits AS (
    SELECT run_id, model, task_id, sample, word FROM texts JOIN words ON contains(lower(text), lower(word)) WHERE len($1) > 0
    UNION
    SELECT run_id, model, task_id, sample, word
    FROM samples JOIN (SELECT run_id, task_id, word FROM tasks JOIN words ON contains(lower(prompt), lower(word))) USING (run_id, task_id)
    WHERE len($1) > 0
),
found AS (SELECT run_id, model, task_id, sample FROM hits GROUP BY ALL HAVING count(*) = len(list_distinct($1))),
kinds AS (SELECT run_id, model, task_id, sample, list(DISTINCT kind) AS kinds FROM findings GROUP BY ALL),
described AS (
    SELECT
        run_id, model, task_id, sample, outcome, left(reason, 200) AS reason, score, rubric, degraded, screenshot, finished_at,
        [model] AS of_model,
        coalesce(kinds, []) AS of_finding,
        list_distinct([
            outcome,
            CASE WHEN outcome <> 'scored' AND score IS NOT NULL THEN 'failed' END,
            CASE WHEN degraded THEN 'degraded' END,
            cut.name
        ]) AS of_outcome,
        [coalesce(rubric, '∅')] AS of_rubric,
        [coalesce(category, '∅')] AS of_category,
        [coalesce(difficulty, '∅')] AS of_difficulty,
        [coalesce(t.language, '∅')] AS of_language
    FROM samples
    LEFT JOIN (SELECT run_id, task_id, category, difficulty, language FROM tasks) AS t USING (run_id, task_id)
    LEFT JOIN kinds USING (run_id, model, task_id, sample)
    LEFT JOIN (SELECT *, 'cut_off' AS name FROM cut_off_samples()) AS cut USING (run_id, model, task_id, sample)
    WHERE (len($1) = 0 OR (run_id, model, task_id, sample) IN (FROM found))
        AND ($2::DOUBLE IS NULL OR score >= $2)
        AND ($3::DOUBLE IS NULL OR score < $3)
)
-- `refused_by` names the filters $4 to $10 that leave the sample out.
SELECT
    *,
    list_distinct([
        CASE WHEN NOT list_contains(of_model, $4::VARCHAR) THEN 'of_model' END,
        CASE WHEN $5::VARCHAR IS NOT NULL AND NOT list_contains(of_finding, $5) THEN 'of_finding' END,
        CASE WHEN NOT list_contains(of_outcome, $6::VARCHAR) THEN 'of_outcome' END,
        CASE WHEN NOT list_contains(of_rubric, $7::VARCHAR) THEN 'of_rubric' END,
        CASE WHEN NOT list_contains(of_category, $8::VARCHAR) THEN 'of_category' END,
        CASE WHEN NOT list_contains(of_difficulty, $9::VARCHAR) THEN 'of_difficulty' END,
        CASE WHEN NOT list_contains(of_language, $10::VARCHAR) THEN 'of_language' END
    ]) AS refused_by
FROM described
