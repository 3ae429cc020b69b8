SELECT run_id, resumed_at, version, config ->> '$.recipe.name' AS recipe FROM runs ORDER BY start_order DESC
