SELECT run_id, model, sample, dimension, value FROM dimensions WHERE task_id = $1 AND value IS NOT NULL ORDER BY dimension
