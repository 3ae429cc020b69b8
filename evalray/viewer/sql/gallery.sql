-- One page of samples. A filter that is NULL lets all through, and its table is then not read.
WITH described AS (
    SELECT task_id
    FROM tasks
    WHERE coalesce($5::VARCHAR, $6::VARCHAR, $7::VARCHAR) IS NOT NULL
        AND ($5 IS NULL OR category = $5) AND ($6 IS NULL OR difficulty = $6) AND ($7 IS NULL OR language = $7)
),
with_kind AS (SELECT model, task_id, sample FROM findings WHERE kind = $2::VARCHAR),
cut AS (FROM cut_off_samples() WHERE $3::VARCHAR = 'cut_off'),
prompted AS (SELECT task_id FROM tasks WHERE contains(lower(prompt), lower($8::VARCHAR))),
mentioned AS (SELECT model, task_id, sample FROM findings WHERE contains(lower(detail), lower($8))),
chosen AS (
    SELECT model, task_id, sample, outcome, left(reason, 200) AS reason, score, rubric, degraded, screenshot, finished_at
    FROM samples AS s
    WHERE ($1::VARCHAR IS NULL OR model = $1)
        AND ($2 IS NULL OR (model, task_id, sample) IN (FROM with_kind))
        AND (
            $3::VARCHAR IS NULL
            OR outcome = $3
            OR ($3 = 'degraded' AND degraded)
            OR ($3 = 'cut_off' AND (model, task_id, sample) IN (FROM cut))
            OR ($3 = 'failed' AND outcome <> 'scored' AND score IS NOT NULL)
        )
        AND ($4::VARCHAR IS NULL OR rubric = $4)
        AND (coalesce($5, $6, $7) IS NULL OR task_id IN (FROM described))
        AND (
            $8 IS NULL
            OR contains(lower(concat_ws(' ', model, task_id, s.reason)), lower($8))
            OR task_id IN (FROM prompted)
            OR (model, task_id, sample) IN (FROM mentioned)
        )
        AND ($9::DOUBLE IS NULL OR score >= $9)
        AND ($10::DOUBLE IS NULL OR score < $10)
)
SELECT *, (SELECT count(*) FROM chosen) AS total
FROM chosen
ORDER BY
    CASE $11::VARCHAR WHEN '' THEN score WHEN 'best' THEN -score WHEN 'recent' THEN -epoch(finished_at) END NULLS LAST,
    task_id, model, sample
LIMIT $12 OFFSET $13
