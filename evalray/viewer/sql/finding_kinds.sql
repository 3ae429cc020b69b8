SELECT run_id, model, task_id, sample, list_sort(list(DISTINCT kind)) AS kinds
FROM findings
WHERE task_id IN (SELECT unnest($1::VARCHAR[]))
GROUP BY ALL
