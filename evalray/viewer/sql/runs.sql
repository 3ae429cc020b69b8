SELECT run_id, resumed_at, version, config ->> '$.recipe.name' AS recipe FROM runs ORDER BY resumed_at DESC NULLS LAST
