-- A digest of the app of each sample that has a score, for the tasks $1. Votes store it, so it must not change.
SELECT run_id, model, task_id, sample, md5(coalesce(string_agg(digest || path, chr(10) ORDER BY path), '')) AS app
FROM {prefix}samples LEFT JOIN {prefix}files USING (run_id, model, task_id, sample)
WHERE score IS NOT NULL AND task_id IN (SELECT unnest($1::VARCHAR[]))
GROUP BY ALL
